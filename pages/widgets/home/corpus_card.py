"""A corpus on Home: how far it is, its accuracy over versions, and the step to take next."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.text.plurals import counted
from db.corpora.corpora import Corpus
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.navigation import go_to, link_to
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.common.visitor import person
from pages.widgets.training.detection import asked_detection_status, start_detection
from workflows.guidance.accuracy import NONE_HELD_OUT, VersionAccuracy, accuracy_over_versions
from workflows.guidance.corpus_state import corpus_state
from workflows.guidance.next_step import MODEL_JOBS, NextStep, Step, next_step
from workflows.jobs.queue import start_job
from workflows.models.jobs import DetectJob, PredictJob
from workflows.models.models import model_name
from workflows.training.training_data import FEWEST_HELD_OUT_LABELS, FEWEST_TRAINING_LABELS
from workflows.workspace.workspace import Workspace

_VERSIONS_SHOWN = 5
_LINKS: dict[Step, tuple[str, str, dict[str, str]]] = {
    Step.ADD_VOCABULARY: ("Add a vocabulary", "Add", {}),
    Step.APPLY_CORRECTIONS: ("See the corrections", "Data", {}),
    Step.ADJUDICATE: ("Adjudicate", "Team", {"view": "adjudication"}),
    Step.TRAIN: ("Train a model", "Training", {}),
    Step.RETRAIN: ("Retrain the model", "Training", {}),
    Step.REVIEW: ("Review documents", "Review", {}),
    Step.REVIEW_BY_PRIORITY: ("Review by priority", "Queue", {}),
    Step.SETTLE_UNSURE: ("Settle the unsure", "Queue", {"only": "unsure"}),
    Step.EXPORT: ("Export the corpus", "Data", {}),
    Step.ADD_DOCUMENTS: ("Add more documents", "Add", {}),
}
_JOBS = {
    Step.FIND_MENTIONS: "Find and review mentions",
    Step.FIND_AGAIN: "Find mentions again",
    Step.PREDICT_AGAIN: "Predict again",
}


def corpus_cards(workspace: Workspace, corpora: Sequence[Corpus], *, has_main: bool) -> None:
    """Draw all cards before counting, which is slow in a large corpus once after each start."""
    places = [_card(workspace, corpus) for corpus in corpora]
    for corpus, place in zip(corpora, places, strict=True):
        with place:
            _progress(workspace, corpus, is_main=has_main and corpus is corpora[0])


def _card(workspace: Workspace, corpus: Corpus) -> DeltaGenerator:
    """Draw what needs no counting, and return the place for the rest."""
    with st.container(border=True, key=f"corpus-{corpus.id}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.html(f'<h2 class="corpus-name">{escape(corpus.name)}</h2>')
            link_to("Review", "Review", corpus.name)
            link_to("Errors", "Accuracy", corpus.name)
            link_to("Data", "Export", corpus.name)
        left, right = st.columns(2, gap="medium")
        with right:
            _accuracy(corpus, accuracy_over_versions(workspace, person(), corpus))
    return left


def _progress(workspace: Workspace, corpus: Corpus, *, is_main: bool) -> None:
    with st.spinner("Counting"):
        state = corpus_state(workspace, person(), corpus)
        recommended = next_step(workspace, person(), state)
    documents = len(state.statuses)
    with st.container(gap="xxsmall"):
        st.text(f"{state.done:,} of {counted(documents, 'document')} done")
        st.progress(state.done / max(documents, 1))
        st.caption(f"{state.decided:,} of {counted(state.mentions, 'mention')} decided")
    _recommend(workspace, corpus, recommended, is_main=is_main)
    others = (kind for kind in MODEL_JOBS if kind is not DetectJob)
    job_status(workspace, *others, corpus=corpus.name, announces_success=False)
    asked_detection_status(workspace, corpus)


def _recommend(workspace: Workspace, corpus: Corpus, advice: NextStep, *, is_main: bool) -> None:
    step = advice.step
    heading = "Nothing to do for now." if step is Step.WAIT else "Next step."
    st.html(f'<div class="next-step"><b>{heading}</b> {escape(advice.reason)}</div>')
    if step is Step.WAIT:
        return
    # The key names the step, so that a click can't fall on one that has taken its place.
    label, key = _JOBS.get(step) or _LINKS[step][0], f"next-{corpus.id}-{step.name}"
    if not st.button(label, key, type="primary" if is_main else "secondary"):
        return
    if step in _LINKS:
        _, screen, parameters = _LINKS[step]
        go_to(screen, corpus.name, **parameters)
    if step is not Step.PREDICT_AGAIN:
        start_detection(workspace, corpus)
    elif version := corpus.active_model:
        start_job(workspace, person(), PredictJob(corpora=[corpus.name], version=version))
    if step is Step.FIND_MENTIONS:
        go_to("Review", corpus.name)
    st.rerun()


def _accuracy(corpus: Corpus, versions: list[VersionAccuracy]) -> None:
    if not versions:
        st.caption("Each training adds its accuracy here. Until then, the vocabularies alone link.")
        return
    newest = versions[-_VERSIONS_SHOWN:]
    shown = [v for v in versions if v in newest or v.model.id == corpus.active_model]
    with st.container(gap="xsmall"):
        text_table("Accuracy over versions", [_row(version, corpus) for version in shown])
        scored = [version for version in shown if version.score]
        notes = ["Scored when trained, on documents that it didn't learn from."] * bool(scored)
        if any(version.has_other_labels for version in scored[1:]):
            notes.append("The labels changed between versions, so compare by the last column.")
        if versions[-1].why_unscored == NONE_HELD_OUT:
            notes.append(
                f"A version is scored once {FEWEST_HELD_OUT_LABELS} labels fall in the tenth of "
                f"the documents that is held out, and {FEWEST_TRAINING_LABELS} in the rest."
            )
        if earlier := len(versions) - len(shown):
            notes.append(f"Training lists {counted(earlier, 'earlier version')}.")
        if notes:
            st.caption(" ".join(notes))


def _row(version: VersionAccuracy, corpus: Corpus) -> dict[str, TextCell | str]:
    model, score = version.model, version.score
    accuracy, change = TextCell("Unscored", version.why_unscored), TextCell("")
    if score:
        accuracy = TextCell(
            f"{score.accuracy:.1%}", f"of {counted(score.mentions, 'mention')}", score.accuracy
        )
        points = round(100 * (score.accuracy - score.baseline_accuracy), 1)
        change = TextCell(
            f"{points:+.1f} points" if points else "No change",
            f"from {model_name(score.baseline)}: {score.baseline_accuracy:.1%}",
        )
    return {
        "Version": TextCell(model_name(model.id), "✓ active" * (model.id == corpus.active_model)),
        "Linked right": accuracy,
        "On the same labels": change,
    }
