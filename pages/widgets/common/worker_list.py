"""The workers, and where the next training will run."""

import streamlit as st

from core.text.plurals import counted
from db.schema import now
from db.workers import Duty, Worker
from pages.widgets.common.plain import local_time, showing_errors
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import person
from workflows.jobs.devices import MOST_DEVICES, devices_per_training, set_devices_per_training
from workflows.jobs.scheduling import eligible_workers, worker_states
from workflows.training.jobs import TrainLinkerJob
from workflows.workspace.workspace import Workspace

_DUTIES = {
    Duty.ALL: "Any job",
    Duty.TRAINING: "Only training",
    Duty.LEFTOVERS: "Any job that no other worker runs",
}


@st.fragment(run_every=3)
def worker_list(workspace: Workspace) -> None:
    with showing_errors():
        workers = worker_states(workspace, person())
        st.header("Where jobs run (workers)", anchor=False)
        trainers = eligible_workers(filter(workers.get, workers), TrainLinkerJob.kind)
        if hosts := dict.fromkeys(w.host for w in trainers if w.duty is not Duty.LEFTOVERS):
            st.text(f"Training goes to {' or '.join(hosts)}.")
        else:
            first = "move the workspace to PostgreSQL, and " * (not workspace.database.is_server)
            st.caption(
                "Jobs run on this server, which starts a worker when it needs one. "
                f"To train on another machine, {first}run `curalink worker` there."
            )
        if workers:
            text_table("Workers", [_row(worker, alive) for worker, alive in workers.items()])
        _choose_devices(workspace)


def _choose_devices(workspace: Workspace) -> None:
    stored = devices_per_training(workspace)
    # The key follows the stored value, so that a tab never writes an older choice back.
    chosen = st.selectbox(
        "Devices for each neural training",
        range(1, MOST_DEVICES + 1),
        stored - 1,
        key=f"devices-{stored}",
        width=260,
        help="UBERT, the classifier, its grid and the bi-encoder share their batches among this "
        "many GPUs of one Linux worker, or among all if it has fewer. Without a GPU, a device is "
        "a process on the CPU, which is seldom faster. It applies to trainings that start later.",
    )
    if chosen != stored:
        set_devices_per_training(workspace, person(), chosen)
        st.toast(f"Each neural training now gets up to {counted(chosen, 'device')}.")
        st.rerun()


def _row(worker: Worker, alive: bool) -> dict[str, str]:
    seconds = max(int((now() - worker.seen_at).total_seconds()), 0)
    return {
        "Machine": worker.host,
        "Device": worker.device,
        "Runs": _DUTIES[worker.duty],
        "State": (" · ".join(worker.doing) or "Idle") if alive else "Gone",
        "Last seen": f"{seconds} s ago" if seconds < 60 else local_time(worker.seen_at),
    }
