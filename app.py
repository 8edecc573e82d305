"""Curalink's entry point: `streamlit run app.py`. It serves the screens, and the HTTP API.

The server listens before the screens or the API are imported, which each is at its first use.
"""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from api.mount import ApiMount
from core.openmp import make_openmp_safe


def show_screen() -> None:
    from pages.widgets.common.navigation import navigate
    from pages.widgets.common.page_scripts import run_page_scripts

    page = navigate()
    run_page_scripts()
    page.run()


def create_api() -> ASGIApp:
    from api.application import create_application
    from pages.widgets.common.visitor import open_workspace

    return create_application(open_workspace, st.get_option("server.allowedHosts"))


@asynccontextmanager
async def opening_a_browser(_: st.App) -> AsyncIterator[None]:
    """Streamlit opens one only for a plain script."""
    if not st.get_option("server.headless"):
        address = st.get_option("server.address")
        host = "localhost" if address in (None, "0.0.0.0", "::") else address
        host = f"[{host}]" if ":" in host else host
        url = f"http://{host}:{st.get_option('server.port')}{_BASE}"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


make_openmp_safe()
_BASE = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
app = st.App(
    show_screen,
    middleware=[Middleware(ApiMount, f"{_BASE}/api/v1", create_api)],
    lifespan=opening_a_browser,
)
