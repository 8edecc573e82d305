"""What every request passes before its body is read: the host, the token and the size."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api import limits
from api.errors import STATUS, ApiError, Cause, explained, unavailable
from core.errors import CuralinkError
from core.formats.limits import size_text
from workflows.teams.tokens import authenticate
from workflows.workspace.workspace import Workspace

_HEADERS = {
    Cause.UNKNOWN_TOKEN: {"WWW-Authenticate": "Bearer"},
    Cause.UNAVAILABLE: {"Retry-After": "2"},
}
_PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Gate:
    """It also answers for every error that a route lets through."""

    def __init__(
        self, app: ASGIApp, open_workspace: Callable[[], Workspace], hosts: Sequence[str]
    ) -> None:
        self._app, self._open_workspace = app, open_workspace
        self._hosts = [host.strip().lower().rstrip(".") for host in hosts] or ["*"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_privately(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                message = {**message, "headers": [*message["headers"], *_PRIVATE]}
            await send(message)

        try:
            request = Request(scope)
            self._check_host(request.headers.get("host", ""))
            await run_in_threadpool(self._admit, request)
            await self._app(scope, _limited(request, receive), send_privately)
        except ClientDisconnect:
            pass
        except Exception as problem:
            if has_begun:
                raise
            await error_response(explained(problem))(scope, receive, send_privately)

    def _check_host(self, header: str) -> None:
        """Refuse a page elsewhere that has pointed its own name at this machine."""
        name = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]
        if not any(fnmatchcase(name.lower().rstrip("."), host) for host in self._hosts):
            raise ApiError(
                Cause.FORBIDDEN,
                "This server doesn't answer to that host name; use its own address.",
            )

    def _admit(self, request: Request) -> None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise ApiError(
                Cause.UNKNOWN_TOKEN,
                "Send the header `Authorization: Bearer TOKEN`; make a token on the Team screen, "
                "or with `curalink token create NAME`.",
            )
        try:
            request.state.workspace = self._open_workspace()
        except CuralinkError as problem:
            raise unavailable(problem) from problem
        request.state.caller = authenticate(request.state.workspace, secret.strip())


def error_response(error: ApiError) -> Response:
    headers = _HEADERS.get(error.cause, {}) | error.headers
    return Response(error.body(), STATUS[error.cause], headers, "application/json")


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuse a body that is declared too large at once, and another as soon as it gets so."""
    is_file = request.method == "POST" and request.scope["path"].endswith("/import")
    most, received = limits.FILE_BYTES if is_file else limits.JSON_BYTES, 0
    too_large = f"The body has more than {size_text(most)}, which is the limit; send it in parts."
    if int(request.headers.get("content-length", 0)) > most:
        raise ApiError(Cause.TOO_LARGE, too_large)

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            # FastAPI would take any other exception for a body that it can't parse.
            raise HTTPException(STATUS[Cause.TOO_LARGE], too_large)
        return message

    return counting
