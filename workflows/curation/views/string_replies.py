"""Builds the reply to one request from the Code screen."""

from collections.abc import Sequence
from zlib import crc32

from core.coding.codes import Code, guessed_confidence
from core.coding.queue import StringQueue
from core.coding.strings import ROWS_SHOWN, string_key
from core.curation.teams import Person
from core.text.plurals import counted
from core.vocabulary.identifiers import Link
from db.coding import coded_tables, string_decisions
from workflows.coding.decisions import HeldDecision, decision_summary
from workflows.coding.guessing import target_model
from workflows.coding.tables import get_table, stored_strings, table_codebook, table_target
from workflows.curation.outbox import receive
from workflows.curation.receipts import Receipt, StringConflict
from workflows.curation.views.concept_cards import ConceptCard, ConceptCardBuilder
from workflows.curation.views.paging import page_of
from workflows.curation.views.string_messages import (
    ListedString,
    ShownRow,
    ShownString,
    ShownStringDecision,
    StringCandidate,
    StringPage,
    StringsReply,
    StringsRequest,
)
from workflows.curation.views.term_messages import TermHit, TermSearchResult
from workflows.curation.views.term_replies import shown_concepts
from workflows.models.models import model_name, version_of
from workflows.project.guidelines import notes_on
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import search_concepts
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.workspace import Workspace


def strings_reply(
    workspace: Workspace, table: int, least: float, person: Person, request: StringsRequest
) -> StringsReply:
    """Save the request's operations, and then build the reply, so that it reflects them."""
    policy.require(person, Permission.VIEW)
    receipt = receive(workspace, person, request.operations)
    return _StringReplyBuilder(workspace, table, least, request).reply(person, receipt)


