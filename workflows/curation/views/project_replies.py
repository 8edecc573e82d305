"""Builds a document's attributes, relations and threads, as one curator may see them."""

from collections.abc import Callable, Sequence
from datetime import UTC

from core.corpus.mentions import AnnotatedText
from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.curation.viewer import Viewer
from core.relations.anchors import CuratedMentions
from core.relations.curated_relations import derive_relations
from core.relations.statements import End, Statement
from core.vocabulary.identifiers import Link
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import relations
from workflows.corpora.corpora import document_text
from workflows.curation.views.project_messages import (
    CommentView,
    EndView,
    RelationSuggestionsView,
    RelationView,
    StatementView,
    SuggestedRelationView,
)
from workflows.project.comments import visible_threads
from workflows.relations.problems import relation_problem
from workflows.relations.suggest import suggest_relations
from workflows.workspace.workspace import Workspace

_MOST_SUGGESTED = 50


class ProjectViews:
    def __init__(
        self,
        workspace: Workspace,
        entry: DocumentEntry,
        mentions: Sequence[StoredMention],
        viewer: Viewer,
        schema: Schema,
        note_concepts: Callable[[Link], object],
        *,
        aided: bool,
    ) -> None:
        mentions = [mention.as_shown(aided=aided) for mention in mentions]
        self._workspace, self._entry, self._mentions = workspace, entry, mentions
        self._schema, self._note_concepts, self._aided = schema, note_concepts, aided
        with workspace.database.read() as connection:
            records = relations.of_documents(connection, [entry.id])[entry.id]
            self._threads = visible_threads(connection, [entry.id], viewer)
        self._relations = derive_relations(records, mentions, schema, viewer, aided=aided)
        self._curated = CuratedMentions(mentions if records else ())

    def attributes(self) -> dict[int, dict[str, str | None]]:
        """Give the values by mention. None is one that a curator took away or turned down."""
        return {
            mention.id: {**imported, **mention.decided_attributes}
            for mention in self._mentions
            for imported in [self._imported_attributes(mention)]
            if imported or mention.attribute_decisions
        }

    def _imported_attributes(self, mention: StoredMention) -> dict[str, str]:
        """Leave out the infons that the schema doesn't take for attributes."""
        shown = self._schema.attributes
        return {name: value for name, value in mention.imported_attributes.items() if name in shown}

    def threads(self) -> dict[int, list[CommentView]]:
        return {
            mention: [
                CommentView(
                    curator=comment.curator,
                    created_at=comment.created_at.replace(tzinfo=UTC),
                    text=comment.text,
                    resolves=comment.resolves,
                )
                for comment in thread.comments
            ]
            for mention, thread in self._threads.items()
        }

    def relations(self) -> list[RelationView]:
        return [
            RelationView(
                **dict(self._statement(relation.statement, relation.mentions)),
                id=relation.id,
                curator=relation.decided.curator if relation.decided else None,
                has_followed=relation.has_followed,
                problem=relation_problem(relation, self._schema),
            )
            for relation in self._relations
            if relation.is_shown
        ]

    def suggestions(self, corpus: Corpus) -> RelationSuggestionsView:
        """Suggest what the document doesn't say yet, and nobody has removed or turned down."""
        if not self._aided:
            return RelationSuggestionsView(model=None, found=[])
        self._curated = curated = CuratedMentions(self._mentions)
        text = document_text(self._workspace, self._entry.id)
        mentions = tuple(mention.curated for mention in curated.by_id.values())
        document = AnnotatedText(self._entry.name, text, mentions)
        suggested = suggest_relations(self._workspace, corpus, document, self._schema)
        known = {self._schema.key(r.statement) for r in self._relations if r.holds or r.standing}
        new = [one for one in suggested.found if self._schema.key(one.statement) not in known]
        found = [
            SuggestedRelationView(
                **dict(self._statement(one.statement, places)),
                confidence=one.confidence,
                sentence=one.sentence,
            )
            for one in new[:_MOST_SUGGESTED]
            for places in [[self._whole_mentions(end) for end in one.statement.ends]]
            if all(places)
        ]
        return RelationSuggestionsView(model=suggested.model, found=found)

    def _whole_mentions(self, end: End) -> tuple[int, ...]:
        """Find an end's mentions. Between mentions, a curator can't relate a composite's part."""
        anchors = self._curated.anchor(end).anchors
        return tuple(anchor.mention for anchor in anchors if end.concept or not anchor.parts)

    def _statement(
        self, statement: Statement, mentions: Sequence[tuple[int, ...]]
    ) -> StatementView:
        self._note_concepts(tuple(end.concept for end in statement.ends if end.concept))
        ends = [
            EndView(
                id=end.concept or next(iter(ids), None),
                type=end.type,
                words=self._curated.words(end),
                mentions=ids,
            )
            for end, ids in zip(statement.ends, mentions, strict=True)
        ]
        return StatementView(type=statement.type, ends=ends, values=dict(statement.values))
