import json

from core.corpus.documents import Collection
from core.corpus.mentions import Role, read_mentions
from core.detection.storage import save_detector
from core.formats.corpora.corpus_files import write_corpus_file
from core.linking.interface import predicted_link
from core.linking.model import RankingModel
from core.neural.bi_encoder import BiEncoder
from core.progress import silent
from tests.support.inputs import ADA, SAMPLE, invented_concepts, marked_up
from trainers.bi_encoder import train_bi_encoder
from workflows.corpora.corpora import get_corpus
from workflows.evaluation.subsets import Subset
from workflows.models.kinds.linker import DefaultLinkerModel
from workflows.models.models import list_models
from workflows.training.train import Promotion, Recipe, train_model
from workflows.training.training_data import is_held_out, read_training_data

SEIZURES = "MESH:D012640"
VOCABULARIES = ("--vocab", "sample-diseases", "--vocab", "sample-chemicals")


def test_a_correction_changes_another_document_s_prediction_after_retraining(
    sample, cli, save, stored_mention, model_prediction
):
    teacher, pupil = sorted(("S21", "S22"), key=is_held_out)
    save(sample, "choose", stored_mention(sample, teacher, "funny turns").id, link=[SEIZURES])
    assert predicted_link(model_prediction(sample, pupil, "funny turns")) != (SEIZURES,)
    cli("train", "linker", "--corpus", "sample")
    best = model_prediction(sample, pupil, "funny turns")[0]
    assert (best.link, best.reason) == ((SEIZURES,), "An earlier decision on “funny turns”.")
    assert predicted_link(model_prediction(sample, teacher, "funny turns")) != (SEIZURES,), (
        "out of fold"
    )
    assert stored_mention(sample, teacher, "funny turns").label.link == (SEIZURES,)
    cli("model", "activate", "v1", "--corpus", "sample")
    assert predicted_link(model_prediction(sample, pupil, "funny turns")) != (SEIZURES,)


def test_test_and_held_out_documents_are_never_trained_on(sample, cli):
    cli("corpus", "import", SAMPLE / "test.bioc.xml", "--name", "copies", *VOCABULARIES)
    both = [get_corpus(sample, name) for name in ("sample", "copies")]
    data = read_training_data(sample, both, holdout=True)
    trained, held_out = (
        {document.id for document in part} for part in (data.train, data.held_out["sample"])
    )
    assert trained | held_out == {f"S{n:02}" for n in range(1, 25)}
    assert held_out
    assert not trained & held_out


def test_without_a_holdout_the_model_is_active_and_unscored(sample, cli):
    report = cli("train", "linker", "--corpus", "sample", "--no-holdout", "--json").json
    assert (report["held_out"], report["active_in"], report["documents"]) == ({}, ["sample"], 24)
    card = json.loads((sample.models / list_models(sample)[0].folder / "model.json").read_text())
    assert (card["settings"]["seed"], card["data_fingerprint"]) == (13, report["data_fingerprint"])


def test_a_clearly_worse_model_is_kept_but_not_promoted(sample, errors_of, analysis_of):
    from core.linking.memory import LabelledExample, Memory

    def fit(data, folder, progress):
        texts = [
            (m.type, m.text) for document in data.held_out["sample"] for m in document.mentions
        ]
        RankingModel(
            Memory(LabelledExample("x", *pair, ("X:1",), True, False) for pair in texts)
        ).save(folder)
        save_detector({}, "", folder)
        return {}

    recipe = Recipe(DefaultLinkerModel, "Mistaught", {}, fit)
    report = train_model(sample, ADA, ["sample"], recipe, True, Promotion.UNLESS_WORSE, silent)
    corpus = get_corpus(sample, "sample")
    assert (report.active_in, corpus.active_model) == ([], 1)
    wrong = {n: len(errors_of(analysis_of(sample, "sample", n, Subset.HELD_OUT))) for n in (1, 2)}
    score = report.model.card.held_out["sample"]
    assert wrong[1] == round(score.mentions * (1 - score.baseline_accuracy))
    assert wrong[2] == round(score.mentions * (1 - score.accuracy))


def test_a_model_is_offered_to_a_corpus_with_the_same_vocabularies(
    sample, cli, corpus_file, file, model_prediction
):
    path = corpus_file({"1": "[seizure]"})
    assert (
        cli("corpus", "import", path, "--name", "same", *VOCABULARIES, "--json").json[
            "offered_model"
        ]
        == 1
    )
    cli("model", "activate", 1, "--corpus", "same")
    assert predicted_link(model_prediction(sample, "1", "seizure", "same")) == (SEIZURES,)
    cli("vocab", "import", file("v.tsv", "id\tname\nA:1\tSeizure\n"), "--name", "own")
    assert cli("corpus", "import", path, "--name", "other", "--json").json["offered_model"] is None
    assert "other vocabularies" in cli("model", "activate", 1, "--corpus", "other", fails=True).err
    assert (
        "different vocabularies"
        in cli("train", "linker", "--corpus", "same", "--corpus", "other", fails=True).err
    )


