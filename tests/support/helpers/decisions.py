"""Making decisions as the browser does, and reading the mentions back."""

import itertools
from typing import get_args

from core.corpus.mentions import Mention
from core.curation.teams import Person
from core.curation.viewer import EVERYONE
from core.text.abbreviations import mention_keys
from db.corpora import documents, mentions
from tests.support.inputs import ADA, annotated
from workflows.corpora.corpora import get_corpus
from workflows.curation.found_mentions import FoundMentions, Search
from workflows.curation.operations import Operation
from workflows.curation.outbox import receive
from workflows.project.schema import corpus_schema
from workflows.relations.curated import relations_of
from workflows.teams.policy import operator

_seq = itertools.count(1)
_KINDS = {
    kind
    for operation_type in get_args(Operation)
    for kind in get_args(operation_type.model_fields["kind"].annotation)
}


def stored_mentions(workspace, document, corpus="sample", viewer=EVERYONE):
    corpus_id = get_corpus(workspace, corpus).id
    with workspace.database.read() as connection:
        entry = documents.find(connection, corpus_id, document)
        return mentions.all_of_documents(connection, [entry.id], viewer)


def stored_mention(workspace, document, text, corpus="sample"):
    stored = stored_mentions(workspace, document, corpus)
    return next(mention for mention in stored if mention.imported.text == text)


def operation(workspace, verdict, item, corpus="sample", **fields):
    identity = {"client": "test", "seq": next(_seq), "corpus": get_corpus(workspace, corpus).id}
    return identity | kind_fields(workspace, verdict, "decide") | {"item": item} | fields


def kind_fields(workspace, verdict, kind):
    """Return the fields that give an operation's kind. `verdict` may be a kind, such as "undo"."""
    if verdict in _KINDS:
        return {"workspace": workspace.id, "kind": verdict}
    return {"workspace": workspace.id, "kind": kind, "verdict": verdict}


def save(workspace, verdict, item, curator="ada", **fields):
    sent = operation(workspace, verdict, item, **fields)
    receipt = receive(workspace, operator(curator), [sent])
    assert (receipt.refused, receipt.failure) == ([], None)
    return {"client": sent["client"], "seq": sent["seq"]}


def refusal(workspace, verdict, item, curator="ada", **fields):
    """Send an operation that must be refused, and return the refusal."""
    person = curator if isinstance(curator, Person) else operator(curator)
    (refused,) = receive(workspace, person, [operation(workspace, verdict, item, **fields)]).refused
    return refused


def stored_relations(workspace, document, corpus="sample", viewer=EVERYONE):
    """Return the relations that Review lists."""
    corpus = get_corpus(workspace, corpus).id
    schema = corpus_schema(workspace, corpus)
    with workspace.database.read() as connection:
        entry = documents.find(connection, corpus, document)
        read = relations_of(connection, [entry], schema, viewer)
        return [relation for of_one in read for relation in of_one.relations if relation.is_shown]


def store_found(workspace, texts, corpus="c", nested=False, confidence=None):
    """Store the marked-up texts' mentions as a detection run that found them would."""
    searched = get_corpus(workspace, corpus)
    with workspace.database.write() as connection:
        writer, searches = FoundMentions(connection, searched, nested=nested), []
        for name, text in texts.items():
            document = annotated(text)
            found = [
                Mention(mention.fragments, mention.text, mention.type, span_confidence=confidence)
                for mention in document.mentions
            ]
            keys = dict(zip(found, mention_keys(document), strict=True))
            entry = documents.find(connection, searched.id, name)
            searches.append(Search(entry.id, ["Disease"], ["Disease"], keys))
        writer.store(connection, searches)
    return writer


def save_verdict(
    workspace, relation, term=None, concept=None, item="", vocabulary="v", person=ADA, **fields
):
    identity = {"client": "test" if person is ADA else person.name, "seq": next(_seq)}
    about = {"vocabulary": vocabulary, "term": term, "concept": concept, "item": item}
    sent = identity | about | kind_fields(workspace, relation, "judge") | fields
    receipt = receive(workspace, person, [sent])
    assert (receipt.refused, receipt.failure) == ([], None)
    return identity


def split_renal_and_hepatic(workspace, document="S02", corpus="sample"):
    mention = stored_mention(workspace, document, "renal and hepatic failure", corpus)
    start = mention.imported.start
    parts = [
        {"fragments": [[start, start + 5], [start + 18, start + 25]], "link": ["D051437"]},
        {"fragments": [[start + 10, start + 25]], "link": ["D017093"]},
    ]
    save(workspace, "split", mention.id, parts=parts, corpus=corpus)
    return start
