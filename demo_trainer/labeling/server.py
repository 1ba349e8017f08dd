"""The page's server: its files, a route for each call of the session, and who may use them."""

import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel

from ..data.schemes import Span
from ..errors import DemoTrainerError
from .session import Conflict, Question, Session
from .views import View, answers_view, next_commands, question_view, search_view, status_view

PAGE = Path(__file__).with_name("page")

_HOSTS = ("127.0.0.1", "localhost")
# Not left to `mimetypes`, which on Windows may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Call(BaseModel):
    """The body of every request. Each route reads the fields that it needs."""

    viewer: str = ""
    review: bool = False
    key: str = ""
    spans: list[tuple[int, int, str]] = []
    types: list[str] | None = None
    version: str | None = None
    name: str = ""
    words: list[str] = []
    query: str = ""
    count: int = 50
    replace: bool = False


class _Json(JSONResponse):
    def render(self, content: object) -> bytes:
        return json.dumps(content).encode()  # In ASCII: a column may hold half a surrogate pair.


def build_app(session: Session, token: str, output_dir: Path, reading: Sequence[str] = ()) -> FastAPI:
    """The page is at `/TOKEN/`, and everything that it loads or calls is below that.

    Args:
        session: The loop.
        token: The secret part of the address.
        output_dir: Where the model is saved.
        reading: The flags with which `predict` reads the pool, for the commands that the page shows.
    """
    app = FastAPI(openapi_url=None, default_response_class=_Json)
    files = {path.name: path for path in PAGE.iterdir() if path.suffix in _MEDIA_TYPES}

    @app.middleware("http")
    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        refusal = _refusal(request, token)
        response = PlainTextResponse(refusal, 403) if refusal else await call_next(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(DemoTrainerError)
    def explain(_: Request, error: DemoTrainerError) -> Response:
        if isinstance(error, Conflict):
            return _Json({"error": str(error), "version": error.version}, 409)
        return _Json({"error": str(error)}, 400)

    @app.exception_handler(OSError)
    def explain_disk(_: Request, error: OSError) -> Response:
        return _Json({"error": f"That could not be written: {error}. Earlier answers are whole."}, 500)

    app.include_router(_calls(session, output_dir, reading), prefix=f"/{token}/api")

    @app.get(f"/{token}/")
    @app.get(f"/{token}/{{name}}")
    def file(name: str = "index.html") -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_MEDIA_TYPES[files[name].suffix])

    return app


def _refusal(request: Request, token: str) -> str | None:
    """Another site's page may reach this port, also under a name of its own that resolves to the loopback."""
    host = request.headers.get("host", "")
    if host.partition(":")[0] not in _HOSTS:
        return "This page answers only at 127.0.0.1 and localhost."
    origin = request.headers.get("origin")
    if origin is not None and urlsplit(origin)[:2] != ("http", host):
        return "This page does not answer other sites."
    offered = request.scope["path"].removeprefix("/").partition("/")[0]
    if not secrets.compare_digest(offered.encode(errors="replace"), token.encode()):
        return "Open the whole address that `demo-trainer label` has printed. It changes with every start."
    return None


def _calls(session: Session, output_dir: Path, reading: Sequence[str]) -> APIRouter:
    router = APIRouter()

    def shown(call: Call, question: Question | None) -> View:
        return {"question": question_view(question), "status": status_view(session, call.viewer, output_dir)}

    @router.post("/status")
    def status(call: Call) -> Response:
        session.refresh()
        return _Json({"status": status_view(session, call.viewer, output_dir)})

    @router.post("/next")
    def next_text(call: Call) -> Response:
        return _Json(shown(call, session.next(call.viewer, call.review)))

    @router.post("/open")
    def open_text(call: Call) -> Response:
        return _Json(shown(call, session.open(call.key, call.viewer)))

    @router.post("/answer")
    def answer(call: Call) -> Response:
        session.answer(call.key, [Span(*one) for one in call.spans], call.types, call.version, call.viewer)
        return next_text(call)

    @router.post("/skip")
    def skip(call: Call) -> Response:
        session.skip(call.key, call.viewer)
        return next_text(call)

    @router.post("/undo")
    def undo(call: Call) -> Response:
        return _Json(shown(call, session.undo(call.viewer)))

    @router.post("/add_type")
    def add_type(call: Call) -> Response:
        session.add_type(call.name, call.words)
        return status(call)

    @router.post("/remove_type")
    def remove_type(call: Call) -> Response:
        session.remove_type(call.name)
        return status(call)

    @router.post("/search")
    def search(call: Call) -> Response:
        return _Json(search_view(session, call.query, call.count))

    @router.post("/answers")
    def answers(call: Call) -> Response:
        return _Json(answers_view(session, call.query, call.name, call.count))

    @router.post("/save")
    def save(call: Call) -> Response:
        session.save(output_dir, call.replace)
        return _Json({"commands": next_commands(session, output_dir, reading)})

    return router
