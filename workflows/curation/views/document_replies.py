"""Builds the reply to one request from Review or Composites."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from core.corpus.schema import Schema
from core.curation.decisions import CompositeProblem
from core.curation.teams import AssignmentMode, Person
from core.errors import CuralinkError
from core.text.sections import sections
from db.corpora.documents import DocumentEntry
from workflows.curation import review
from workflows.curation.attributes import suggested_attributes
from workflows.curation.document_status import (
    DocumentStatus,
    Status,
    document_statuses,
    next_unfinished,
    position_of,
)
from workflows.curation.review import DocumentState
from workflows.curation.views.messages import (
    CompositeItem,
    CompositeList,
    DocumentItem,
    DocumentList,
    DocumentReply,
    DocumentUpdate,
    DocumentView,
    MentionInDocument,
    Mode,
    Request,
)
from workflows.curation.views.paging import PAGE_SIZE, page_of
from workflows.curation.views.project_messages import CueView, RelationSuggestionsView, SchemaView
from workflows.curation.views.project_replies import ProjectViews
from workflows.curation.views.replies import MentionReplyBuilder, linked_id
from workflows.models.predict import linker_stamp, model_predictions
from workflows.project.conventions import conventions_stamp
from workflows.project.schema import corpus_schema
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.current_ids import current_ids
from workflows.workspace.workspace import Workspace

_MINE = "mine"
_OPEN_MENTIONS_TO_LOOK_AHEAD = 24


def document_reply(
    workspace: Workspace, corpus: str, person: Person, mode: Mode, request: Request
) -> DocumentReply:
    """Save the request's operations, and return the list and the open document."""
    policy.require(person, Permission.VIEW)
    builder = _DocumentReplyBuilder(workspace, corpus, person, request)
    listing, entry = builder.documents() if mode is Mode.REVIEW else builder.composites()
    schema = builder.schema
    return DocumentReply(
        list=listing,
        corpus_schema=SchemaView.model_validate(
            {
                "attributes": [*schema.attributes.values()],
                "relations": [*schema.relations.values()],
            },
            from_attributes=True,
        ),
        focus=builder.focus,
        focused_relation=linked_id(request.view.relation),
        sheet=builder.document_update(entry, suggests=request.relations) if entry else None,
        ahead=builder.document_update(builder.ahead) if builder.ahead else None,
        **dict(builder.common_fields(mode)),
    )


