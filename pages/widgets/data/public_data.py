"""The form that downloads public data, after showing its terms."""

from dataclasses import replace
from datetime import date
from html import escape

import streamlit as st

from core.corpus.documents import Split
from core.downloads.article_ids import PMC, parse_ids
from core.downloads.cache import Cache
from core.downloads.catalogue import SOURCES, PublicSource, SourceKind, mesh_years
from core.text.plurals import counted
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.uploads import clear_form, form_key
from pages.widgets.common.visitor import person
from pages.widgets.data.after_import import await_corpus
from workflows.corpora.corpora import find_corpus
from workflows.downloads.download_articles import uploaded_ids
from workflows.downloads.download_orders import MOST_HITS, USUAL_HITS, Order, PubTatorAnnotations
from workflows.downloads.jobs import DownloadJob
from workflows.downloads.past_orders import ids_not_returned, unfinished_order
from workflows.jobs.queue import start_job
from workflows.vocabularies.vocabularies import find_vocabulary
from workflows.workspace.workspace import Workspace

_FORM = "public-data"
_SPLITS: list[Split] = list(Split)
_ANNOTATIONS = {
    PubTatorAnnotations.NONE: "Leave them out",
    PubTatorAnnotations.PREDICTIONS: "Review them as predictions",
    PubTatorAnnotations.LABELS: "Take them as labels, which are trained on",
}


def public_data_form(workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.header("Download public data", anchor=False, width="content")
        chosen = st.selectbox(
            "Public source",
            list(SOURCES),
            index=None,
            format_func=_label,
            placeholder="Choose a corpus, a vocabulary or articles",
            label_visibility="collapsed",
            key=f"{form_key(_FORM)}-source",
            width=380,
        )
        if missing := ids_not_returned(workspace, person()):
            download_button(
                f"Save the {counted(len(missing), 'id')} that the last download didn't return",
                "".join(f"{article}\n" for article in missing).encode,
                "not-returned.txt",
                icon=":material/save:",
                kind="tertiary",
            )
    if chosen:
        left, right = st.columns(2, gap="large")
        with left:
            _show_terms(SOURCES[chosen])
        with right, showing_errors():
            _order_form(workspace, SOURCES[chosen])


def _label(key: str) -> str:
    source = SOURCES[key]
    return source.title if source.kind is SourceKind.ARTICLES else f"{source.title} · {source.kind}"


def _show_terms(source: PublicSource) -> None:
    terms = source.terms
    link = f'<a href="{escape(terms.page)}" target="_blank" rel="noreferrer">Full terms</a>'
    st.html(
        f'<div class="excerpt"><p>{escape(source.about)}</p>'
        f"<p><b>Terms.</b> {escape(terms.summary)} {link}</p>"
        + "".join(f"<p><b>Cite.</b> {escape(citation)}</p>" for citation in terms.citations)
        + "</div>"
    )


def _order_form(workspace: Workspace, source: PublicSource) -> None:
    is_vocabulary = source.kind is SourceKind.VOCABULARY
    order = unfinished_order(workspace, person(), source.key) or Order(source.key, source.key)
    if source.kind is SourceKind.ARTICLES:
        order = _article_fields(order)
    with st.container(horizontal=True):
        label = "Into the vocabulary" if is_vocabulary else "Into the corpus"
        order = replace(order, name=st.text_input(label, order.name).strip())
        if source.is_mesh:
            years = mesh_years()
            index = years.index(order.year or date.today().year)
            order = replace(order, year=st.selectbox("Year", years, index, width=120))
        if source.kind is SourceKind.ARTICLES:
            split = st.selectbox("Split", _SPLITS, _SPLITS.index(order.split), width=120)
            order = replace(order, split=split)
    order = replace(order, refresh=_refresh_checkbox(workspace, order))
    if is_vocabulary and find_vocabulary(workspace, order.name):
        notice("info", f"It becomes the new release of {order.name}. Decisions stay.")
    if not is_vocabulary and find_corpus(workspace, order.name):
        notice("info", f"Its documents are added to {order.name}. Those that are there stay.")
    if st.button("Accept the terms and download", type="primary"):
        job = start_job(workspace, person(), DownloadJob(order=order.checked()))
        if not is_vocabulary:
            await_corpus(job, order.name)
        clear_form(_FORM)


def _article_fields(order: Order) -> Order:
    example = "Such as 22429397, PMC3446384"
    typed = st.text_area("PMIDs and PMCIDs", " ".join(order.ids), placeholder=example, height=68)
    file = st.file_uploader(
        "Or a file: a list of ids, or a table with a PMID column", max_upload_size=50
    )
    ids: list[str] = []
    with showing_errors():
        given = parse_ids(typed) + (uploaded_ids(file.name, file.getvalue()) if file else [])
        ids = list(dict.fromkeys(given))
    if ids:
        pmcids = sum(article.startswith(PMC) for article in ids)
        st.caption(f"{counted(len(ids) - pmcids, 'PMID')} and {counted(pmcids, 'PMCID')}")
    with st.container(horizontal=True):
        search = st.text_input(
            "Or a PubMed search", order.search, placeholder="Such as gout AND 2020[dp]"
        )
        most = st.number_input("At most", 1, MOST_HITS, order.most_hits, width=120)
    order = replace(order, search=search, most_hits=most if search.strip() else USUAL_HITS)
    annotations = st.selectbox(
        "PubTator3's annotations, which a machine made",
        list(_ANNOTATIONS),
        list(_ANNOTATIONS).index(order.annotations),
        format_func=_ANNOTATIONS.__getitem__,
    )
    full_text = st.checkbox("Full texts for the PMIDs too, where they are open", order.full_text)
    return replace(order, ids=tuple(ids), annotations=annotations, full_text=full_text)


def _refresh_checkbox(workspace: Workspace, order: Order) -> bool:
    cache = Cache(workspace.downloads)
    if days := [day for file in order.files if (day := cache.downloaded_on(file))]:
        return st.checkbox(f"Download again, instead of using the copy of {min(days)}")
    if any(cache.article(article, full_text=order.full_text).exists() for article in order.ids):
        return st.checkbox("Download again the articles that were downloaded before")
    return False
