import shutil
from dataclasses import dataclass, replace

import pytest

from core.corpus.documents import Collection, Relation, Split
from core.formats.corpora.corpus_files import write_corpus_file
from core.search.query import HitStatus, Query
from db.corpora.corpora import Corpus
from tests.support.helpers.decisions import refusal, save, store_found, stored_mentions
from tests.support.inputs import ADA, marked_up
from workflows.corpora.corpora import get_corpus
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.history import undo_action
from workflows.search.concordance import hits_in_context, search
from workflows.search.preview import Reach, preview_change
from workflows.search.saving import save_change
from workflows.vocabularies.vocabularies import import_vocabulary
from workflows.workspace.workspace import Workspace

_DISEASES = """id\tname\talt_ids\tparents
X:0\tSickness
X:1\tFever\tOLD:1\tX:0
X:2\tRash\t\tX:0
X:3\tRenal failure\t\tX:0
X:4\tHepatic failure\t\tX:0
X:5\tHay fever\t\tX:1
X:6\tCough
"""
_TEXTS = {
    "1": "High [fever|X:1] after [aspirin|C:1], and [renal and hepatic failure|X:3|X:4]. Cough.",
    "2": "Mild [Fever|OLD:1], [hay fever|X:5], later [fever] and a [rash|X:2]. Feverish cough.",
    "raw": "Cough, fever and dry cough; then hay-fever.",
    "test": "A [fever|X:1], and a cough.",
}


def _document(name):
    def typed(_, mark):
        is_drug = mark.infons.get("identifier") == "C:1"
        return [mark.with_infons(mark.infons | {"type": "Chemical"}) if is_drug else mark]

    causes = Relation("R0", {"relation": "CID", "Chemical": "C:1", "Disease": "X:1"})
    document = marked_up(_TEXTS[name], name).rewrite(typed)
    return replace(document, relations=(causes,) * (name == "1"))


def _fill(workspace, folder):
    (folder / "d.tsv").write_text(_DISEASES)
    (folder / "c.tsv").write_text("id\tname\nC:1\tAspirin\n")
    for name, served in (("d", "Disease"), ("c", "Chemical")):
        import_vocabulary(workspace, ADA, [folder / f"{name}.tsv"], name, [served])
    for split, names in ((Split.TRAIN, ["1", "2", "raw"]), (Split.TEST, ["test"])):
        write_corpus_file(folder / f"{split}.json", Collection(), list(map(_document, names)))
        import_corpus(workspace, ADA, [(folder / f"{split}.json", split)], "c")
    store_found(workspace, {"raw": "Cough, [fever] and dry [cough]; then hay-fever."})


@dataclass
class Case:
    """A small corpus with links, a composite, a relation, suggestions and a test document."""

    workspace: Workspace
    corpus: Corpus

    def found(self, person=ADA, status=None, **asked):
        statuses = frozenset(map(HitStatus, status.split() if status else ()))
        return search(self.workspace, person, self.corpus, Query(statuses=statuses, **asked))

    def shown(self, person=ADA, **asked):
        hits = self.found(person, **asked).hits
        return list(hits_in_context(self.workspace, person, self.corpus, hits))

    def hits(self, person=ADA, **asked):
        return [f"{s.document} {s.marked.text} {s.status}" for s in self.shown(person, **asked)]

    def preview(self, change, person=ADA, reach=None, **asked):
        found, scope = self.found(person, **asked), (self.workspace, person, self.corpus)
        return preview_change(*scope, change, found, found.hits, reach or Reach())

    def apply(self, preview, person=ADA):
        return save_change(self.workspace, person, preview.operation)

    def undo(self, action, redo=False):
        undo_action(self.workspace, ADA, action, redo=redo)

    def save(self, verdict, item, curator="ada", **fields):
        return save(self.workspace, verdict, item, curator, corpus="c", **fields)

    def refusal(self, verdict, item, curator="ada", **fields):
        return refusal(self.workspace, verdict, item, curator, corpus="c", **fields).reason

    def mentions(self, document):
        return [m for m in stored_mentions(self.workspace, document, "c") if m.exists]

    def mention(self, document, text):
        return next(m for m in self.mentions(document) if m.curated.text == text)

    def exported(self, name="out.json"):
        path = self.workspace.root.parent / name
        export_corpus(self.workspace, ADA, self.corpus, path)
        return path.read_text()


@pytest.fixture(scope="session")
def case_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    template = Workspace(folder / "workspace", "")
    _fill(template, folder)
    template.database.close()
    return template.root


@pytest.fixture
def case(folder, engine, case_template, tmp_path):
    if engine == "sqlite":
        shutil.copytree(case_template, folder)
    opened = Workspace(folder)
    if engine != "sqlite":
        _fill(opened, tmp_path)
    yield Case(opened, get_corpus(opened, "c"))
    opened.database.close()
