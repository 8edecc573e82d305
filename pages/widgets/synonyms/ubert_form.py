"""The form that trains a vocabulary's synonymy model."""

from typing import Any

import streamlit as st

from core.synonymy.settings import ENCODERS, PairSplit, Size, Start, UbertSettings, Variant
from db.models.models import ModelVersion
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import person
from pages.widgets.common.vocabulary_choice import choose_vocabulary
from pages.widgets.synonyms.training_curve import live_training
from pages.widgets.synonyms.ubert_versions import synonymy_versions
from pages.widgets.training.encoder_choice import choose_encoder
from workflows.jobs.queue import start_job
from workflows.models.models import model_name
from workflows.packs.jobs import ExportPackJob
from workflows.synonymy.jobs import TrainUbertJob
from workflows.synonymy.models import (
    active_synonymy_model,
)
from workflows.synonymy.runs import live_curve, stopped_run
from workflows.synonymy.training import why_going_on_is_slow
from workflows.synonymy.verdicts import verdicts_since
from workflows.training.last_encoders import last_synonymy_encoder
from workflows.workspace.workspace import Workspace

_QUICK = "It takes about a minute."
_VARIANTS = {
    Variant.PRETRAINED: "A pretrained language model",
    Variant.A: "Nothing (UBERT-A)",
    Variant.B1: "Reading names and literature (UBERT-B1)",
    Variant.B2: "Reading names (UBERT-B2)",
}
_SIZES = {None: "Tiny on a CPU, base on a GPU"} | {
    size: "{}: {} layers, {} wide".format(size.capitalize(), *size.layers_and_width)
    for size in Size
}


def ubert_training(workspace: Workspace) -> None:
    form = st.container(border=True)
    with form:
        st.write(
            "Judges whether two terms mean the same, to suggest a term's concept. It learns from "
            "the vocabulary and your verdicts."
        )
        st.caption("UBERT, a transformer, in an ensemble with fast models that go by spelling.")
        vocabulary = choose_vocabulary(workspace, st.container())
    if vocabulary is None:
        return
    running = job_panel(workspace, "Training", vocabulary=vocabulary.name, without=[ExportPackJob])
    busy = any(
        job.kind == TrainUbertJob.kind and job.vocabulary == vocabulary.name for job in running
    )
    with form, showing_errors():
        _start_form(workspace, vocabulary, busy=busy)
    if busy or live_curve(workspace, vocabulary):
        live_training(workspace, vocabulary, has_job=busy)
    synonymy_versions(workspace, vocabulary, with_curve=not busy)


def choose_synonymy_encoder(
    workspace: Workspace, usual: str, *, is_student: bool = False
) -> str | None:
    return choose_encoder(
        f"synonymy-encoder-{usual}",
        ENCODERS,
        lambda: None if is_student else last_synonymy_encoder(workspace, person()),
        index=None,
        placeholder=usual,
        width=400,
    )


def choose_split() -> PairSplit:
    chosen = st.radio(
        "Score it on unseen",
        list(PairSplit),
        format_func={PairSplit.CONCEPT: "Concepts", PairSplit.PAIR: "Pairs"}.__getitem__,
        horizontal=True,
        help="Unseen concepts are what a new term faces. The paper holds out pairs.",
    )
    return PairSplit(str(chosen))


