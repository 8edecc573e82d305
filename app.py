"""Curalink's entry point: `streamlit run app.py`. It serves the screens, and the HTTP API.

The server listens before the screens or the API are imported. It then warms up in the background.
"""

import gc
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from api.mount import ApiMount
from core.openmp import make_openmp_safe
from pages.widgets.common.warm_up import start_warming_up, wait_for_imports


def show_screen() -> None:
    wait_for_imports()
    from pages.widgets.common.navigation import navigate
    from pages.widgets.common.page_scripts import run_page_scripts

    page = navigate()
    run_page_scripts()
    page.run()


def create_api() -> ASGIApp:
    wait_for_imports()
    from api.application import create_application
    from pages.widgets.common.visitor import open_workspace

    return create_application(open_workspace, st.get_option("server.allowedHosts"))


@asynccontextmanager
async def starting(_: st.App) -> AsyncIterator[None]:
    port = st.get_option("server.port")
    _send_without_delay(port)
    start_warming_up()
    # Streamlit opens a browser only for a plain script.
    if not st.get_option("server.headless"):
        _open_browser(st.get_option("server.address"), port)
    yield


def _send_without_delay(port: int) -> None:
    """Turn Nagle's algorithm off, which holds the second piece of each answer back for 40 ms.

    Connections take this from the listening socket, which Streamlit doesn't hand out.
    """
    for found in gc.get_objects():
        is_open = type(found) is socket.socket and found.fileno() >= 0
        if is_open and found.getsockname()[1:2] == (port,):
            found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def _open_browser(address: str | None, port: int) -> None:
    host = address if address and address not in ("0.0.0.0", "::") else "localhost"
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    threading.Thread(target=webbrowser.open, args=[url + _BASE], daemon=True).start()


make_openmp_safe()
_BASE = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
app = st.App(
    show_screen,
    middleware=[Middleware(ApiMount, f"{_BASE}/api/v1", create_api)],
    lifespan=starting,
)