def test_link_needs_no_training_and_ignores_the_file_s_ids(cli, file, tmp_path, find_annotations):
    write_corpus_file(tmp_path / "in.xml", Collection(), [marked_up("[Fevers|X:9] and [qqq]")])
    cli("corpus", "import", tmp_path / "in.xml", "--name", "c", "--split", "test")
    assert "import a vocabulary" in cli("train", "linker", "--corpus", "c", fails=True).err
    cli("vocab", "import", file("v.tsv", "id\tname\nown:1\tFever\n"), "--name", "v")
    for _ in ("untrained", "trained on no labels"):
        cli("link", tmp_path / "in.xml", "--corpus", "c", "--out", tmp_path / "out.json")
        fever, unknown = find_annotations(tmp_path / "out.json", "1")
        assert (fever.infons["identifier"], unknown.infons["identifier"]) == ("own:1", "-")
        assert 0.5 < float(fever.infons["confidence"]) <= 1
        cli("train", "linker", "--corpus", "c")


def test_a_damaged_model_is_named_and_can_be_replaced(sample, cli, tmp_path):
    (next(sample.models.iterdir()) / "memory.json").write_text("[")
    link = ("link", SAMPLE / "test.bioc.xml", "--corpus", "sample", "--out", tmp_path / "o.xml")
    assert "model v1 are damaged" in cli(*link, fails=True).err
    cli("train", "linker", "--corpus", "sample")
    assert cli(*link, "--json").json["model"] == "v2"


def test_weights_that_would_still_load_are_noticed_as_damaged(sample, cli):
    weights = next(sample.models.glob("*/fit-0/adapter-0.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-64] + b"\x01" * 64)
    said = cli("model", "activate", "v1", "--corpus", "sample", fails=True).err
    assert "v1 are damaged (fit-0/adapter-0.safetensors doesn't match its checksum)" in said


def test_whoever_may_read_a_model_s_folder_may_read_its_files(sample):
    (folder,) = sample.models.iterdir()
    modes = {path.stat().st_mode & 0o777 for path in folder.rglob("*") if path.is_file()}
    assert modes == {folder.stat().st_mode & 0o666}


def test_link_writes_a_predicted_composite_s_parts(
    sample, cli, corpus_file, tmp_path, read_documents
):
    for out in (tmp_path / "out.xml", tmp_path / "out.txt"):
        cli(
            "link",
            corpus_file({"1": "[hearing or vision loss]"}),
            "--corpus",
            "sample",
            "--out",
            out,
        )
        (mention,) = read_mentions(read_documents(out)[0]).mentions
        assert mention.label.role is Role.COMPOSITE
        assert [(part.fragments, part.link) for part in mention.label.parts] == [
            (((0, 7), (18, 22)), ("MESH:D034381",)),
            (((11, 22),), ("MESH:D014786",)),
        ]


def test_a_retrain_reuses_the_encoders_unless_they_are_damaged(sample, cli):
    cached = sorted(sample.indexes.glob("*/encoders/ngrams/*"))
    written = cached[0].stat().st_mtime_ns
    content = cached[1].read_bytes()
    cached[1].write_bytes(content[:50])
    cli("train", "linker", "--corpus", "sample")
    assert (cached[0].stat().st_mtime_ns, cached[1].read_bytes()) == (written, content)


def test_a_bi_encoder_learns_synonyms_and_survives_saving(tiny_encoder, tmp_path, synonyms_found):
    network, concepts = BiEncoder.pretrained(tiny_encoder), invented_concepts(60)
    before = synonyms_found(network, concepts)
    train_bi_encoder(network, concepts, 120, 0)
    network.save(tmp_path)
    assert synonyms_found(BiEncoder.load(tmp_path), concepts) > before + 0.2


def test_the_linker_retrieves_with_minilm(
    minilm, cli, file, corpus_file, tmp_path, find_annotations
):
    names = ["Myocardial infarction", "Kidney failure", "Heartburn", "Panic attack", "Deafness"]
    rows = "".join(f"X:{n}\t{name}\n" for n, name in enumerate(names))
    cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v")
    path, out = (
        corpus_file({"1": "[renal insufficiency] and [loss of hearing]"}),
        tmp_path / "out.xml",
    )
    cli("corpus", "import", path, "--name", "c")
    train = ("train", "linker", "--corpus", "c")
    assert "can't be loaded" in cli(*train, "--encoder", tmp_path, fails=True).err
    assert "add --transformer" in cli(*train, "--minutes", 1, fails=True).err
    links = []
    for more in ((), ("--encoder", minilm)):
        cli(*train, *more)
        cli("link", path, "--corpus", "c", "--out", out)
        links.append([mark.infons["identifier"] for mark in find_annotations(out, "1")])
    assert links == [["-", "-"], ["X:1", "X:4"]]
