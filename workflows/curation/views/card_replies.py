"""Builds the reply to one request from the Queue."""

from dataclasses import replace
from zlib import crc32

from core.curation.cards import Card, CardFilter, Only
from core.curation.teams import Person
from core.errors import CuralinkError
from core.vocabulary.identifiers import canonical_id
from workflows.curation.card_queue import card_prediction, card_queue, in_context
from workflows.curation.views.messages import (
    CardItem,
    CardList,
    CardReply,
    CardView,
    MentionOnCard,
    Mode,
    QueueProgress,
    Request,
)
from workflows.curation.views.replies import MentionReplyBuilder
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import search_concepts
from workflows.workspace.workspace import Workspace

_LISTED_BEFORE, _LISTED_AFTER = 10, 40
_CARDS_AHEAD = 24
_NEW_MENTIONS_PER_REPLY = 200
_MENTIONS_PER_CARD = 300
"""Further mentions come on the next card, so that none is decided without being shown."""


def card_reply(workspace: Workspace, corpus: str, person: Person, request: Request) -> CardReply:
    """Save the request's operations, and return the cards around the curator's position."""
    policy.require(person, Permission.VIEW)
    return _CardReplyBuilder(workspace, corpus, person, request).reply()


class _CardReplyBuilder(MentionReplyBuilder):
    def reply(self) -> CardReply:
        card_filter = self._filter()
        concept = card_filter.concept
        queue = card_queue(*self.scope, card_filter)
        listed, position = queue.cards, self.view.position or 0
        if self.focus:
            positions = (
                index
                for index, card in enumerate(listed)
                for member in card.members
                if member.mention == self.focus
            )
            position = next(positions, position)
        position = max(min(position, len(listed) - 1), 0)
        offset = max(position - _LISTED_BEFORE, 0)
        ahead = listed[position : position + _CARDS_AHEAD]
        behind = listed[max(position - 2, 0) : position]
        details, budget = [], _NEW_MENTIONS_PER_REPLY
        for card in ahead + behind:
            if budget > 0 and self._token(card) not in self.request.have:
                details.append(self._card(card))
                budget -= len(card.members)
        return CardReply(
            list=CardList(
                items=[self._item(card) for card in listed[offset : position + _LISTED_AFTER]],
                offset=offset,
                position=position,
                total=len(listed),
                concept=self.note_concepts(self.ids.link((concept,))) if concept else None,
            ),
            cards=details,
            progress=QueueProgress.model_validate(queue, from_attributes=True),
            view=self.view,
            **dict(self.common_fields(Mode.QUEUE)),
        )

    def _filter(self) -> CardFilter:
        query = (self.view.concept or "").strip()
        hits = search_concepts(self.workspace, self.vocabularies, None, query, 1) if query else []
        concept = hits[0].concept if hits else canonical_id(query)
        # Filter by an unknown id itself, and not by a concept whose name resembles it.
        if ":" in canonical_id(query) and hits and not self.is_known(query):
            concept = canonical_id(query)
        return CardFilter(
            self.view.type or None,
            (_fraction(self.view.least, 0.0), _fraction(self.view.most, 1.0)),
            concept or None,
            (self.view.text or "").strip(),
            frozenset(only for only in Only if only in (self.view.only or "").split(",")),
        )

    def _item(self, card: Card) -> CardItem:
        return CardItem(
            token=self._token(card),
            first=card.members[0].mention,
            text=card.members[0].text,
            link=self.note_concepts(self.ids.link(card.link)),
            mentions=len(card.members),
            errors=card.errors,
        )

    def _card(self, card: Card) -> CardView:
        excerpts = in_context(*self.scope, card.members[:_MENTIONS_PER_CARD])
        first = excerpts[0]
        try:
            prediction = card_prediction(*self.scope, first)
        except CuralinkError as problem:
            prediction, self.problem = (), str(problem)
        if prediction:
            prediction = (replace(prediction[0], confidence=card.link_confidence), *prediction[1:])
        members = [
            MentionOnCard(
                **dict(self.mention_view(member.mention)),
                document=member.document,
                context=member.words,
                decision=self.decision_view(member.mention),
            )
            for member in excerpts
        ]
        return CardView(
            **dict(self.prediction_source()),
            token=self._token(card),
            more=len(card.members) - len(excerpts),
            candidates=[self.candidate_view(candidate, first.mention) for candidate in prediction],
            members=members,
        )

    def _token(self, card: Card) -> str:
        """Return a token that changes with what the card shows, and survives a restart."""
        members = [
            (member.mention, member.text, member.unsure, member.decided is None)
            for member in card.members
        ]
        content = repr((self.corpus.active_model, card.type, card.link, members))
        return f"{card.members[0].mention}-{crc32(content.encode(errors='replace')):x}"


def _fraction(percent: str | float | None, default: float) -> float:
    try:
        return default if percent is None else float(percent) / 100
    except ValueError:
        return default
