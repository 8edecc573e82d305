"""People, assignments, blind work, agreement and adjudication."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import AnnotationTask

from core.curation.agreement import cohens_kappa
from core.curation.teams import Person, TeamRole
from core.curation.viewer import Viewer
from core.errors import CuralinkError
from tests.support.inputs import ADA
from workflows.corpora.corpora import corpus_types, get_corpus
from workflows.curation.history import history, last_action, undo_action
from workflows.curation.review import document_state, find_document, open_review
from workflows.teams import access, adjudicate
from workflows.teams.assign import withdraw
from workflows.teams.policy import AccessError, operator
from workflows.teams.tasks import tasks


@pytest.fixture
def corpus(workspace, cli, corpus_file):
    texts = {"1": "[one] [two] [three] [four] five six", "2": "[one]"}
    cli("corpus", "import", corpus_file(texts), "--name", "c")
    cli("team", "assign", "c", "--to", "bo", "--to", "cy", "--document", "1", "--blind")
    return get_corpus(workspace, "c")


@pytest.fixture
def annotated(workspace, corpus, save, stored_mentions):
    """They differ on "three" and "four", both add "five", and only cy adds "six"."""
    document = find_document(workspace, ADA, corpus, "1").id
    for name, answers, added in (
        ("bo", "ABAAB", [[19, 23]]),
        ("cy", "ABB-BA", [[19, 23], [24, 27]]),
    ):
        for span in added:
            save(workspace, "add", "1", name, corpus="c", type="Disease", fragments=[span])
        mentions = stored_mentions(workspace, "1", "c", Viewer(name, frozenset([document])))
        for mention, answer in zip((m for m in mentions if m.exists), answers, strict=True):
            verdict = "not_entity" if answer == "-" else "choose"
            save(workspace, verdict, mention.id, name, corpus="c", link=[f"X:{answer}"])


def test_blind_work_reaches_nobody_else(workspace, corpus, cli, tmp_path, stored_mentions, save):
    def state(name, document):
        viewer, entry = (
            open_review(workspace, operator(name), corpus).viewer,
            find_document(workspace, ADA, corpus, document),
        )
        return document_state(workspace, ADA, corpus, entry, viewer)

    first = stored_mentions(workspace, "1", "c")[0]
    save(workspace, "choose", first.id, "bo", corpus="c", link=["X:1"], everywhere=True)
    save(workspace, "add", "1", "bo", corpus="c", type="Disease", fragments=[[19, 23]])
    assert [mention.label.link for mention in state("bo", "1").mentions] == [("X:1",), *[None] * 4]
    for name in ("cy", "ada"):
        assert [mention.label.link for mention in state(name, "1").mentions] == [None] * 4
        assert state(name, "1").from_decisions == state(name, "2").from_decisions == {}
    for reader, listed in ((operator("cy"), 1), (Person("di", TeamRole.CURATOR), 1), (ADA, 3)):
        assert len(history(workspace, corpus, reader).actions) == listed
    cli("corpus", "export", "c", "--out", tmp_path / "out.xml")
    assert "X:1" not in (tmp_path / "out.xml").read_text()
    assert adjudicate.blind_documents(workspace, ADA, corpus)[0].items == []


def test_neither_a_type_nor_a_refused_undo_gives_blind_work_away(workspace, corpus, save):
    save(workspace, "add", "1", "bo", corpus="c", type="Hunch", fragments=[[19, 23]])
    assert [corpus_types(workspace, corpus, name) for name in ("bo", "cy", None)] == [
        ["Disease", "Hunch"],
        ["Disease"],
        ["Disease"],
    ]
    with pytest.raises(AccessError):
        undo_action(
            workspace,
            Person("cy", TeamRole.CURATOR),
            last_action(workspace, ADA, corpus),
            redo=True,
        )


def nltk_kappa(pairs):
    answers = [(coder, n, pair[coder]) for n, pair in enumerate(pairs) for coder in (0, 1)]
    return AnnotationTask(answers).kappa()


def test_agreement_counts_spans_and_links(annotated, cli):
    overall = cli("team", "agreement", "c", "--json").json[0]
    assert (overall["annotators"], overall["spans"], overall["linked"]) == (["bo", "cy"], [5, 5], 4)
    assert (overall["span_f1"], overall["same_link"]) == (0.8, 0.75)
    assert overall["kappa"] == pytest.approx(nltk_kappa(["AA", "BB", "AB", "BB"]))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20))
def test_kappa_equals_nltk_s(pairs):
    if len({answer for pair in pairs for answer in pair}) == 1:
        assert cohens_kappa(pairs) is None
    else:
        assert cohens_kappa(pairs) == pytest.approx(nltk_kappa(pairs))


def test_adjudication_publishes_the_agreed_and_the_chosen_and_can_be_undone(
    workspace, corpus, annotated, cli, tmp_path, find_annotations
):
    def exported():
        cli("corpus", "export", "c", "--out", tmp_path / "out.xml")
        marks = find_annotations(tmp_path / "out.xml", "1")
        return {mark.text: mark.infons.get("identifier") for mark in marks}

    (stale,) = adjudicate.blind_documents(workspace, ADA, corpus)
    with pytest.raises(CuralinkError, match="settle each dispute"):
        adjudicate.finish(workspace, ADA, corpus, [stale])
    disputes = [item for item in stale.items if item.is_disputed]
    assert [item.public.curated.text for item in disputes] == ["three", "four", "six"]
    for item, name in zip(disputes, ("bo", "cy", "cy"), strict=True):
        adjudicate.take_answer(workspace, ADA, corpus, item, name)
    with pytest.raises(CuralinkError, match="changed this document meanwhile"):
        adjudicate.take_answer(workspace, ADA, corpus, disputes[0], "cy")
    before = cli("team", "agreement", "c", "--json").json
    adjudicate.finish(workspace, ADA, corpus, adjudicate.blind_documents(workspace, ADA, corpus))
    assert exported() == {"one": "X:A", "two": "X:B", "three": "X:A", "five": "X:B", "six": "X:A"}
    assert not open_review(workspace, operator("bo"), corpus).viewer.blind
    assert cli("team", "agreement", "c", "--json").json == before
    undo_action(workspace, ADA, last_action(workspace, ADA, corpus))
    assert exported() == {"one": None, "two": None, "three": "X:A", "six": "X:A"}
    assert open_review(workspace, operator("bo"), corpus).viewer.blind


def test_documents_are_shared_out_evenly_and_once(sample, cli, save):
    corpus, people = get_corpus(sample, "sample"), ("--to", "a", "--to", "b", "--to", "c")
    assert cli("team", "assign", "sample", *people, "--count", 6, "--blind", "--json").json == {
        "assigned": 6
    }
    assert "".join(task.curator for task in tasks(sample, ADA, corpus)) == "aaaabbbbcccc"
    assert (
        "Assigned already"
        in cli("team", "assign", "sample", *people, "--document", "S01", fails=True).err
    )
    assert "two people" in cli("team", "assign", "sample", "--to", "a", "--blind", fails=True).err
    save(sample, "done", "S01", "a")
    assert withdraw(sample, ADA, corpus, "a").documents == 3
    assert [t.status.entry.name for t in tasks(sample, ADA, corpus) if t.curator == "a"] == ["S01"]


def test_sign_in_never_locks_everyone_out(workspace, cli):
    assert "--role admin" in cli("team", "sign-in", "proxy", fails=True).err
    cli("team", "add", "Ada@Example.org", "--role", "admin")
    cli("team", "sign-in", "proxy")
    assert "only admin" in cli("team", "remove", "ada@example.org", fails=True).err
    assert "only admin" in cli("team", "add", "ada@example.org", fails=True).err
    assert cli("team", "list", "--json").json == [{"name": "ada@example.org", "role": "admin"}]
    cli("team", "sign-in", "off")
    assert access.sign_in_of(workspace) is None


def test_a_proxy_s_name_counts_only_with_its_secret(workspace, cli):
    cli("team", "add", "ada", "--role", "admin")
    old, secret = (cli("team", "sign-in", "proxy", "--json").json["secret"] for _ in range(2))
    sign_in = access.sign_in_of(workspace)
    assert access.name_from_proxy(sign_in, ["ada"], [secret]) == "ada"
    for names, proofs in (
        (["ada"], []),
        (["ada"], [old]),
        (["ada", "bo"], [secret]),
        ([], [secret]),
    ):
        with pytest.raises(AccessError):
            access.name_from_proxy(sign_in, names, proofs)


def test_oidc_needs_https_and_a_verified_address_and_keeps_its_secret_private(
    workspace, cli, monkeypatch
):
    monkeypatch.setenv("CURALINK_CLIENT_SECRET", "s")
    cli("team", "add", "ada", "--role", "admin")
    command = ("team", "sign-in", "oidc", "--url", "http://localhost:1", "--client-id", "c")
    assert "https://" in cli(*command, "--issuer", "http://provider.invalid", fails=True).err
    cli(*command, "--issuer", "https://provider.invalid")
    assert workspace.oidc_secrets.stat().st_mode & 0o777 == 0o600
    for claims in ({}, {"email": "ada", "email_verified": False}):
        with pytest.raises(AccessError):
            access.name_from_claims(claims)


def test_a_shared_server_takes_no_path_for_an_encoder(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").mkdir()
    (workspace.encoders / "ours").mkdir(parents=True)
    assert access.shared_encoder(workspace, "ours") == str(workspace.encoders / "ours")
    assert access.shared_encoder(workspace, "maker/model") == "maker/model"
    for path in (tmp_path / "private", "private", "../ours", "ours/..", "~/private"):
        with pytest.raises(AccessError):
            access.shared_encoder(workspace, str(path))


def test_an_adjudicator_s_own_answer_leaves_their_blind_one_alone(
    workspace, corpus, annotated, cli, stored_mentions
):
    before = cli("team", "agreement", "c", "--json").json
    disputes = [
        i for i in adjudicate.blind_documents(workspace, ADA, corpus)[0].items if i.is_disputed
    ]
    for item, link in zip(disputes, (("X:C",), None, ()), strict=True):
        adjudicate.give_answer(workspace, operator("bo"), corpus, item, link)
    assert adjudicate.blind_documents(workspace, ADA, corpus)[0].disputes == 0
    public = {
        m.curated.text: m.label.link for m in stored_mentions(workspace, "1", "c") if m.is_entity
    }
    assert public == {"one": None, "two": None, "three": ("X:C",), "six": ()}
    assert cli("team", "agreement", "c", "--json").json == before


def test_a_document_that_lost_an_annotator_gets_another(workspace, corpus, cli, save):
    save(workspace, "done", "1", "bo", corpus="c")
    withdraw(workspace, ADA, corpus, "cy")
    assert "two people" in cli("team", "assign", "c", "--to", "bo", "--blind", fails=True).err
    cli("team", "assign", "c", "--to", "di", "--blind")
    (document,) = adjudicate.blind_documents(workspace, ADA, corpus)
    assert (document.annotators, document.waiting_for) == (["bo", "di"], ["di"])