class _DocumentReplyBuilder(MentionReplyBuilder):
    ahead: DocumentEntry | None = None
    """The next document, sent when this one is nearly done so that the browser needn't wait."""
    _statuses: Sequence[DocumentStatus] = ()

    @cached_property
    def schema(self) -> Schema:
        return corpus_schema(self.workspace, self.corpus.id)

    def documents(self) -> tuple[DocumentList, DocumentEntry | None]:
        query, status_filter = self.view.query, self.view.filter
        viewer, locked = self.context.viewer, self.context.locked
        all_statuses = matching = document_statuses(self.workspace, self.corpus, viewer)
        self._statuses = all_statuses
        if query:
            containing = review.documents_containing(*self.scope, query)
            matching = [status for status in all_statuses if status.entry.id in containing]
        mine = list(filter(self._is_mine, matching)) if self.context.assigned else []
        listed = mine if status_filter == _MINE else matching
        if status_filter not in (None, _MINE):
            listed = [status for status in matching if status.status == status_filter]
        search_order = (listed, all_statuses) if status_filter or query else (mine, all_statuses)

        def unfinished_after(after: DocumentEntry | None) -> DocumentEntry | None:
            unfinished = (next_unfinished(statuses, after, locked) for statuses in search_order)
            return next(filter(None, unfinished), None)

        entry = self._requested_document() or unfinished_after(None) or all_statuses[0].entry
        current = all_statuses[position_of(all_statuses, entry) or 0]
        next_entry = unfinished_after(entry)
        if current.mentions - current.decided - current.unsure <= _OPEN_MENTIONS_TO_LOOK_AHEAD:
            self.ahead = next_entry
        position = position_of(listed, entry) or 0
        counts = Counter(map(attrgetter("status"), matching))
        page = page_of(listed, position // PAGE_SIZE if self.view.page is None else self.view.page)
        items = [
            DocumentItem(
                document=status.entry.name,
                title=status.entry.title,
                split=status.entry.split,
                status=status.status,
                decided=status.decided,
                mentions=status.mentions,
                mine=self._is_mine(status),
            )
            for status in page.items
        ]
        totals = {status.value: counts[status] for status in Status}
        if not counts[Status.UNSURE] and status_filter != Status.UNSURE:
            del totals[Status.UNSURE]
        return DocumentList(
            items=items,
            page=page.number,
            pages=page.page_count,
            counts=({_MINE: len(mine)} if mine else {}) | totals,
            next=next_entry.name if next_entry else None,
            marked_by=current.marked_by,
        ), entry

    def composites(self) -> tuple[CompositeList, DocumentEntry | None]:
        queue = review.queued_composites(*self.scope)
        counts = Counter(queued.problem for queued in queue)
        problem_filter = self.view.filter or next(
            (problem for problem in CompositeProblem if counts[problem]), CompositeProblem.UNLABELED
        )
        listed = [queued for queued in queue if queued.problem == problem_filter]
        page = page_of(listed, self.view.page or 0)
        entry = self._requested_document()
        if entry is None and listed:
            first = page.items[0]
            entry, self.focus = first.document, first.mention.id
        elif self.focus is None:
            in_document = (queued.mention.id for queued in queue if queued.document == entry)
            self.focus = next(in_document, None)
        items = [
            CompositeItem(
                document=queued.document.name,
                mention=queued.mention.id,
                title=queued.mention.curated.text,
            )
            for queued in page.items
        ]
        return CompositeList(
            items=items,
            page=page.number,
            pages=page.page_count,
            counts={problem: counts[problem] for problem in CompositeProblem},
            filter=problem_filter,
        ), entry

    def document_update(self, entry: DocumentEntry, *, suggests: bool = False) -> DocumentUpdate:
        """Return the decisions, and its text and predictions unless the browser has them."""
        state = review.document_state(*self.scope, entry, self.context.viewer)
        edits = tuple(
            (m.id, m.is_offered, m.imported.span_confidence or 0, *(edit.id for edit in m.edits))
            for m in state.mentions
        )
        access = self.context.assigned.get(entry.id), entry.id in self.context.locked
        token = f"{entry.id} {entry.split} {access} {hash(edits)} {self._predictions_token}"
        aided = self.context.is_aided(entry.id)
        offered = state.from_decisions if aided else {}
        project = ProjectViews(
            self.workspace,
            entry,
            state.mentions,
            self.context.viewer,
            self.schema,
            self.note_concepts,
            aided=aided,
        )
        position = position_of(self._statuses, entry)
        return DocumentUpdate(
            needs_mark=position is not None and self._statuses[position].needs_mark,
            name=entry.name,
            token=token,
            document=None if token in self.request.have else self._document(entry, state, token),
            decisions={
                mention.id: decision
                for mention in state.mentions
                if (decision := self.decision_view(mention))
            },
            from_decisions={
                mention.id: self.candidate_view(offered[mention.id], mention)
                for mention in state.mentions
                if mention.id in offered
            },
            attributes=project.attributes(),
            threads=project.threads(),
            relations=project.relations(),
            suggested_relations=self._suggested_relations(project) if suggests else None,
        )

    def _suggested_relations(self, project: ProjectViews) -> RelationSuggestionsView:
        try:
            return project.suggestions(self.corpus)
        except CuralinkError as problem:
            self.problem = str(problem)
            return RelationSuggestionsView(model=None, found=[])

    @cached_property
    def _predictions_token(self) -> str:
        replaced = current_ids(self.workspace, self.corpus, self.vocabularies).successors
        linker = linker_stamp(self.workspace, self.corpus, self.corpus.active_model)
        # The notes on its concepts and its suggested attributes come with a document.
        conventions = conventions_stamp(self.workspace)
        return (
            f"{self.prediction_source()} {linker} {hash(frozenset(replaced.items()))} {conventions}"
        )

    def _document(self, entry: DocumentEntry, state: DocumentState, token: str) -> DocumentView:
        document, repeats = review.open_document(*self.scope, entry, state)
        aided, predictions = self.context.is_aided(entry.id), {}
        try:
            if aided:
                predictions = model_predictions(self.workspace, self.corpus, self.model, [document])
        except CuralinkError as problem:
            self.problem = str(problem)
        text = document.annotated.text
        cues = suggested_attributes(document.annotated, self.schema if aided else Schema())
        mentions = [
            MentionInDocument(
                **dict(self.mention_view(mention)),
                repeats=repeats[mention.curated.type, mention.key],
                candidates=[
                    self.candidate_view(candidate, mention)
                    for candidate in predictions.get(mention.id, ())
                ],
                cues=[CueView(attribute=cue.attribute, words=cue.words) for cue in of_mention],
            )
            for mention, of_mention in zip(document.mentions, cues, strict=True)
        ]
        return DocumentView(
            **dict(self.prediction_source()),
            token=token,
            name=entry.name,
            split=entry.split,
            blind=entry.id in self.context.viewer.blind,
            unaided=not aided,
            locked=entry.id in self.context.locked,
            blocks=list(text.blocks),
            sections=sections(document.stored.content, text),
            mentions=mentions,
        )

    def _is_mine(self, status: DocumentStatus) -> bool:
        return self.context.assigned.get(status.entry.id) not in (None, AssignmentMode.ADJUDICATED)

    def _requested_document(self) -> DocumentEntry | None:
        if not self.view.document:
            return None
        try:
            return review.find_document(*self.scope, self.view.document)
        except CuralinkError as problem:
            self.problem = str(problem)
            return None
