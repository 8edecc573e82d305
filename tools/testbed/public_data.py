"""Where the checkout and the public corpora are."""

import os
from dataclasses import dataclass
from pathlib import Path

from core.corpus.mentions import AnnotatedText, read_mentions
from core.formats.corpora.corpus_files import CorpusFile

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CURALINK_DATA") or ROOT.parent / "shared" / "data")


@dataclass(frozen=True, slots=True)
class PublicCorpus:
    name: str
    files: dict[str, Path]
    """By split."""
    vocabularies: dict[str, Path]
    """By entity type."""
    branches: tuple[str, ...] = ()
    """The parts of its vocabulary that it was labelled with; by default all of it."""

    def read(self, *splits: str) -> list[AnnotatedText]:
        return [
            read_mentions(document)
            for split in splits
            for document in CorpusFile(self.files[split]).documents()
        ]

    def vocabulary(self, entity_type: str) -> str:
        return self.vocabularies[entity_type].name.split(".")[0]

    @property
    def vocabulary_options(self) -> list[str]:
        return [word for kind in self.vocabularies for word in ("--vocab", self.vocabulary(kind))]


_CHEMICALS = DATA / "vocab" / "mesh-chemicals.tsv.gz"
CDR = PublicCorpus(
    "BC5CDR",
    {
        split: DATA / "bc5cdr" / f"CDR_{name}Set.BioC.xml"
        for split, name in (("train", "Training"), ("dev", "Development"), ("test", "Test"))
    },
    {"Disease": DATA / "vocab" / "CTD_diseases_2017-06-06.tsv.gz", "Chemical": _CHEMICALS},
)
NCBI = PublicCorpus(
    "NCBI",
    {
        split: DATA / "ncbi-disease" / f"NCBI{name}set_corpus.txt"
        for split, name in (("train", "train"), ("dev", "develop"), ("test", "test"))
    },
    {"Disease": DATA / "vocab" / "medic-2012.tsv.gz"},
)
NLM_CHEM = PublicCorpus(
    "NLM-Chem", {"train": DATA / "nlm-chem" / "NLMchem_Test.PubTator"}, {"Chemical": _CHEMICALS}
)
GSC = PublicCorpus(
    "GSC+",
    {split: DATA / "gsc-plus" / f"gsc-{split}.xml" for split in ("dev", "test")},
    {"Phenotype": DATA / "vocab-formats" / "hp.obo.gz"},
    branches=("HP:0000118",),
)
CRAFT_CELLS, CRAFT_SEQUENCES = (
    PublicCorpus(
        f"CRAFT {entity_type.lower()}s",
        {s: DATA / "craft" / f"craft-{ontology.lower()}-{s}.xml" for s in ("train", "dev", "test")},
        {entity_type: DATA / "craft" / f"{ontology}.obo.zip"},
    )
    for entity_type, ontology in (("Cell", "CL"), ("Sequence", "SO"))
)
