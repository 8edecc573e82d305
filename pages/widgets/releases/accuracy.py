"""A release's sample: drawing it, judging it, and what it says."""

from functools import cache
from html import escape
from pathlib import Path

import streamlit as st

from core.releases.sampling import SampleVerdict
from core.releases.sheet_text import NOT_COVERED
from core.text.contexts import context
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.releases.releases import CorpusRelease
from pages.widgets.common.js_modules import joined_modules
from pages.widgets.common.plain import marked, notice, review_link, showing_errors
from pages.widgets.common.visitor import person, signs_in
from workflows.corpora.corpora import document_text
from workflows.releases import sample as sampling
from workflows.releases.checking import CheckRequest, check_reply
from workflows.releases.sample import LARGEST_SAMPLE, USUAL_SIZE, Sample
from workflows.releases.sheet import data_sheet
from workflows.workspace.workspace import Workspace

_FOLDER = Path(__file__).with_name("web")
_MOST_LISTED = 200
_COLUMNS = '<col style="width: 11rem"><col><col style="width: 8.5rem">'


def accuracy_view(workspace: Workspace, corpus: Corpus, release: CorpusRelease) -> None:
    sample = sampling.open_sample(workspace, person(), corpus, release)
    if not sample.population:
        notice("info", "This release has no linked mention to check.")
    elif sample.items:
        _checking(workspace, corpus, release)
    else:
        notice(
            "info",
            f"Judge a random sample of its {counted(sample.population, 'linked mention')}, to "
            f"learn what share is right. At 95% right, {USUAL_SIZE} verdicts give that to about "
            f"3 points either way. {NOT_COVERED}",
        )
        _draw_form(workspace, corpus, release, sample)


def _draw_form(
    workspace: Workspace, corpus: Corpus, release: CorpusRelease, sample: Sample
) -> None:
    had, most = len(sample.items), min(sample.population, LARGEST_SAMPLE)
    if had >= most:
        return
    with st.form(f"draw-{release.id}-{had}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        usual = min(had + USUAL_SIZE, most)
        size = row.number_input("Mentions in all", had + 1, most, usual, step=50, width=200)
        label = "Extend the sample" if had else "Draw the sample"
        if row.form_submit_button(label, type="secondary" if had else "primary"):
            with showing_errors():
                sampling.draw_sample(workspace, person(), corpus, release, size)
                st.rerun()


@st.fragment
@showing_errors()
def _checking(workspace: Workspace, corpus: Corpus, release: CorpusRelease) -> None:
    # With this key, the page's style doesn't dim it during a save.
    key = f"workbench-check-{release.id}"
    request = CheckRequest.model_validate((st.session_state.get(key) or {}).get("message") or {})
    data = check_reply(workspace, person(), corpus, release, request).model_dump(mode="json")
    # Unsaved verdicts must not pass to whoever signs in next in the same tab.
    data["owner"] = person().name if signs_in() else ""
    script = joined_modules(_FOLDER, "exchange", "card", "checker")
    mount = st.components.v2.component("checker", js=script, css=_style())
    mount(key=key, data=data, on_message_change=lambda: None)
    sample = sampling.open_sample(workspace, person(), corpus, release)
    is_complete = sample.accuracy.is_complete
    # It is folded away while the sample is judged, since it could sway a verdict.
    with st.container() if is_complete else st.expander("The estimate so far"):
        if (estimate := sample.accuracy.estimate) and is_complete:
            st.header(f"{estimate.value:.1%} right", anchor=False)
        st.text(data_sheet(workspace, person(), release).accuracy_text)
        if waiting := sample.accuracy.waiting:
            st.text(
                f"{counted(waiting, 'later verdict')} will count once the gap before is filled."
            )
        _doubted_mentions(workspace, corpus, release, sample)
        if is_complete:
            _draw_form(workspace, corpus, release, sample)


def _doubted_mentions(
    workspace: Workspace, corpus: Corpus, release: CorpusRelease, sample: Sample
) -> None:
    items = [
        item
        for item in sample.items
        if (made := sample.verdicts.get(item.position)) and made.verdict is not SampleVerdict.RIGHT
    ]
    if not items:
        return
    sampled = sampling.sampled_mentions(workspace, release, items[:_MOST_LISTED])
    changed, rows = sampling.changed_since(workspace, release, sampled), []
    for one in sampled:
        made, mention = sample.verdicts[one.item.position], one.item.mention
        words = context(document_text(workspace, one.entry.id), one.mention)
        link = review_link(corpus.name, one.entry.name, mention, "Open in Review")
        cells = (
            f"{one.item.position + 1}. <b>{escape(made.verdict.words.capitalize())}</b><br>"
            f"<small>{escape(made.curator)}</small>",
            f"{marked(words, one.mention.fragments)}<br>"
            f"<small>{escape(one.mention.type)}: {escape(one.link)}</small>",
            link + "<br><small>✓ Changed since</small>" * (mention in changed),
        )
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    st.markdown("**To mend**")
    st.caption(
        "Mending them changes the corpus, and neither this release nor its estimate."
        + f" These are the first {_MOST_LISTED}." * (len(items) > _MOST_LISTED)
    )
    st.html(f'<table class="excerpt">{_COLUMNS}{"".join(rows)}</table>')


@cache
def _style() -> str:
    return (_FOLDER / "checker.css").read_text(encoding="utf-8")
