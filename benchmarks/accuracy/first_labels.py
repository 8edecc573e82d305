"""From raw text and an ontology, with no labels and with the first few, beside two peers.

Each corpus is read with starter models that were trained without it. With --on dev, CRAFT's dev
articles are scored, and half of GSC+'s dev abstracts after training on the other half: tune there.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy.linker_lab import Lab, by_type, judge, with_interval
from benchmarks.harness.runs import measure, options, print_table, scratch_workspace
from benchmarks.peers.environments import peer_python
from core.corpus.mentions import AnnotatedText, Label, Mention
from core.detection.detector import Detector, TypeModel
from core.evaluation.detection import FoundMarks
from core.evaluation.metrics import NO_CONCEPT_ID, Prf
from core.linking.interface import Prediction
from tools.starter.corpora import starter_without
from tools.testbed.public_data import CDR, CRAFT_CELLS, CRAFT_SEQUENCES, GSC, NCBI, NLM_CHEM, ROOT
from trainers.detector import DetectorSettings, train_detector

_STEPS = (0, 1, 2, 5, 10, 20, None)
_PEERS = ROOT / "benchmarks" / "peers"


def annotate(
    lab: Lab, learned: Sequence[AnnotatedText], scored: Sequence[AnnotatedText]
) -> FoundMarks:
    """Train on some documents, then find and link the others' mentions."""
    starter = starter_without(lab.workspace.root, lab.corpus)
    models = {name: TypeModel() for name in lab.corpus.vocabularies} | train_detector(
        learned, lab.lexicon, DetectorSettings(), encoders=lab.encoders, starter=starter
    )
    detector = Detector(
        lab.lexicon, models, lab.encoders, nested=lab.corpus is GSC, starter=starter
    )
    found = [
        replace(document, mentions=tuple(mentions))
        for document, mentions in zip(scored, detector.detect(scored), strict=True)
    ]

    def linked(mention: Mention, prediction: Prediction) -> Mention:
        return replace(mention, label=Label(prediction[0].link, parts=prediction[0].parts))

    predicted = zip(found, lab.train(learned, starter=starter).predict(found), strict=True)
    return FoundMarks.of(
        scored, [replace(d, mentions=tuple(map(linked, d.mentions, p))) for d, p in predicted]
    )


def run_peer(
    lab: Lab, environments: Path, peer: str, scored: Sequence[AnnotatedText]
) -> FoundMarks:
    ((entity_type, ontology),) = lab.corpus.vocabularies.items()
    (index,) = lab.lexicon.indexes(entity_type)
    names = [
        (concept.id, name, "synonym" if position else "name")
        for concept in index.concepts(lambda _: True)
        for position, name in enumerate(concept.names)
    ]
    texts = [block.text for document in scored for block in document.text.blocks]
    task = lab.workspace.root / "annotate.json"
    task.write_text(json.dumps({"names": names, "ontology": str(ontology), "texts": texts}))
    command = [peer_python(environments, peer), _PEERS / f"annotate_{peer}.py", task]
    hits, found = iter(measure(command).json()["found"]), []
    for document in scored:
        mentions = tuple(
            Mention(((block.start + start, block.start + end),), "", entity_type, Label((concept,)))
            for block in document.text.blocks
            for start, end, concept in next(hits)
        )
        found.append(lab.lexicon.resolve_document(replace(document, mentions=mentions)))
    return FoundMarks.of(scored, found)


def by_document(marks: FoundMarks) -> Prf:
    """Score the pairs of a document and a concept, as BioCreative's strict F1 does."""
    gold, found = (
        {(mark.document, mark.type, mark.concept) for mark in side if mark.concept != NO_CONCEPT_ID}
        for side in (marks.gold, marks.found)
    )
    return Prf.of(gold, found)


def cell(marks: FoundMarks | None) -> str:
    return f"{marks.f1:.3f} ({by_document(marks).f1:.3f})" if marks else ""


def own_ontologies(folder: Path, environments: Path, split: str, chart: Path | None) -> None:
    columns: list[list[FoundMarks | None]] = []
    corpora, curves = (GSC, CRAFT_CELLS, CRAFT_SEQUENCES), {}
    for corpus in corpora:
        lab = Lab(folder, corpus)
        learned, scored = lab.read("dev" if corpus is GSC else "train"), lab.read(split)
        if corpus is GSC and split == "dev":
            learned, scored = learned[::2], learned[1::2]
        curve = [annotate(lab, learned[:count], scored) for count in _STEPS]
        curves[corpus.name] = [marks.f1 for marks in curve]
        hpo_tool = run_peer(lab, environments, "fasthpocr", scored) if corpus is GSC else None
        columns.append([run_peer(lab, environments, "gilda", scored), hpo_tool, *curve])
    steps = ["all" if count is None else str(count) for count in _STEPS]
    titles = ["Gilda", "FastHPOCR", *(f"Curalink, {step} labelled" for step in steps)]
    print_table(
        ("Mention F1 (document F1)", *(corpus.name for corpus in corpora)),
        [(title, *map(cell, row)) for title, *row in zip(titles, *columns, strict=True)],
    )
    if chart:
        task = folder / "curves.json"
        task.write_text(json.dumps({"steps": steps, "curves": curves, "out": str(chart.resolve())}))
        measure([peer_python(environments, "matplotlib"), _PEERS / "draw_curves.py", task])


def diseases_and_chemicals(folder: Path, split: str) -> None:
    rows = []
    for corpus in (NCBI, CDR, NLM_CHEM) if split == "test" else (NCBI, CDR):
        lab = Lab(folder, corpus)
        scored = lab.read("train" if corpus is NLM_CHEM else split)
        linker = lab.train([], starter=starter_without(folder, corpus))
        marks = annotate(lab, [], scored)
        for kind, outcomes in by_type(judge(linker, scored)).items():
            strict = by_document(marks.of_type(kind))
            scores = f"{strict.precision:.3f} / {strict.recall:.3f} / {strict.f1:.3f}"
            rows.append((f"{corpus.name} {kind.lower()}", with_interval(outcomes), scores))
    print_table(("No labels", "Accuracy on gold spans", "Strict P / R / F1 from raw text"), rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    parser.add_argument("--environments", type=Path, help="keep the peers' installs here")
    parser.add_argument("--chart", type=Path, help="draw the learning curves in this SVG file")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder:
        environments = arguments.environments or folder / "peers"
        own_ontologies(folder, environments, arguments.on, arguments.chart)
        diseases_and_chemicals(folder, arguments.on)


if __name__ == "__main__":
    main()
