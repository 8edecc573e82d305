"""Puts the FastAPI application together."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.routing import Match

from api.child_process import ChildProcess
from api.errors import STATUS, ApiError, Cause, Error
from api.gate import Gate, error_response
from api.routes import (
    annotating,
    conventions,
    corpora,
    decisions,
    files,
    jobs,
    progress,
    releases,
    search,
    texts,
)
from workflows.api.idempotency import AlreadyDoneError
from workflows.workspace.workspace import Workspace

_ROUTERS = {
    "texts": texts.router,
    "corpora": corpora.router,
    "decisions": decisions.router,
    "annotating": annotating.router,
    "conventions": conventions.router,
    "search": search.router,
    "files": files.router,
    "jobs": jobs.router,
    "releases": releases.router,
    "progress": progress.router,
}
_PROBLEMS_NAMED = 5


def create_application(open_workspace: Callable[[], Workspace], hosts: Sequence[str]) -> FastAPI:
    application = FastAPI(
        title="Curalink",
        version="1",
        description="Offsets count code points. Each request acts as its token's person.",
        # These two pages load their scripts from the web.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        # It only declares the token in the schema. The gate checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(_known_parameters)],
        responses={status: _documented(status) for status in STATUS.values()},
        generate_unique_id_function=lambda route: route.name,
    )
    application.add_middleware(Gate, open_workspace, hosts)
    application.exception_handler(AlreadyDoneError)(_answer_again)
    application.exception_handler(HTTPException)(_unroutable)
    application.exception_handler(RequestValidationError)(_invalid)
    # A long export mustn't hold up the models.
    application.state.models, application.state.exports = ChildProcess(), ChildProcess()
    for tag, router in _ROUTERS.items():
        application.include_router(router, tags=[tag])
    return application


async def _known_parameters(request: Request) -> None:
    """Refuse a misspelt query parameter, since the request would do something else without it."""
    known = _query_names(request.scope["route"].dependant)
    for name in request.query_params.keys() - known:
        advice = f"choose from {', '.join(sorted(known))}" if known else "it takes none"
        raise ApiError(Cause.INVALID, f"This route has no parameter {name[:80]!r}; {advice}.")


def _query_names(dependant: Dependant) -> set[str]:
    own = {parameter.alias for parameter in dependant.query_params}
    return own.union(*map(_query_names, dependant.dependencies))


def _documented(status: int) -> dict[str, Any]:
    causes = (cause for cause in Cause if STATUS[cause] == status)
    return {"model": Error, "description": " or ".join(causes)}


async def _answer_again(request: Request, done: AlreadyDoneError) -> Response:
    status = request.scope["route"].status_code or 200
    return JSONResponse(done.answer, status, {"Idempotent-Replayed": "true"})


async def _unroutable(request: Request, problem: HTTPException) -> Response:
    advice = "/api/v1/openapi.json lists the routes."
    cause, message = {
        404: (Cause.NOT_FOUND, f"There is no such route; {advice}"),
        405: (Cause.WRONG_METHOD, f"This route doesn't take {request.method}; {advice}"),
        413: (Cause.TOO_LARGE, problem.detail),
    }.get(problem.status_code, (Cause.INVALID, "The body can't be read as JSON in UTF-8."))
    headers = {"Allow": _methods(request)} if cause is Cause.WRONG_METHOD else {}
    return error_response(ApiError(cause, message, headers=headers))


def _methods(request: Request) -> str:
    """List the methods of all the routes with this path. FastAPI names the first one's alone."""
    routes = (route for router in _ROUTERS.values() for route in router.routes)
    methods = {
        method
        for route in routes
        if isinstance(route, APIRoute) and route.matches(request.scope)[0] is not Match.NONE
        for method in route.methods or ()
    }
    return ", ".join(sorted(methods)) or "GET"


async def _invalid(_: Request, problem: RequestValidationError) -> Response:
    if isinstance(problem.body, bytes):
        advice = "Send the body as JSON, with the header `Content-Type: application/json`."
        return error_response(ApiError(Cause.NOT_JSON, advice))
    errors = problem.errors()
    too_long = [error for error in errors if error["type"].endswith("too_long")]
    named = [_described(error) for error in (too_long or errors)[:_PROBLEMS_NAMED]]
    cause = Cause.TOO_LARGE if too_long else Cause.INVALID
    return error_response(ApiError(cause, f"{'; '.join(named)}."))


def _described(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body isn't JSON at character {error['loc'][-1]}: {error['ctx']['error']}"
    place = ".".join(str(step)[:80] for step in error["loc"])
    return f"{place}: {error['msg'][:300]}"