class _StringReplyBuilder:
    def __init__(
        self, workspace: Workspace, table: int, least: float, request: StringsRequest
    ) -> None:
        self._workspace, self._least, self._request = workspace, least, request
        self._table = get_table(workspace, table)
        self._target = table_target(workspace, self._table)
        self._stored = stored_strings(workspace, self._table)
        self._decisions = self._target.decisions(workspace)
        self._codebook = table_codebook(workspace, self._table, self._target)
        self._queue = StringQueue(self._codebook, self._stored.rows, self._table.column.rows, least)
        self._concept_ids: set[str] = set()

    def reply(self, person: Person, receipt: Receipt) -> StringsReply:
        table, guesses, page = self._table, self._codebook.guesses, self._page()
        for refusal in receipt.refused:
            if isinstance(refusal.conflict, StringConflict):
                self._note(refusal.conflict.link)
        keys = dict.fromkeys((*(item.key for item in page.items), self._request.focus))
        own = [
            held
            for key, held in self._decisions.items()
            if key in guesses and held.decision.curator == person.name
        ]
        last = max(own, key=lambda held: held.decision.action, default=None)
        return StringsReply(
            workspace=self._workspace.id,
            table=table.id,
            run=table.run,
            type=self._target.type,
            least=self._least,
            header=table.column.shown_header,
            column=table.column.shown_position,
            source=self._source(),
            counts=self._queue.counts,
            summary=self._queue.counts.summary,
            nonce=self._request.nonce,
            receipt=receipt,
            list=page,
            strings=self._strings([key for key in keys if key and key in guesses]),
            undoable=self._decision(last) if last else None,
            search=self._search(),
            concept_card=self._concept_card(),
            # This comes last, since it describes the concepts that the other fields name.
            concepts=shown_concepts(self._workspace, self._target.vocabularies, self._concept_ids),
            notes=notes_on(self._workspace, self._target.vocabularies, self._concept_ids),
        )

    def _page(self) -> StringPage:
        view, by_standing = self._request.view, self._queue.keys
        if words := string_key(view.query).split():
            by_standing = {
                standing: [key for key in keys if all(word in key for word in words)]
                for standing, keys in by_standing.items()
            }
        page = page_of(by_standing[view.filter], view.page)
        return StringPage(
            items=list(map(self._listed, page.items)),
            page=page.number,
            pages=page.page_count,
            counts={standing: len(keys) for standing, keys in by_standing.items()},
        )

    def _listed(self, key: str) -> ListedString:
        code = self._codebook.code(key)
        return ListedString(
            key=key,
            text=self._codebook.guesses[key].text,
            rows=self._queue.rows.get(key, 0),
            link=self._note(code.link),
            confidence=code.confidence,
        )

    def _strings(self, keys: Sequence[str]) -> tuple[ShownString, ...]:
        """Return those of the strings that the browser lacks, or has in an earlier state."""
        tokens = {key: self._token(key) for key in keys}
        cells = {key: self._cells(key) for key in keys if tokens[key] not in self._request.have}
        positions = self._stored.positions
        wanted = {positions[cell] for of_string in cells.values() for cell in of_string}
        rows = self._workspace.database.query(coded_tables.shown_rows, self._table, wanted)
        strings = []
        for key, of_string in cells.items():
            guess, held = self._codebook.guesses[key], self._decisions.get(key)
            shown = [(cell, row) for cell in of_string for row in rows.get(positions[cell], ())]
            strings.append(
                ShownString(
                    token=tokens[key],
                    key=key,
                    text=guess.text,
                    rows=self._queue.rows.get(key, 0),
                    shown_rows=[
                        ShownRow(line=line, cells=row, key=cell)
                        for cell, (line, row) in shown[:ROWS_SHOWN]
                    ],
                    items=list(map(self._listed, guess.items)),
                    candidates=self._candidates(key),
                    decision=self._decision(held) if held else None,
                    model=self._table.coding.model,
                    vocabularies=fingerprints(self._target.vocabularies),
                )
            )
        return tuple(strings)

    def _cells(self, key: str) -> list[str]:
        """List enough of the cells that hold the string to fill its view."""
        cells, rows = [], 0
        for cell in (key, *self._queue.listed_in.get(key, ())):
            if rows < ROWS_SHOWN and cell in self._stored.rows:
                cells.append(cell)
                rows += self._stored.rows[cell]
        return cells

    def _token(self, key: str) -> str:
        guess, rows = self._codebook.guesses[key], self._queue.rows.get(key)
        state = guess, rows, self._decisions.get(key), list(map(self._codebook.code, guess.items))
        return f"{self._table.run}-{self._stored.positions[key]}-{crc32(ascii(state).encode()):x}"

    def _candidates(self, key: str) -> list[StringCandidate]:
        guess = self._codebook.guesses[key]
        codes = [
            (Code(c.link, guessed_confidence(c.confidence)), c.reason) for c in guess.candidates
        ]
        if guess.items and (joint := self._codebook.guessed(key)).link:
            others = (pair for pair in codes if set(pair[0].link) != set(joint.link))
            codes = [(joint, "The concepts of its items."), *others]
        return [
            StringCandidate(
                link=self._note(code.link),
                confidence=None if code.is_decided else code.confidence,
                reason=reason,
            )
            for code, reason in codes
        ]

    def _decision(self, held: HeldDecision) -> ShownStringDecision:
        decision = held.decision
        link = self._note(decision.link if held.link is None else held.link)
        return ShownStringDecision(
            action=decision.action,
            key=decision.key,
            curator=decision.curator,
            link=link,
            holds=held.link is not None,
            summary=decision_summary(decision.text, link),
        )

    def _source(self) -> str:
        coding, target = self._table.coding, self._target
        linker = f"model {model_name(coding.model)}" if coding.model else "the untrained model"
        source = f"Linked to {target.description} by {linker}."
        model = version_of(target_model(self._workspace, target))
        if (coding.model, coding.vocabularies) != (model, fingerprints(target.vocabularies)):
            return f"{source} The model or the vocabulary has changed since; “Code again” uses it."
        with self._workspace.database.read() as connection:
            new = string_decisions.count_changes(connection, target.names, coding.last_action)
        learns = f" “Code again” lets it learn from {counted(new, 'new decision')}."
        return source + learns * bool(new)

    def _search(self) -> TermSearchResult | None:
        search, target = self._request.search, self._target
        if not search:
            return None
        hits = search_concepts(self._workspace, target.vocabularies, target.type, search.text)
        found = [TermHit(link=list(self._note((h.concept,))), matched=h.matched) for h in hits]
        return TermSearchResult(text=search.text, mention=search.mention, hits=found)

    def _concept_card(self) -> ConceptCard | None:
        request, target = self._request.concept, self._target
        if not request:
            return None
        self._note((request.concept,))
        builder = ConceptCardBuilder(self._workspace, target.vocabularies, self._note, target.type)
        return builder.card(request)

    def _note(self, link: Link) -> Link:
        self._concept_ids.update(link)
        return link
