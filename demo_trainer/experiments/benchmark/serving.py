"""The server under load, and how soon `predict` answers."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from statistics import median
from typing import Any

import psutil

from ...analysis.models import load_any
from ...serving.server import MAX_BODY_BYTES
from .growth import measure_command
from .timing import seconds

_COMMAND = (sys.executable, "-m", "demo_trainer")
_CLIENTS = 16
_SHORT_TEXT = "Ana Berg lives in Oslo."


@contextmanager
def running_server(model: str, *flags: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """The process and its port, on the loopback address."""
    with subprocess.Popen(
        [*_COMMAND, "serve", model, "--port=0", *flags], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout is not None
            yield server, int(server.stdout.readline().rpartition(":")[2])
        finally:
            server.terminate()


def _client(port: int, texts: Sequence[str]) -> int:
    """Send one text at a time, and count the errors."""
    errors = 0
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for text in texts:
            connection.request("POST", "/", _body(text))
            answer = connection.getresponse()
            errors += not isinstance(json.loads(answer.read()), list) or answer.status != 200
    return errors


def _body(inputs: str | Sequence[str]) -> bytes:
    return json.dumps({"inputs": inputs}).encode()


def measure_throughput(
    model: str, texts: Sequence[str], requests: int, rounds: int, backend: str = "torch"
) -> dict[str, Any]:
    """Each round of requests is followed by one call of the model on the same texts."""
    direct = load_any(model, backend)
    part = list(islice(cycle(texts), requests // rounds))
    shares = [part[at::_CLIENTS] for at in range(_CLIENTS)]
    figures = []
    with (
        running_server(model, f"--backend={backend}") as (server, port),
        ThreadPoolExecutor(_CLIENTS) as clients,
    ):
        _client(port, part[:1])  # The first call of a model is slower.
        list(direct.stream(part[:1]))
        for _ in range(rounds):
            start = time.perf_counter()
            errors = sum(clients.map(partial(_client, port), shares))
            served_seconds = time.perf_counter() - start
            direct_seconds = seconds(lambda: list(direct.stream(part)))
            figures.append(
                {
                    "errors": errors,
                    "served_per_second": round(len(part) / served_seconds, 1),
                    "direct_per_second": round(len(part) / direct_seconds, 1),
                    "share": round(direct_seconds / served_seconds, 3),
                    "megabytes": round(psutil.Process(server.pid).memory_info().rss / 1e6),
                }
            )
    return {
        "requests": rounds * len(part),
        "clients": _CLIENTS,
        "median_share": median(one["share"] for one in figures),
        "rounds": figures,
    }


def measure_waits(
    model: str, texts: Sequence[str], duration: float, backend: str = "torch"
) -> dict[str, Any]:
    """A short text's seconds on an idle server, and in the first `duration` seconds of a largest request.

    That request is a list of the texts, and then all of them as one text. Its client leaves unanswered.
    Last, the server gets SIGTERM while such a request runs.
    """
    largest = _largest_list(texts)
    bodies = {"beside_many_texts": _body(largest), "beside_one_text": _body(" ".join(largest))}
    with running_server(model, f"--backend={backend}") as (server, port):
        _client(port, [_SHORT_TEXT])
        figures: dict[str, Any] = {"idle": _waits(port, duration / 10)}
        for name, body in bodies.items():
            with _unanswered(port, body):
                figures[name] = _waits(port, duration)
        time.sleep(duration / 10)  # For the last batch.
        figures["after_they_left"] = _waits(port, duration / 10)
        with _unanswered(port, bodies["beside_one_text"]):
            _client(port, [_SHORT_TEXT])
            server.terminate()
            figures["seconds_to_stop"] = round(seconds(server.wait), 1)
    return figures


def _largest_list(texts: Sequence[str]) -> list[str]:
    """As many of the texts, over and over, as a body may hold."""
    chosen, free = [], MAX_BODY_BYTES - len(_body([]))
    for text in cycle(texts):
        free -= len(json.dumps(text)) + len(", ")
        if free < 0:
            break
        chosen.append(text)
    return chosen


@contextmanager
def _unanswered(port: int, body: bytes) -> Iterator[None]:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/", body)
        yield


def _waits(port: int, duration: float) -> dict[str, float]:
    """Ask again as soon as an answer has come. That is the worst moment: a batch has just begun."""
    waits, errors = [], 0
    end = time.perf_counter() + duration
    while (start := time.perf_counter()) < end:
        errors += _client(port, [_SHORT_TEXT])
        waits.append(round(time.perf_counter() - start, 3))
    return {"requests": len(waits), "errors": errors, "median": median(waits), "longest": max(waits)}


def measure_start(model: str, repeats: int = 3) -> dict[str, dict[str, float]]:
    """The quickest of several runs of `predict` on one sentence. The model must have been exported."""
    ways = {"torch": (), "onnx": ("--backend=onnx",), "onnx_int8": ("--backend=onnx", "--dtype=int8")}
    runs = {
        name: [measure_command([*_COMMAND, "predict", model, *flags, "Ada left."]) for _ in range(repeats)]
        for name, flags in ways.items()
    }
    return {name: min(own, key=lambda one: one["seconds"]) for name, own in runs.items()}
