"""The Queue's estimate of errors left beside the real count, from GSC+'s raw dev text and HPO.

A simulated curator corrects one document after the other from the gold, and never trains. An open
mention is wrong if the gold lacks its words or links them otherwise.
"""

import tempfile
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from benchmarks.harness.runs import curalink, options, print_table, scratch_workspace
from core.corpus.documents import Collection
from core.corpus.mentions import read_mentions
from core.corpus.offsets import Span
from core.formats.corpora.corpus_files import write_corpus_file
from core.starter import models
from core.vocabulary.identifiers import Link, same_link
from db.corpora import documents, mentions
from db.corpora.documents import DocumentEntry
from tools.starter.corpora import starter_without
from tools.testbed.public_data import DATA, GSC
from workflows.corpora.corpora import corpus_lexicon, get_corpus
from workflows.curation.card_queue import card_queue
from workflows.curation.outbox import receive
from workflows.models.detect import detect_mentions
from workflows.models.nesting import choose_nesting
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

Gold = Mapping[tuple[Span, ...], Link]

_TYPE = "Phenotype"
_REPORTED_AFTER = (0, 2, 5, 10, 15)
_COLUMNS = ("Documents done", "Open", "Estimated", "Wrong", "No mention", "Offers", "Right offers")


class SimulatedCurator:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._seq = workspace, count(1)
        self._corpus, annotated = get_corpus(workspace, "raw"), get_corpus(workspace, "gold")
        lexicon = corpus_lexicon(workspace, self._corpus)
        with workspace.database.read() as connection:
            self.entries = documents.entries(connection, self._corpus.id)
            labelled = documents.entries(connection, annotated.id)
            stored = documents.load(connection, [entry.id for entry in labelled])
        self._gold: dict[int, Gold] = {
            entry.id: {
                mention.fragments: lexicon.resolve(_TYPE, mention.label.link or ())
                for mention in read_mentions(document.content).mentions
            }
            for entry, document in zip(self.entries, stored, strict=True)
        }

    def correct(self, entry: DocumentEntry) -> None:
        gold, query = self._gold[entry.id], self._workspace.database.query
        for fragments, link in gold.items():
            marked = {m.curated.fragments: m.id for m in query(mentions.of_documents, [entry.id])}
            if fragments not in marked:
                self._send(kind="add", item=entry.name, type=_TYPE, fragments=fragments)
            marked = {m.curated.fragments: m.id for m in query(mentions.of_documents, [entry.id])}
            self._send(kind="decide", verdict="choose", item=marked[fragments], link=link)
        while left := [m.id for m in query(mentions.of_documents, [entry.id]) if m.is_open]:
            self._send(kind="decide", verdict="not_entity", item=left[0])
        self._send(kind="done", item=entry.name)

    def figures(self) -> list[str]:
        queue = card_queue(self._workspace, operator(), self._corpus)
        stored = {
            m.id: m for m in self._workspace.database.query(mentions.of_corpus, self._corpus.id)
        }
        wrong = false = offers = right_offers = 0
        for member in (member for card in queue.cards for member in card.members):
            mention = stored[member.mention]
            link = self._gold[mention.document].get(mention.curated.fragments)
            wrong += not same_link(link, member.link)
            false += link is None
            offers += mention.is_offered
            right_offers += mention.is_offered and link is not None
        counts = wrong, false, offers, right_offers
        return [str(queue.open), f"{queue.errors:.1f}", *map(str, counts)]

    def _send(self, **fields: object) -> None:
        numbered = {"client": "simulated", "seq": next(self._seq)}
        operation = numbered | {"workspace": self._workspace.id, "corpus": self._corpus.id} | fields
        receipt = receive(self._workspace, operator("simulated"), [operation])
        if receipt.refused or receipt.failure:
            raise SystemExit(str(receipt))


def prepare(folder: Path) -> None:
    """Import HPO and the gold, and find the mentions in a copy without annotations."""
    hpo = DATA / "vocab-formats" / "hp.obo.gz"
    curalink(
        folder, "vocab", "import", hpo, "--type", _TYPE, "--branch", "HP:0000118", "--name", "hpo"
    )
    curalink(folder, "corpus", "import", DATA / "gsc-plus" / "gsc-dev.xml", "--name", "gold")
    workspace = Workspace(folder)
    entries = workspace.database.query(documents.entries, get_corpus(workspace, "gold").id)
    stored = workspace.database.query(documents.load, [entry.id for entry in entries])
    raw = [document.content.rewrite(lambda *_: []) for document in stored]
    write_corpus_file(folder.parent / "raw.xml", Collection(), raw)
    curalink(folder, "corpus", "import", folder.parent / "raw.xml", "--name", "raw")
    corpus = choose_nesting(workspace, operator(), get_corpus(workspace, "raw"), True)
    detect_mentions(workspace, operator(), corpus)


def main() -> None:
    kept = options(__doc__).parse_args().workspace
    with scratch_workspace(kept) as folder, tempfile.TemporaryDirectory() as scratch:
        # The shipped starter has seen these abstracts.
        starter_without(folder, GSC).save(Path(scratch))
        models.SHIPPED = Path(scratch)
        models.shipped_starter.cache_clear()
        prepare(Path(scratch) / "workspace")
        curator, rows = SimulatedCurator(Workspace(Path(scratch) / "workspace")), []
        for done, entry in enumerate(curator.entries[: max(_REPORTED_AFTER) + 1]):
            if done in _REPORTED_AFTER:
                rows.append([str(done), *curator.figures()])
            curator.correct(entry)
    print_table(_COLUMNS, rows)


if __name__ == "__main__":
    main()
