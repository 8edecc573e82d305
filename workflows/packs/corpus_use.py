"""What linking takes from a corpus besides its model: read for a pack, and stored from one."""

from collections.abc import Callable, Sequence
from functools import cache

from core.corpus.documents import Collection, Document, Segment, Split
from core.corpus.mentions import AnnotatedText, Label, Mention
from core.corpus.offsets import DocumentText
from core.curation.decisions import Decision, Verdict
from core.formats.packs import CorpusUse, LabelledString
from core.vocabulary.concepts import UNTYPED
from db.corpora import corpora, documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import NewDocument
from db.curation import actions, decision_rows
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.models.models import ModelVersion
from db.vocabularies.vocabularies import Vocabulary
from workflows.coding.target import Target, corpus_targets
from workflows.corpora.corpora import corpus_types
from workflows.corpora.corpus_ids import corpus_ids
from workflows.models.models import open_model
from workflows.models.nesting import nesting_with
from workflows.models.predict import DecisionLayer
from workflows.vocabularies.current_ids import current_ids
from workflows.workspace.workspace import Workspace


def corpus_use(
    workspace: Workspace,
    corpus: Corpus | None,
    vocabularies: Sequence[Vocabulary],
    linker: ModelVersion | None,
) -> CorpusUse:
    detector = {}
    if linker:
        with open_model(workspace, linker) as opened:
            detector = opened.detector()
    if corpus is None:
        nested = any(model.nested for model in detector.values())
        return CorpusUse(types=list(detector), nested=nested, usual_ids=[], decided_words=[])
    return CorpusUse(
        types=corpus_types(workspace, corpus),
        nested=nesting_with(workspace, corpus, detector),
        usual_ids=sorted(corpus_ids(workspace, corpus).usual.values()),
        decided_words=_decided_words(workspace, corpus),
    )


def table_decisions(
    workspace: Workspace, corpus: Corpus | None, vocabularies: Sequence[Vocabulary]
) -> list[LabelledString]:
    if corpus:
        targets = corpus_targets(workspace, corpus)
    else:
        targets = [Target(name, [v]) for v in vocabularies for name in v.types or (UNTYPED,)]
    return [
        LabelledString(type=target.type, text=held.decision.text, link=held.link)
        for target in targets
        for held in target.decisions(workspace).values()
        if held.link is not None
    ]


def retired_ids(
    workspace: Workspace, corpus: Corpus, vocabularies: Sequence[Vocabulary]
) -> Callable[[str], str]:
    """Return what gives a retired id its successor. A pack has no record of earlier releases."""
    ids, types = current_ids(workspace, corpus, vocabularies), corpus_types(workspace, corpus)

    @cache
    def current(concept: str) -> str:
        if concept not in ids.successors:
            return concept
        successors = (ids.link(name, (concept,))[0] for name in types or [UNTYPED])
        return next((successor for successor in successors if successor != concept), concept)

    return current


def _decided_words(workspace: Workspace, corpus: Corpus) -> list[LabelledString]:
    """List the decisions that outrank the model, as `link` has them: none is blind or on test."""
    with workspace.database.read() as connection:
        worked_on = mentions.ever_worked_on(connection, corpus.id)
        words = sorted({(mention.curated.type, mention.key) for mention in worked_on})
        keys = {key for _, key in words}
        layer = DecisionLayer(workspace, connection, corpus, keys, from_test_split=False)
    return [
        LabelledString(type=entity_type, text=key, link=decided.link)
        for entity_type, key in words
        if (decided := layer.find(entity_type, key, None))
    ]


def store_stand_in(connection: Connection, actor: Actor, name: str, use: CorpusUse) -> int:
    """Store a corpus that links as the packed one did, and return its id.

    Its one document has a line for each type, each usual id and each decided string.
    """
    lines = [(name, "", Label()) for name in use.types]
    lines += [(use.types[0], "", Label((key,))) for key in use.usual_ids if use.types]
    undecided = len(lines)
    lines += [(decided.type, decided.text, Label()) for decided in use.decided_words]
    document = Document(name, (Segment(0, "\n".join("x" * len(lines))),))
    marked = tuple(
        Mention(((2 * line, 2 * line + 1),), "x", entity_type, label, annotation=line)
        for line, (entity_type, _, label) in enumerate(lines)
    )
    corpus = corpora.begin_corpus(connection, name)
    file = corpora.begin_import(connection, corpus, name, None)
    new = NewDocument.of(
        document,
        AnnotatedText(name, DocumentText.of(document), marked),
        [key for _, key, _ in lines],
        corpus_id=corpus,
        import_id=file,
        name=name,
        split=Split.TRAIN,
        content_fingerprint="",
    )
    documents.add(connection, [new])
    corpora.publish_import(connection, corpus, file, Collection(), {"annotations": len(lines)}, ())
    corpora.set_nested(connection, corpus, use.nested)
    stored = sorted(mentions.all_of_corpus(connection, corpus), key=lambda m: m.imported.start)
    action = actions.record(connection, actor, corpus, ActionKind.DECIDE, "The decided strings")
    decision_rows.add_decisions(
        connection,
        action,
        (
            (mention.id, Decision(Verdict.CHOOSE, Label(decided.link)), None)
            for mention, decided in zip(stored[undecided:], use.decided_words, strict=True)
        ),
    )
    return corpus
