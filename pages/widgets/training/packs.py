"""The dialogs that export a model version as a pack, and import one."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.formats.archives import safe_file_name
from core.formats.packs import SUFFIX
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.download import download_button, save_file
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.plain import local_time, notice, showing_errors
from pages.widgets.common.uploads import clear_form, form_key
from pages.widgets.common.visitor import may, person
from workflows.corpora.corpora import list_corpora
from workflows.jobs.queue import start_job
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name, version_of
from workflows.packs.export import plan_pack
from workflows.packs.jobs import ExportPackJob, ImportPackJob, last_export, read_exported_pack
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_AWAITED = "awaited-pack"


def export_button(
    workspace: Workspace,
    versions: Sequence[ModelVersion],
    active: int | None,
    corpus: Corpus | None,
) -> None:
    """Offer a corpus's linkers, or for None the synonymy models. The active one comes first."""
    offered: list[ModelVersion | None] = [v for v in versions if kind_of(v).is_trained]
    offered += [None] if corpus else []
    offered.sort(key=lambda version: version_of(version) != active)
    if st.button("Export a model pack…", icon=":material/download:", type="tertiary"):
        _export_dialog(workspace, offered, active, corpus)


def import_button(workspace: Workspace, corpus: Corpus | None) -> None:
    label, icon = "Import a model pack…", ":material/upload:"
    if may(Permission.IMPORT) and st.button(label, icon=icon, type="tertiary"):
        _import_dialog(workspace, corpus)


@st.dialog("Export a model pack")
@showing_errors()
def _export_dialog(
    workspace: Workspace,
    offered: list[ModelVersion | None],
    active: int | None,
    corpus: Corpus | None,
) -> None:
    def label(number: int) -> str:
        version = versions[number]
        description = version.card.description if version else "the vocabularies alone"
        return f"{model_name(number)} · {description}" + " (active)" * (number == (active or 0))

    st.write("One file that links in Python, on the command line, or in another lab's Curalink.")
    versions = {version_of(version) or 0: version for version in offered}
    number = st.selectbox("Version", list(versions), format_func=label)
    plan = plan_pack(workspace, person(), versions[number], corpus)
    notice("warning", plan.notice)
    if st.button("Export the pack", type="primary", width="stretch"):
        corpora = [corpus.name] if corpus else []
        job = ExportPackJob(version=number or None, corpora=corpora, by=person().name)
        st.session_state[_AWAITED] = start_job(workspace, person(), job)
        st.rerun()


def export_outcome(workspace: Workspace, corpus: Corpus | None) -> None:
    """Show the visitor's last pack. The tab that asked for it saves it, once."""
    name = corpus.name if corpus else None
    job_status(workspace, ExportPackJob, corpus=name, where=lambda export: export.is_open)
    job = last_export(workspace, person(), [name] if name else [])
    if job is None or job.is_open:
        return
    is_awaited = st.session_state.get(_AWAITED) == job.id
    if job.result:
        file_name = safe_file_name(job.result["name"])
        content = partial(read_exported_pack, workspace, person(), job)
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("success", f"{job.step} It is as of {local_time(job.created_at)}.")
            download_button("Save it again", content, file_name, key="save-pack")
        if is_awaited:
            del st.session_state[_AWAITED]
            save_file(content(), file_name)
    elif is_awaited:
        notice("error", f"{job.title}: {job.step}")


@st.dialog("Import a model pack")
@showing_errors()
def _import_dialog(workspace: Workspace, corpus: Corpus | None) -> None:
    importer = person()
    st.write(
        "It becomes a model version that you can link with and train further. Its vocabularies are "
        "added, unless you have them already."
    )
    file = st.file_uploader("A pack", type=SUFFIX, key=form_key("pack"))
    names = [other.name for other in list_corpora(workspace)]
    shown, active_in = [corpus.name] if corpus else [], ""
    if names:
        choices = ["", *names]
        usual = corpus.name if corpus and not corpus.active_model else ""
        active_in = st.selectbox(
            "Make it active in",
            choices,
            choices.index(usual) if usual in choices else 0,
            format_func=lambda name: name or "No corpus for now",
        )
    if st.button("Import the pack", type="primary", disabled=not file, width="stretch") and file:
        shown += [active_in] if active_in and active_in not in shown else []
        job = ImportPackJob(corpora=shown, active_in=active_in or None)
        start_job(workspace, importer, job, [(file.name, file)])
        clear_form("pack")
