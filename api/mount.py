"""Puts the API into the app's server. This module imports next to nothing."""

from collections.abc import Callable
from urllib.parse import unquote

import anyio
from starlette.types import ASGIApp, Receive, Scope, Send


class ApiMount:
    """Hands the requests under `prefix` to the API, which it creates for the first one.

    As a middleware it comes before Streamlit's own, which refuse some names in plain text.
    """

    def __init__(self, app: ASGIApp, prefix: str, create_api: Callable[[], ASGIApp]) -> None:
        self._app, self._prefix, self._create_api = app, prefix, create_api
        self._api: ASGIApp | None = None
        self._creating = anyio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not f"{scope['path']}/".startswith(f"{self._prefix}/"):
            await self._app(scope, receive, send)
            return
        async with self._creating:
            self._api = self._api or await anyio.to_thread.run_sync(self._create_api)
        routed = {"path": _keeping_slashes(scope["raw_path"]), "root_path": self._prefix}
        await self._api({**scope, **routed}, receive, send)


def _keeping_slashes(raw_path: bytes) -> str:
    """Decode a path but for `%2F` and `%25`, since a document's id may be a DOI."""
    segments = map(unquote, raw_path.split(b"/"))
    return "/".join(segment.replace("%", "%25").replace("/", "%2F") for segment in segments)
