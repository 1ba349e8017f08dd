"""The HTTP server: its routes, its token and its limits."""

import asyncio
import json
import logging
import secrets
from base64 import b64decode
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial

from fastapi import FastAPI, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from ..classification.classifier import Classifier
from ..errors import DataError, DemoTrainerError
from ..tagging.tagger import Tagger
from .batching import Busy
from .service import Body, Service

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**21

_LARGEST_BODIES_HELD = 8
_UNCOUNTED_BYTES = 2**14  # Of each body, so that large requests cannot shut small ones out.

Route = Callable[[Body], Coroutine[None, None, str]]


def build_app(
    model: Tagger | Classifier,
    token: str | None = None,
    threshold: float | None = None,
    max_body_bytes: int = MAX_BODY_BYTES,
    version: str = "demo-trainer",
) -> FastAPI:
    """An ASGI application that answers Hugging Face's inference requests, and is a Label Studio ML backend.

    Args:
        model: The tagger or classifier that answers.
        token: If given, every POST needs it, as a bearer token or as the password of basic authentication.
        threshold: Leave out entities and labels that score below it, unless a request has its own.
        max_body_bytes: The largest request. All requests that wait or run may hold eight times as much.
        version: The model's name in Label Studio, which asks for new predictions when it changes.

    Example:
        >>> app = build_app(Tagger.from_pretrained(checkpoint), token="s3cret")
    """
    service = Service(model, threshold, version)
    bodies = _Bodies(max_body_bytes)

    async def respond(route: Route, request: Request) -> Response:
        try:
            _check_token(request, token)
            async with bodies.read(request) as body:
                answer = await _while_connected(request, route(body))
            return Response(answer, media_type="application/json")
        except HTTPException as error:
            return _refusal(error.status_code, error.detail, error.headers)
        except DemoTrainerError as error:
            return _refusal(400, str(error))
        except Busy:
            return _refusal(503, "Too much work is waiting. Try again.", {"Retry-After": "1"})
        except asyncio.CancelledError:
            return _refusal(503, "The server is stopping. Try again.", {"Retry-After": "1"})
        except ClientDisconnect:
            return Response(status_code=499)  # Nobody reads it.
        except Exception as error:  # Its message could quote the request.
            logger.error("A request to %s failed with %s.", request.url.path, type(error).__name__)
            return _refusal(500, "The server could not answer this request.")

    async def health() -> dict[str, str]:
        return {"status": "UP", "task": model.task}

    routes = {
        "/": service.infer,
        "/setup": service.set_up,
        "/predict": service.pre_annotate,
        "/webhook": service.ignore,
    }
    app = FastAPI(openapi_url=None)
    for path, route in routes.items():
        app.add_route(path, partial(respond, route), methods=["POST"])
    app.add_api_route("/health", health)
    return app


class _Bodies:
    """Reads requests, and bounds the bytes of each and of all that have not been answered yet."""

    def __init__(self, max_body_bytes: int) -> None:
        self._limit = max_body_bytes
        self._free = _LARGEST_BODIES_HELD * max_body_bytes

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[Body]:
        body, held = bytearray(), 0
        try:
            async for part in request.stream():
                body += part
                if len(body) > self._limit:
                    advice = "Send fewer texts at once."
                    raise HTTPException(413, f"The body has more than {self._limit:,} bytes. {advice}")
                wanted = max(0, len(body) - _UNCOUNTED_BYTES) - held
                if wanted > self._free:
                    raise Busy
                self._free -= wanted
                held += wanted
            yield _parse(body)
        finally:
            self._free += held


def _parse(body: bytearray) -> Body:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(body), dict):
            return parsed
    raise DataError('The body must be a JSON object, such as {"inputs": "a text"}.')


async def _while_connected(request: Request, answering: Coroutine[None, None, str]) -> str:
    """The answer, unless the client leaves first. Then its work is cancelled."""
    answer = asyncio.create_task(answering)
    leaving = asyncio.ensure_future(request.receive())  # Nothing else follows a body.
    try:
        await asyncio.wait([answer, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        return answer.result()
    finally:
        answer.cancel()
        leaving.cancel()


def _refusal(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps({"error": reason}), status, headers, "application/json")


def _check_token(request: Request, token: str | None) -> None:
    """As a bearer token, or as the password of basic authentication, which is all that Label Studio sends."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    offered = given.encode("latin-1") if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            _, _, offered = b64decode(given).partition(b":")
    if token and not secrets.compare_digest(offered, token.encode()):
        raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})
