"""Audit: labels that are probably wrong, each with a fix that can be undone."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from core.audit.findings import Finding, Problem
from core.dashboards.audit import by_problem, finding_listing
from core.dashboards.blocks import Tile
from core.dashboards.listings import place_cells
from core.dashboards.markup import tiles_html
from core.errors import CuralinkError
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.curation.actions import Action, ActionKind
from db.jobs import JobState
from pages.widgets.common.job_panel import await_job
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice, review_link
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import person
from pages.widgets.evaluation.analysis_filters import choose_subset, choose_type
from pages.widgets.evaluation.bulk_fixes import preview_fixes, preview_replacements
from pages.widgets.evaluation.dashboard import app_links, clicked, download_csv, pager
from pages.widgets.evaluation.report_button import report_button, report_outcome
from workflows.audit.audit import Audit, current_audit, has_links, is_fresh, select_findings
from workflows.audit.audit_fixes import Fix, Fixer
from workflows.audit.jobs import AuditJob
from workflows.curation.history import last_action, undo_action
from workflows.evaluation.awaited import last_audit_job
from workflows.evaluation.lookups import CorpusLookups
from workflows.evaluation.report_request import ReportRequest
from workflows.evaluation.subsets import Subset
from workflows.jobs.queue import start_job
from workflows.vocabularies.retired import retired_ids
from workflows.workspace.workspace import Workspace

_PAGE = 10
_ALL = "all"
_IN_BULK = (Problem.UNLABELED_COMPOSITE, Problem.MISPLACED, Problem.TWO_SPLITS)


def save(fixer: Fixer, fix: Fix) -> None:
    try:
        fixer.apply(person(), fix)
    except CuralinkError as problem:
        st.session_state["audit-refusal"] = str(problem)


def undo(workspace: Workspace, action: Action) -> None:
    try:
        undo_action(workspace, person(), action)
    except CuralinkError as problem:
        st.session_state["audit-refusal"] = str(problem)


def check_with_model(workspace: Workspace, corpus: Corpus) -> None:
    start_job(workspace, person(), AuditJob(corpora=[corpus.name]))


def offer_model_check(workspace: Workspace, corpus: Corpus, audit: Audit) -> None:
    job = last_audit_job(workspace, corpus)
    if job and job.is_open:
        await_job(workspace, job.id)
        return
    if job and job.state is JobState.FAILED:
        notice("error", f"{job.title}: {job.step}")
    if audit.opinions is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(
                "info",
                "These are the quick checks. A model's second opinion also finds labels that are "
                "wrong in every document. It takes about as long as training.",
            )
            start = partial(check_with_model, workspace, corpus)
            st.button("Check with a model", type="primary", on_click=start)


def choose_problem(
    findings: Sequence[Finding], audit: Audit
) -> tuple[Problem | None, Sequence[Finding]]:
    grouped = by_problem(findings)
    with st.container(key="unseen"):
        if key := clicked():
            st.query_params["problem"] = key
            st.query_params.pop("page", None)
    chosen = next((p for p in Problem if p == st.query_params.get("problem")), None)
    tiles = [Tile("All findings", f"{len(findings):,}", opens=_ALL)]
    for problem, group in grouped.items():
        mentions = sum(len(finding.mentions) for finding in group)
        count, note = f"{len(group):,}", counted(mentions, "mention") if mentions else ""
        if problem is Problem.CONTRADICTED and audit.opinions is None:
            count, note = "–", "not checked"
        tiles.append(Tile(problem.heading, count, note, problem if group else None))
    st.html(tiles_html(tiles, chosen or _ALL))
    return chosen, grouped[chosen] if chosen else findings


def show_finding(finding: Finding, fixer: Fixer, lookups: CorpusLookups) -> None:
    first, entry = next(iter(finding.mentions), 0), lookups.entries[finding.document]
    *_, context = place_cells(lookups, entry.id, first, *finding.spans[0], finding.text)
    words = "".join(f"<mark>{escape(t)}</mark>" if m else escape(t) for t, m in context.marked)
    times = f" · {len(finding.mentions):,} times" * (len(finding.mentions) > 1)
    # A retired id that has a successor is shown as that, so its fix would seem to change nothing.
    is_replaced = set(finding.other).isdisjoint(finding.link or ())
    shows_label = finding.mentions and not (finding.problem is Problem.UNKNOWN_ID and is_replaced)
    label = f"<b>Label:</b> {escape(fixer.name(finding.link))}. " if shows_label else ""
    fix, dismissal = fixer.fix(finding), fixer.dismissal(finding)
    kind = "A guess" if fix.is_guess else "Fix"
    in_review = partial(
        review_link, lookups.corpus.name, entry.name, first, relation=finding.relation
    )
    needs_a_look = fix.is_guess or bool(finding.relation)
    otherwise = f" Or {in_review('mend it in Review' if finding.relation else 'choose in Review')}."
    left, right = st.columns((6, 1), vertical_alignment="center")
    left.html(
        f'<div class="excerpt finding"><small><b>{finding.problem.heading}</b> · '
        f"{in_review()} · {entry.split}{times}</small>"
        f"<p>{words}</p><p>{label}{escape(finding.reason(fixer.name))}</p>"
        f"<p><b>{kind}:</b> {escape(fix.offer)}.{otherwise * needs_a_look}</p></div>"
    )
    with right.container(horizontal=True):
        key = f"{finding.identity}-{hash(fix.offer)}"
        st.button(
            "Use the guess" if fix.is_guess else "Remove" if finding.relation else "Fix",
            icon=None if fix.is_guess else ":material/build:",
            key=f"fix-{key}",
            on_click=partial(save, fixer, fix),
        )
        if dismissal:
            keep = partial(save, fixer, dismissal)
            st.button("Keep", key=f"keep-{key}", on_click=keep, help=dismissal.offer)


def show_findings(findings: Sequence[Finding], fixer: Fixer, lookups: CorpusLookups) -> None:
    asked = st.query_params.get("page", "")
    page = max(int(asked) - 1, 0) if asked.isdecimal() else 0
    page = min(page, (len(findings) - 1) // _PAGE)
    with st.container(key="findings"):
        for finding in findings[page * _PAGE : (page + 1) * _PAGE]:
            show_finding(finding, fixer, lookups)
    with st.container(horizontal=True, vertical_alignment="center"):
        pager(page, len(findings), _PAGE, lambda n: st.query_params.update(page=str(n + 1)))


def show_last_fix(workspace: Workspace, corpus: Corpus) -> None:
    kinds = ActionKind.FIX, ActionKind.MOVE
    if action := last_action(workspace, person(), corpus, *kinds, curator=person().name):
        st.text(f"Saved: {action.summary}.", width="stretch")
        undo_fix = partial(undo, workspace, action)
        st.button("Undo", f"undo-{action.id}", icon=":material/undo:", on_click=undo_fix)
    else:
        st.caption("Worst first. These are suspects: read each before you fix it.")


with screen("Audit") as workspace:
    corpus = header(workspace, "Audit", with_curator=True)
    lookups = CorpusLookups(workspace, corpus, app_links())
    with st.spinner("Checking the labels"):
        audit = current_audit(workspace, person(), corpus)
    is_linked = has_links(workspace, person(), corpus)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        present = [subset for subset in Subset if any(map(subset.has, audit.entries.values()))]
        subset = choose_subset(sorted(present, key=lambda subset: subset is not Subset.ALL))
        entity_type = choose_type(lookups)
        st.space("stretch")
        if audit.opinions and not is_fresh(workspace, corpus, audit.opinions):
            st.button(
                "Check again with a model",
                help="Labels have changed since. The model still goes by the old ones.",
                on_click=partial(check_with_model, workspace, corpus),
            )
        only = None if subset is Subset.ALL else subset
        report_button(workspace, corpus, ReportRequest(subset=only, type=entity_type))
    with st.container():
        if is_linked:
            offer_model_check(workspace, corpus, audit)
        report_outcome(workspace, corpus)
    problem, findings = choose_problem(select_findings(audit, subset, entity_type), audit)
    fixer = Fixer(workspace, corpus, audit)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_last_fix(workspace, corpus)
        if findings and problem is Problem.UNKNOWN_ID and st.button("Replace in bulk…"):
            ids = {concept for finding in findings for concept in finding.other}
            preview_replacements(fixer, retired_ids(workspace, corpus, audit, ids))
        if findings and problem in _IN_BULK and st.button("Fix in bulk…"):
            preview_fixes(fixer, findings, lookups)
        if findings:
            download_csv(
                "audit", lambda: finding_listing(findings, lookups).table(0, len(findings))
            )
    with st.container():
        if refusal := st.session_state.pop("audit-refusal", None):
            notice("error", refusal)
    if findings:
        show_findings(findings, fixer, lookups)
    elif is_linked:
        notice("success", "Nothing is suspect here.")
    else:
        notice("info", "This corpus has no links to audit yet. Decide some in Review.")
        link_to("Review", "Go to Review", corpus.name)
