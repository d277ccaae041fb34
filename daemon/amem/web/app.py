"""The application: the routes under /v1 and the review page, behind the guard."""

import traceback
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from loguru import logger
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from amem import __version__
from amem.errors import explain
from amem.web.context import Context
from amem.web.guard import Guard
from amem.web.replies import REFUSALS, JsonReply, refusal, status_of
from amem.web.routes import access, events, notes, research, skills, tasks

_STATIC = Path(__file__).with_name("static")
# Listed here because some systems' tables give .js the type text/plain.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
        _describe_tuples(description["components"]["schemas"])
        return description


def _describe_tuples(part: Any) -> None:
    """Make the schema match `plain_data`: a named tuple is an object, and any other tuple is an array."""
    if isinstance(part, dict) and (fields := part.pop("prefixItems", None)):
        if all("title" in field for field in fields):
            named = {field["title"].lower().replace(" ", "_"): field for field in fields}
            part.clear()
            part.update(type="object", properties=named, required=list(named))
        else:
            part["items"] = fields[0]
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            _describe_tuples(inner)


def build_app(context: Context) -> ASGIApp:
    app = _Api(
        title="amem",
        version=__version__,
        summary="Skills, source lists and cited answers from an Obsidian vault.",
        openapi_url="/v1/openapi.json",
        # Swagger UI and ReDoc are off because they load scripts from the internet.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        default_response_class=JsonReply,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _refuse_input, HTTPException: _refuse_route},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.context = context
    app.add_middleware(_ExplainFailures)
    for module in (notes, skills, tasks, research, events, access):
        app.include_router(module.router, prefix="/v1", responses=REFUSALS)
    app.include_router(_page_router(), include_in_schema=False)
    return Guard(app, context)


def _page_router() -> APIRouter:
    router = APIRouter()
    for file in sorted(_STATIC.iterdir()):
        if file.suffix in _MEDIA_TYPES:
            router.get("/" if file.name == "index.html" else f"/static/{file.name}")(_asset(file))
    return router


def _asset(file: Path) -> Callable[[], Coroutine[None, None, Response]]:
    content = file.read_bytes()

    async def asset() -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix])

    return asset


async def _refuse_input(_: Request, error: RequestValidationError) -> JsonReply:
    faults = [f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" for fault in error.errors()[:5]]
    return refusal(422, f"{'; '.join(faults)}.", "/v1/openapi.json describes each call; a body is JSON.")


async def _refuse_route(_: Request, error: HTTPException) -> JsonReply:
    advice = "/v1/openapi.json describes each call."
    return refusal(error.status_code, f"{error.detail}.", advice, dict(error.headers or {}))


class _ExplainFailures:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_and_note(message: Any) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except Exception as error:
            if known := explain(error):
                reply = refusal(status_of(known), known.cause, known.advice)
            else:
                # An exception's message may quote a note, so only its kind and place are logged.
                frames = "".join(traceback.format_tb(error.__traceback__))
                logger.error("{} in {!r}\n{}", type(error).__name__, scope["path"], frames)
                reply = refusal(500, f"amem met a bug ({type(error).__name__}).", "The daemon's log shows where.")
            if not started:
                await reply(scope, receive, send)
