"""Background jobs: progress, log and cancel while they run, and the outcome afterwards."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta

import streamlit as st

from db.jobs import Job, JobState
from db.schema import now
from pages.widgets.common.plain import Tone, local_time, notice, showing_errors, warnings
from pages.widgets.common.visitor import may, person
from workflows.jobs.kind import JobRequest, Workload
from workflows.jobs.outcomes import is_outcome_current
from workflows.jobs.queue import cancel_job, ensure_analysis, recent_jobs, start_job
from workflows.jobs.registry import is_analysis, kind_named
from workflows.jobs.unasked import keep_prepared
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_OUTCOME_LIFETIME = timedelta(hours=1)
_SCREENS_OF_PREPARATION = ("Add", "Vocabularies", "Synonyms")
_TONES: dict[JobState, Tone] = {
    JobState.SUCCEEDED: "success",
    JobState.FAILED: "error",
    JobState.CANCELLED: "warning",
}


def job_panel(
    workspace: Workspace,
    screen: str,
    corpus: str | None = None,
    *,
    vocabulary: str | None = None,
    is_announced: Callable[[Job], bool] = lambda _: True,
    only_if_waiting: bool = False,
    without: Iterable[type[JobRequest]] = (),
) -> list[Job]:
    """Show every open job, and the last outcome that the screen announces. Return the open ones.

    `only_if_waiting` shows the open jobs only while one of them is the screen's own. `without`
    names the kinds that the screen shows at their buttons, with `job_status`.
    """
    recent, elsewhere = recent_jobs(workspace), {request.kind for request in without}
    jobs = [job for job in recent if job.kind not in elsewhere or not _is_about(job, corpus)]
    relevant = [
        job
        for job in jobs
        if screen in kind_named(job.kind).screens
        and _is_about(job, corpus)
        and vocabulary in (None, job.vocabulary)
    ]
    with st.container():
        running = _open_jobs(jobs)
        if running and (not only_if_waiting or any(job.is_open for job in relevant)):
            _show_progress(workspace, [job.id for job in running], "panel")
        for job in filter(is_announced, _outcomes(workspace, relevant)):
            _show_outcome(job)
        if screen in _SCREENS_OF_PREPARATION:
            for name, job in keep_prepared(workspace, person()).items():
                if vocabulary in (None, name):
                    stopped_preparation(workspace, job)
    return _open_jobs(recent)


def job_status(
    workspace: Workspace,
    *kinds: type[JobRequest],
    corpus: str | None = None,
    where: Callable[[Job], bool] = lambda _: True,
    announces_success: bool = True,
) -> list[Job]:
    """Show the progress and the last outcome of a button's own jobs. Return the open ones."""
    names = [request.kind for request in kinds]
    recent = recent_jobs(workspace)
    jobs = [job for job in recent if job.kind in names and _is_about(job, corpus) and where(job)]
    running = [job for job in jobs if job.is_open]
    outcomes = _outcomes(workspace, jobs)
    shown = [job for job in outcomes if announces_success or job.state is JobState.FAILED]
    # It always takes a place, so that what follows keeps its state, but no room while it is empty.
    with st.container() if running or shown else st.empty():
        if running:
            _show_progress(workspace, [job.id for job in running], f"{names[0]}-{corpus}")
        for job in shown:
            _show_outcome(job)
    return running


def _is_about(job: Job, corpus: str | None) -> bool:
    return corpus is None or corpus in job.corpora


def _outcomes(workspace: Workspace, jobs: Sequence[Job]) -> list[Job]:
    """Pick the last outcome. Jobs that were queued together end in turn, and none is skipped."""
    since = max([now() - _OUTCOME_LIFETIME, *(job.created_at for job in jobs)])
    ended = (job for job in jobs if job.finished_at and job.finished_at >= since)
    return [job for job in ended if is_outcome_current(workspace, job)]


