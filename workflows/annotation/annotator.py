"""Links, annotates and suggests for texts that a program hands over."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

from core.annotation import records
from core.annotation.records import Candidates, Mentions, Suggestions
from core.corpus.documents import Document
from core.corpus.mentions import AnnotatedText, Mention
from core.corpus.offsets import DocumentText
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora.plain_text import paragraphs
from core.formats.limits import PASSAGE_CHARACTERS
from core.formats.term_files import LONGEST_TERM
from core.linking.interface import ALTERNATIVES, Candidate, Prediction
from core.synonymy.terms import Term
from core.vocabulary.identifiers import Link
from db.corpora.corpora import Corpus
from workflows.annotation.opened_corpus import open_corpus_model
from workflows.coding.target import Target
from workflows.synonymy.models import active_synonymy_model, open_suggester, prepare_synonymy
from workflows.synonymy.suggest import suggest
from workflows.synonymy.verdicts import checked_term
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts, is_offered
from workflows.workspace.workspace import Workspace

_SURROGATE = re.compile("[\ud800-\udfff]")


class Annotator:
    """A corpus's active model, with the curators' decisions laid over it.

    Making one is cheap, since the workspace keeps the model open. Threads may share one.
    """

    def __init__(self, workspace: Workspace, person: Person, corpus: Corpus) -> None:
        policy.require(person, Permission.VIEW)
        self._workspace, self._person, self._corpus = workspace, person, corpus
        self._opened = open_corpus_model(workspace, corpus)

    @property
    def types(self) -> list[str]:
        return [target.type for target in self._opened.targets]

    def targets(self, entity_type: str | None) -> list[Target]:
        """List the vocabularies of each of the corpus's types, or of the one asked for."""
        if not isinstance(entity_type, str | None):
            raise CuralinkError("Name one type, or leave the type out for all.")
        return self._opened.targets_for(entity_type)

    def link(
        self,
        texts: Sequence[str],
        type: str | None = None,
        limit: int = ALTERNATIVES,
        *,
        context: str | None = None,
    ) -> list[Candidates]:
        """Rank each text's links. Without a `type`, those of all the corpus's types compete.

        `context` is a passage that has the texts in it, and may define their abbreviations.
        """
        _check_limit(limit)
        types = [target.type for target in self.targets(type)]
        documents = [_as_mention(text, name, context) for text in texts for name in types]
        with self._opened.turn:
            predicted = iter(self._opened.linker().predict(documents))
        by_text = [
            _ranked([(name, found) for name in types for found in next(predicted)])[:limit]
            for _ in texts
        ]
        names = self._names(candidate for ranked in by_text for _, candidate in ranked)
        return [
            Candidates(
                records.Candidate(*names.of(c.link), c.confidence, name, names.parts(c))
                for name, c in ranked
            )
            for ranked in by_text
        ]

    def annotate(
        self, texts: Sequence[str], types: Sequence[str] = (), nested: bool | None = None
    ) -> list[Mentions]:
        """Find and link the mentions of the `types`, or of all."""
        documents = [AnnotatedText("", _document_text(text), ()) for text in texts]
        with self._opened.turn:
            found = self._opened.finder(types, nested).detect(documents)
            documents = [
                replace(document, mentions=tuple(mentions or ()))
                for document, mentions in zip(documents, found, strict=True)
            ]
            predicted = self._opened.linker().predict(documents, alternatives=False)
        best = [[p[0] if p else Candidate((), 0.0, "") for p in answers] for answers in predicted]
        names = self._names(candidate for answers in best for candidate in answers)

        def record(text: str, mention: Mention, link: Candidate) -> records.Mention:
            start, end, named = mention.start, mention.end, names.of(link.link)
            return records.Mention(
                start,
                end,
                text[start:end],
                mention.type,
                *named,
                link.confidence,
                names.parts(link),
            )

        return [
            Mentions(text, (record(text, *pair) for pair in zip(d.mentions, links, strict=True)))
            for text, d, links in zip(texts, documents, best, strict=True)
        ]

    def link_documents(
        self,
        documents: Sequence[Document],
        detect: Sequence[str] | None = None,
        nested: bool | None = None,
    ) -> list[Document]:
        """Do what the `link` command does. `detect` names the types to find; empty is all."""
        with self._opened.turn:
            return self._opened.linker(detect, nested).link(documents)

    def suggest(
        self, terms: Sequence[str], type: str | None = None, limit: int = ALTERNATIVES
    ) -> list[Suggestions]:
        """Rank the concepts of which each term may be a synonym."""
        _check_limit(limit)
        workspace, targets = self._workspace, self.targets(type)
        asked = [Term(checked_term(_checked(term, LONGEST_TERM))) for term in terms]
        entity_type = targets[0].type if type else None
        ranked: list[list[records.Suggestion]] = [[] for _ in terms]
        for vocabulary in {v.name: v for target in targets for v in target.vocabularies}.values():
            model = active_synonymy_model(workspace, vocabulary)
            with self._opened.turn:
                prepare_synonymy(workspace, vocabulary, model)
                suggester = open_suggester(workspace, vocabulary, model)
                # One suggester ranks the branches of all types.
                wanted = limit * max(len(vocabulary.branches.by_type), 1) ** 2
                hits = [
                    suggest(workspace, self._person, vocabulary, suggester, term, wanted)
                    for term in asked
                ]
            ids = (hit.concept for of_term in hits for hit in of_term)
            concepts = describe_concepts(workspace, [vocabulary], ids)
            for suggestions, of_term in zip(ranked, hits, strict=True):
                suggestions += (
                    records.Suggestion(c.spelling, c.name, hit.matched, hit.score, vocabulary.name)
                    for hit in of_term
                    if (c := concepts.get(hit.concept))
                    if is_offered(workspace, vocabulary, entity_type, hit.concept)
                )
        return [Suggestions(sorted(found, key=lambda s: -s.score)[:limit]) for found in ranked]

    def _names(self, candidates: Iterable[Candidate]) -> "_ConceptNames":
        ids = {
            concept
            for candidate in candidates
            for link in (candidate.link, *(part.link or () for part in candidate.parts))
            for concept in link
        }
        return _ConceptNames(self._opened.describe(ids))


