"""The HTTP server: Hugging Face's inference JSON, and the routes of a Label Studio ML backend."""

import json
import logging
import secrets
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import FastAPI, HTTPException, Request, Response

from ..errors import DataError, DemoTrainerError
from ..modeling.predictor import checked_threshold
from .batching import Batcher, Busy
from .label_studio import Project

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**21


class Service:
    """Answers parsed requests. It keeps nothing of them."""

    def __init__(self, model: Any, threshold: float | None, version: str) -> None:
        self.model, self._threshold, self._version = model, checked_threshold(threshold), version
        self._tags = model.task == "tagging"
        self._batcher = Batcher(model if self._tags else model.predict_probabilities)

    async def infer(self, body: Mapping[str, Any]) -> Any:
        inputs, parameters = body.get("inputs"), body.get("parameters") or {}
        if not isinstance(parameters, Mapping):
            raise DataError("`parameters` must be an object.")
        is_one, top_k = not isinstance(inputs, list), parameters.get("top_k", 0)
        found = await self._predict(
            [self._texts(one) for one in (inputs if isinstance(inputs, list) else [inputs])], parameters
        )
        if is_one:
            return found[0]
        is_flat = not (self._tags or self.model.multi_label) and top_k == 0  # As the stock pipeline.
        return [one[0] for one in found] if is_flat else found

    async def set_up(self, body: Mapping[str, Any]) -> dict[str, str]:
        project = Project.from_config(body.get("schema"), self.model)
        if missing := [name for name in self.model.types if name not in project.labels]:
            logger.warning("The project lacks the labels %s, so their predictions are left out.", missing)
        return {"model_version": self._version}

    async def pre_annotate(self, body: Mapping[str, Any]) -> dict[str, Any]:
        project, tasks = Project.from_config(body.get("label_config"), self.model), body.get("tasks")
        if not isinstance(tasks, list):
            raise DataError("`tasks` must be a list.")
        found = await self._predict([project.texts_of(task) for task in tasks], {})
        results = [project.prediction(one, self._tags, self._version) for one in found]
        return {"results": results, "model_version": self._version}

    def _texts(self, given: Any) -> Any:
        if len(self.model.input_fields) == 1:
            if isinstance(given, str):
                return given
            raise DataError('Send {"inputs": "a text"}, or a list of texts.')
        for names in (("text", "text_pair"), ("text_a", "text_b")) if isinstance(given, Mapping) else ():
            if all(isinstance(given.get(name), str) for name in names):
                return tuple(given[name] for name in names)
        raise DataError('Send {"inputs": {"text": "...", "text_pair": "..."}}, or a list of such pairs.')

    async def _predict(self, texts: Sequence[Any], parameters: Mapping[str, Any]) -> list[list[Any]]:
        threshold, top_k = parameters.get("threshold", self._threshold), parameters.get("top_k", 0)
        if (
            not isinstance(threshold, int | float | None)
            or not isinstance(top_k, int | None)
            or (top_k or 0) < 0
        ):
            raise DataError("`threshold` must be a number, and `top_k` a whole number or null.")
        checked_threshold(threshold)
        found = await self._batcher(texts)
        if self._tags:
            return [[one for one in entities if one["score"] >= (threshold or 0)] for entities in found]
        return [self._labels(scores, threshold, top_k) for scores in found]

    def _labels(self, scores: np.ndarray, threshold: float | None, top_k: int | None) -> list[Any]:
        if top_k == 0:
            found = self.model.decide(scores, threshold)
            return found if self.model.multi_label else [found]
        order = np.argsort(-scores, kind="stable")[:top_k]
        return [
            {"label": self.model.labels[at], "score": float(scores[at])}
            for at in order
            if scores[at] >= (threshold or 0)
        ]


def build_app(
    model: Any,
    token: str | None = None,
    threshold: float | None = None,
    max_body_bytes: int = MAX_BODY_BYTES,
    version: str = "demo-trainer",
) -> FastAPI:
    """An ASGI application for a `Tagger` or a `Classifier`. With a `token`, every POST needs it."""
    service, app = Service(model, threshold, version), FastAPI(openapi_url=None)

    async def ignore(body: Mapping[str, Any]) -> dict[str, str]:
        return {"status": "ignored"}  # Label Studio reports each annotation, for backends that train.

    def route(path: str, answer: Any) -> None:
        async def respond(request: Request) -> Response:
            try:
                _check_token(request, token)
                return _json(await answer(await _read_body(request, max_body_bytes)))
            except HTTPException as error:
                return _json({"error": error.detail}, error.status_code, error.headers)
            except DemoTrainerError as error:
                return _json({"error": str(error)}, 400)
            except Busy:
                return _json(
                    {"error": "Too many requests are waiting. Try again."}, 503, {"Retry-After": "1"}
                )
            except Exception as error:  # Its message could quote the request.
                logger.error("A request to %s failed with %s.", path, type(error).__name__)
                return _json({"error": "The server could not answer this request."}, 500)

        app.add_api_route(path, respond, methods=["POST"])

    async def health() -> dict[str, str]:
        return {"status": "UP", "task": model.task}

    app.add_api_route("/health", health)
    routes = {
        "/": service.infer,
        "/setup": service.set_up,
        "/predict": service.pre_annotate,
        "/webhook": ignore,
    }
    for path, answer in routes.items():
        route(path, answer)
    return app


def _json(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")


def _check_token(request: Request, token: str | None) -> None:
    """As a bearer token, or as the password of basic authentication, which is all that Label Studio sends."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    offered = given.encode("latin-1") if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            offered = b64decode(given).partition(b":")[2]
    if token and not secrets.compare_digest(offered, token.encode()):
        raise HTTPException(401, "The token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


async def _read_body(request: Request, limit: int) -> dict[str, Any]:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise HTTPException(413, f"The body has more than {limit:,} bytes. Send fewer texts at once.")
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(body), dict):
            return parsed
    raise DataError('The body must be a JSON object, such as {"inputs": "a text"}.')
