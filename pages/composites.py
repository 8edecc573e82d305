"""Composites: the queue, an editor for their parts, and relabelling in bulk."""

import streamlit as st

from core.curation.decisions import Verdict
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice, report_skipped, showing_errors
from pages.widgets.common.screen import (
    choose_corpus,
    curator_field,
    explain_missing_corpus,
    screen,
    title_bar,
)
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import person
from pages.widgets.training.nen_form import describe_change
from pages.widgets.workbench import above_workbench, workbench
from workflows.corpora.corpora import corpus_vocabularies
from workflows.curation.composites import relabel_composites, unlabeled_composites
from workflows.curation.views.messages import Mode
from workflows.training.train_nen import relabelling_in_bulk
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.workspace.workspace import Workspace

_ROWS_IN_VIEW = 6
_BECOMES = {
    Verdict.ONE_ENTITY: "One entity, several ids",
    Verdict.ROLE_ONLY: "Composite, parts still open",
}


@st.dialog("Relabel in bulk", width="large")
@showing_errors()
def preview_bulk(workspace: Workspace, corpus: Corpus) -> None:
    if st.session_state.get("relabel"):
        with showing_errors():
            previewed = st.session_state["previewed"]
            relabelled = relabel_composites(workspace, person(), corpus, previewed)
            report_skipped(len(previewed) - relabelled)
            st.rerun()
    queue = unlabeled_composites(workspace, person(), corpus)
    if not queue:
        notice("success", "No unlabeled composites are left.")
        return
    ids = {concept for composite in queue for concept in composite.mention.label.link or ()}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    st.write(
        "Each keeps its concepts and gets the composite role. A single word counts as one entity; "
        "longer mentions move to **No parts**, where you can still split them. One undo "
        "reverts it all."
    )
    rows = [
        {
            "Document": composite.document.name,
            "Split": composite.document.split.value,
            "Mention": composite.mention.curated.text,
            "Becomes": _BECOMES[composite.bulk_verdict],
            "Concepts": describe_link(composite.mention.label.link, concepts),
        }
        for composite in queue
    ]
    with st.container(height=380 if len(rows) > _ROWS_IN_VIEW else "content"):
        text_table("Unlabeled composites", rows)
    changes = relabelling_in_bulk(workspace, person(), corpus).items()
    effect = "; ".join(f"{head}: {describe_change(change)}" for head, change in changes)
    st.caption(
        "What this does to the NEN classifier's training examples, outside the test split. "
        f"{effect.capitalize()}."
    )
    st.session_state["previewed"] = {composite.mention.id for composite in queue}
    st.button(f"Relabel {counted(len(queue), 'composite')}", type="primary", key="relabel")


with screen("Composites") as workspace:
    with title_bar("Composites"):
        relabels = st.button("Relabel the unlabeled in bulk…", icon=":material/done_all:")
        curator_field()
        corpus = choose_corpus(workspace)
    if corpus is None:
        explain_missing_corpus(workspace)
    with above_workbench():
        if relabels:
            preview_bulk(workspace, corpus)
    workbench(workspace, corpus, Mode.COMPOSITES)