class _ConceptNames:
    def __init__(self, by_concept: dict[str, tuple[str, str]]) -> None:
        self._by_concept = by_concept

    def of(self, link: Link | None) -> tuple[list[str], list[str]]:
        """Return the link's ids as they are written, and their names."""
        named = dict(self._by_concept[concept] for concept in link or ())
        return list(named), list(named.values())

    def parts(self, candidate: Candidate) -> list[records.Part]:
        return [records.Part(p.text, list(p.fragments), *self.of(p.link)) for p in candidate.parts]


def _ranked(by_type: list[tuple[str, Prediction]]) -> list[tuple[str, Candidate]]:
    """Put the types in the order of their answers. "No concept" wins only if all say so."""
    if len(by_type) < 2:
        return [(name, candidate) for name, prediction in by_type for candidate in prediction]
    answers = [(name, prediction[0]) for name, prediction in by_type if prediction]
    answers.sort(key=lambda pair: (not pair[1].link, -pair[1].confidence))
    others = [*answers[1:], *((name, c) for name, ranked in by_type for c in ranked[1:])]
    others.sort(key=lambda pair: -pair[1].confidence)
    distinct: dict[frozenset[str], tuple[str, Candidate]] = {}
    for name, candidate in (*answers[:1], *(pair for pair in others if pair[1].link)):
        distinct.setdefault(frozenset(candidate.link), (name, candidate))
    return list(distinct.values())


def _as_mention(text: str, entity_type: str, context: str | None) -> AnnotatedText:
    """Make a document with the text as its one mention, or with none if the text has no words."""
    words = _checked(text, LONGEST_TERM).strip()
    passage = text if context is None else context
    document = _document_text(passage)
    if not any(map(str.isalnum, words)):
        return AnnotatedText("", document, ())
    pattern = re.escape(words)
    found = re.search(rf"(?<!\w){pattern}(?!\w)", passage) or re.search(pattern, passage)
    if found is None:
        raise CuralinkError(f"The context doesn't contain {words!r}; give the passage that has it.")
    return AnnotatedText("", document, (Mention((found.span(),), words, entity_type),))


def _document_text(text: str) -> DocumentText:
    return DocumentText.of(Document("", paragraphs(_checked(text, PASSAGE_CHARACTERS))))


def _checked(text: str, longest: int) -> str:
    if not isinstance(text, str):
        raise CuralinkError(f"A text must be a string, and this is a {type(text).__name__}.")
    if len(text) > longest:
        raise CuralinkError(f"This text has {len(text):,} characters; the limit is {longest:,}.")
    if broken := _SURROGATE.search(text):
        raise CuralinkError(
            f"The text has half a character at position {broken.start():,}; decode its file with "
            "the right encoding."
        )
    return text


def _check_limit(limit: int) -> None:
    if not isinstance(limit, Integral) or limit < 1:
        raise CuralinkError(f"The limit must be 1 or more, and {limit} isn't.")
