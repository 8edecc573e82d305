"""The server's answer to one message from the Queue."""

from dataclasses import asdict
from zlib import crc32

from core.cards import Card, CardFilter, Only
from core.errors import CuralinkError
from core.identifiers import canonical_id
from core.teams import Person
from pages.widgets.workbench.replies import Json, Mode, Reply
from workflows.card_queue import card_prediction, card_queue, in_context
from workflows.concepts import search_concepts
from workflows.workspace import Workspace

_LISTED_BEFORE, _LISTED_AFTER = 10, 40
_CARDS_AHEAD = 24
_NEW_MENTIONS_A_REPLY = 200
_MENTIONS_ON_A_CARD = 300
"""The rest come on the next card, so that none is decided without being shown."""


def card_reply(workspace: Workspace, corpus: str, person: Person, message: Json) -> Json:
    answer = _CardReply(workspace, corpus, person, message)
    return answer.with_common_parts(Mode.QUEUE, answer.cards())


class _CardReply(Reply):
    def cards(self) -> Json:
        wanted = self._filter()
        queue = card_queue(self.workspace, self.corpus, wanted)
        listed, position = queue.cards, int(self.view.get("position") or 0)
        if self.focus:
            holding = (
                n for n, c in enumerate(listed) for m in c.members if m.mention == self.focus
            )
            position = next(holding, position)
        position = max(min(position, len(listed) - 1), 0)
        offset = max(position - _LISTED_BEFORE, 0)
        near = [
            *listed[position : position + _CARDS_AHEAD],
            *listed[max(position - 2, 0) : position],
        ]
        details, budget = [], _NEW_MENTIONS_A_REPLY
        for card in near:
            if budget > 0 and self._token(card) not in self.message.get("have", ()):
                details.append(self._card(card))
                budget -= len(card.members)
        return {
            "list": {
                "items": [self._item(each) for each in listed[offset : position + _LISTED_AFTER]],
                "offset": offset,
                "position": position,
                "total": len(listed),
                "concept": self.link((wanted.concept,)) if wanted.concept else None,
            },
            "cards": details,
            "progress": {
                "mentions": queue.mentions,
                "open": queue.open,
                "unsure": queue.unsure,
                "unlisted": queue.unlisted,
                "errors": queue.errors,
            },
        }

    def _filter(self) -> CardFilter:
        named = str(self.view.get("concept") or "").strip()
        hits = search_concepts(self.workspace, self.vocabularies, None, named, 1) if named else []
        concept = hits[0].concept if hits else canonical_id(named)
        # An id that the vocabulary lacks is meant as it is, not as a name to search for.
        if ":" in canonical_id(named) and hits and not self.is_known(named):
            concept = canonical_id(named)
        return CardFilter(
            self.view.get("type") or None,
            (self._share("least", 0.0), self._share("most", 1.0)),
            concept or None,
            str(self.view.get("text") or "").strip(),
            frozenset(
                Only(each) for each in str(self.view.get("only")).split(",") if each in tuple(Only)
            ),
        )

    def _share(self, field: str, default: float) -> float:
        try:
            return float(self.view[field]) / 100
        except (KeyError, TypeError, ValueError):
            return default

    def _item(self, card: Card) -> Json:
        return {
            "token": self._token(card),
            "first": card.members[0].mention,
            "text": card.members[0].text,
            "link": self.link(card.link),
            "mentions": len(card.members),
            "errors": card.errors,
        }

    def _card(self, card: Card) -> Json:
        shown = in_context(
            self.workspace, self.person, self.corpus, card.members[:_MENTIONS_ON_A_CARD]
        )
        try:
            candidates = [
                self.candidate(c)
                for c in card_prediction(self.workspace, self.person, self.corpus, shown[0])
            ]
        except CuralinkError as problem:
            candidates, self.problem = [], str(problem)
        if candidates and candidates[0]["confidence"] is not None:
            candidates[0]["confidence"] = card.confidence
        return self.shown() | {
            "token": self._token(card),
            "more": len(card.members) - len(shown),
            "candidates": candidates,
            "members": [
                self.mention(each.mention)
                | {
                    "document": each.document,
                    "context": asdict(each.words),
                    "decision": self.decision(each.mention),
                }
                for each in shown
            ],
        }

    def _token(self, card: Card) -> str:
        """Changes with what the card shows, and not with a restart."""
        members = [(m.mention, m.text, m.unsure, m.decided is None) for m in card.members]
        shown = repr((self.corpus.active_model, card.type, card.link, members))
        return f"{card.members[0].mention}-{crc32(shown.encode(errors='replace')):x}"
