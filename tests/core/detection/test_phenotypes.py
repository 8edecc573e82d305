"""HPO's phenotypes with no labels, where a word or two decide what a phrase means."""

from dataclasses import replace

from core.detection.detector import Detector, TypeModel
from core.linking.model import RankingModel
from core.linking.ranking_linker import RankingLinker
from tests.support.inputs import annotated
from tools.testbed.loaded_corpus import LoadedCorpus
from tools.testbed.public_data import GSC

READINGS = {
    "One had cancer, and one epilepsy.": {"cancer": "Neoplasm", "epilepsy": "Seizure"},
    "We saw ocular abnormalities.": {"ocular abnormalities": "Abnormality of the eye"},
    "She had dyspnoea.": {"dyspnoea": "Dyspnea"},
    "We measured serum ferritin and the glomerular filtration rate.": {},
    "Duchenne muscular dystrophy (DMD) is rare. DMD runs in families.": {
        "muscular dystrophy": "Muscular dystrophy"
    },
}
OPPOSITES = {
    "increased levels of HDL cholesterol": "Increased HDL cholesterol concentration",
    "decreased levels of HDL cholesterol": "Decreased HDL cholesterol concentration",
    "reduced plasma triglyceride concentrations": "Hypotriglyceridemia",
    "raised blood sugar": "Hyperglycemia",
}


def test_phenotypes_are_found_and_linked_as_they_are_meant(data, tmp_path):
    """One test, since preparing HPO takes seconds in each process that needs it."""
    hpo = LoadedCorpus(tmp_path / "hpo", GSC)
    (index,) = hpo.lexicon.indexes("Phenotype")
    detector = Detector(hpo.lexicon, {"Phenotype": TypeModel()}, hpo.encoders)
    linker = RankingLinker(hpo.lexicon, RankingModel(encoders=hpo.encoders))

    def linked(document, mentions):
        typed = tuple(replace(mention, type="Phenotype") for mention in mentions)
        (predictions,) = linker.predict([replace(document, mentions=typed)])
        names = (index.entry(best.link[0]).names[0] for best, *_ in predictions)
        return dict(zip((mention.text for mention in mentions), names, strict=True))

    documents = list(map(annotated, READINGS))
    assert list(map(linked, documents, detector.detect(documents))) == list(READINGS.values())
    document = annotated(", ".join(f"[{words}]" for words in OPPOSITES))
    assert linked(document, document.mentions) == OPPOSITES