def stopped_preparation(workspace: Workspace, job: Job) -> None:
    """Offer to start a vocabulary's preparation again, if it failed or was cancelled."""
    if job.state not in (JobState.FAILED, JobState.CANCELLED):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        cause = f" {job.step}" * (job.state is JobState.FAILED)
        notice(
            "warning",
            f"{job.title}: {job.state}, so its links and suggestions may be weaker.{cause}",
        )
        if st.button("Prepare again", key=f"prepare-{job.id}"):
            start_job(workspace, person(), kind_named(job.kind).from_arguments(job.arguments))
            st.rerun()


def job_history(workspace: Workspace) -> None:
    ended = {job.id: job for job in recent_jobs(workspace) if not job.is_open}
    if ended:
        with st.expander("Earlier jobs and their logs"):
            chosen = st.selectbox("Job", list(ended), format_func=lambda n: _label(ended[n]))
            st.code(ended[chosen].log, language=None, wrap_lines=True)


def _label(job: Job) -> str:
    return f"{local_time(job.created_at)} · {job.title} · {job.state}"


@st.fragment(run_every=1)
def _show_progress(workspace: Workspace, shown: list[int], place: str) -> None:
    with showing_errors():
        may_manage = may(Permission.TRAIN)
        every = [job for job in recent_jobs(workspace) if job.is_open]
        running = [job for job in every if job.id in shown]
        if len(running) < len(shown):
            st.rerun()
        for job in reversed(running):
            with st.container(border=True, key=f"job-{job.id}-{place}"):
                with st.container(horizontal=True, vertical_alignment="center"):
                    step = _step(job, every)
                    is_endless = kind_named(job.kind).is_endless(job)
                    share = "" if is_endless else f" · {job.progress:.0%}"
                    st.text(f"{job.title} · {step}{share}", width="stretch")
                    if may_manage and st.button(
                        "Cancel", key=f"cancel-{job.id}-{place}", disabled=job.cancel_requested
                    ):
                        cancel_job(workspace, person(), job.id)
                if not is_endless:
                    st.progress(min(job.progress, 1.0))
                warnings(job.warnings)
                if may_manage and job.state is JobState.RUNNING:
                    st.expander("Log").code(job.log or "Starting", language=None, wrap_lines=True)


def _step(job: Job, open_jobs: Sequence[Job]) -> str:
    """Say what the job is doing, or which other job it waits for. The list is newest first."""
    if job.cancel_requested:
        return "Cancelling"
    in_turn = (Workload.DATA, Workload.TRAINING)
    queue = [other for other in open_jobs if kind_named(other.kind).workload in in_turn]
    is_waiting = job.state is JobState.QUEUED and job in queue[:-1]
    return f"Waiting for “{queue[-1].title}”" if is_waiting else job.step


def _show_outcome(job: Job) -> None:
    text = job.step if job.state is JobState.SUCCEEDED else f"{job.title}: {job.state}."
    notice(_TONES[job.state], f"{text} {job.step}" if job.state is JobState.FAILED else text)
    warnings(job.warnings)


def _open_jobs(jobs: list[Job]) -> list[Job]:
    """Pick the open jobs, without analyses: the screens that wait for those show them."""
    return [job for job in jobs if job.is_open and not is_analysis(job)]


@st.fragment(run_every=1)
def await_job(workspace: Workspace, job_id: int, meanwhile: str = "") -> None:
    """Show one job's progress, and run the page again when it ends."""
    with showing_errors():
        job = next((job for job in recent_jobs(workspace) if job.id == job_id), None)
        if job is None or not job.is_open:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", key=f"awaited-{job.id}"):
            st.progress(min(job.progress, 1.0), width=140)
            st.text(f"{job.title} · {job.step}. {meanwhile}", width="stretch")
            if st.button("Cancel", key=f"cancel-{job.id}", type="tertiary"):
                cancel_job(workspace, person(), job.id)


def await_analysis(workspace: Workspace, request: JobRequest, meanwhile: str = "") -> None:
    """Start the job if it is due, and show its progress or its failure."""
    job = ensure_analysis(workspace, person(), request)
    if job.is_open:
        await_job(workspace, job.id, meanwhile)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state is JobState.SUCCEEDED:
            notice("info", "Part of the analysis is missing.")
        else:
            _show_outcome(job)
        if st.button("Analyse again"):
            ensure_analysis(workspace, person(), request, again=True)
            st.rerun()