def _start_form(workspace: Workspace, vocabulary: Vocabulary, *, busy: bool) -> None:
    active = active_synonymy_model(workspace, vocabulary)
    new = verdicts_since(workspace, person(), vocabulary, active)
    start = _choose_start(active)
    chosen: dict[str, Any] = {"start": start}
    if active and start is not Start.ANEW:
        kept = ("split", "variant") if start is Start.CONTINUE else ("split",)
        chosen |= {key: active.card.settings[key] for key in kept}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if start is not Start.CONTINUE:
            chosen |= _choose_network(workspace, is_student=start is Start.DISTIL)
        chosen |= _choose_length()
    delay = ""
    if active and start is not Start.ANEW and not busy:
        delay = why_going_on_is_slow(workspace, vocabulary, active)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Train the synonym model", type="primary", disabled=busy)
        is_quick = (
            start is Start.CONTINUE
            and new > 0
            and st.button("Learn the new verdicts", disabled=busy, help=delay or _QUICK)
        )
        with st.popover("Options"):
            chosen |= _options(start, chosen)
        since = f"since {model_name(active.id)} was trained" if active else "so far"
        st.write(f"**{new:,}** verdict{'s' * (new != 1)} {since}.")
    if delay:
        st.caption(delay)
    settings = None if busy else stopped_run(workspace, vocabulary)
    if settings:
        length = "with no limit" if settings.until_stopped else f"for {settings.minutes:g} min"
        notice(
            "info",
            f"A run of {settings.description} {length} was stopped, and made no version. Training "
            "with other settings discards it.",
        )
    if is_quick:
        chosen |= {"minutes": 1, "until_stopped": False}
    if is_asked or is_quick:
        settings = UbertSettings.from_json(chosen)
    if settings and (is_asked or is_quick or st.button("Resume the stopped run")):
        start_job(workspace, person(), TrainUbertJob(vocabulary=vocabulary.name, settings=settings))
        st.rerun()


def _choose_start(active: ModelVersion | None) -> Start:
    if active is None:
        return Start.ANEW
    name = model_name(active.id)
    labels = {
        Start.CONTINUE: f"Go on from {name}",
        Start.ANEW: "Start anew",
        Start.DISTIL: f"Make a small, fast copy of {name} (distil)",
    }
    chosen = st.radio(
        "Start",
        list(labels),
        format_func=labels.__getitem__,
        horizontal=True,
        help="Going on keeps all that was learned, so hours add up. A copy learns the active "
        "version's scores, so that a model from a GPU is quick on a laptop.",
    )
    return Start(str(chosen))


def _choose_network(workspace: Workspace, *, is_student: bool) -> dict[str, Any]:
    variant = st.selectbox(
        "Starts from (variant)", list(_VARIANTS), format_func=_VARIANTS.__getitem__, width=260
    )
    if variant is Variant.PRETRAINED:
        usual = "3 layers of MiniLM" + " on a CPU, SapBERT on a GPU" * (not is_student)
        encoder = choose_synonymy_encoder(workspace, usual, is_student=is_student)
        return {"variant": variant, "encoder": encoder}
    sizes = _SIZES | {None: "Tiny"} if is_student else _SIZES
    size = st.selectbox("Size", list(sizes), format_func=sizes.__getitem__)
    return {"variant": variant, "size": size}


def _choose_length() -> dict[str, Any]:
    minutes_place = st.container(width=150)
    if st.checkbox("Until I stop it"):
        minutes_place.number_input("Minutes", value=None, disabled=True, placeholder="No limit")
        return {"until_stopped": True}
    return {"minutes": minutes_place.number_input("Minutes", 0.1, 525_600.0, 10.0, 5.0, "%g")}


def _options(start: Start, chosen: dict[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if "split" not in chosen:
        options["split"] = choose_split()
    if start is not Start.CONTINUE and chosen["variant"] is Variant.PRETRAINED:
        options["layers"] = st.number_input("Layers to keep", 1, 96, None, placeholder="Default")
    elif start is not Start.CONTINUE:
        options["tokenizer_size"] = st.number_input(
            "Word pieces that it knows", 200, 500_000, 50_000
        )
    return options | {
        "learning_rate": st.number_input(
            "Learning rate", 1e-7, 1.0, None, 1e-5, "%g", placeholder="Default"
        ),
        "batch_size": st.number_input("Batch size", 2, 65_536, None, placeholder="Default"),
        "epochs": st.number_input(
            "Most passes over the data (epochs)", 1, 10_000, 50, disabled="until_stopped" in chosen
        ),
    }
