"""The server under load, and how soon `predict` answers."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from typing import Any

import psutil

from ...analysis.models import load_any
from .growth import measure_command

_COMMAND = (sys.executable, "-m", "demo_trainer")
_CLIENTS = 16
_ROUNDS = 10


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
            connection.request("POST", "/", json.dumps({"inputs": text}).encode())
            answer = connection.getresponse()
            errors += answer.status != 200 or not isinstance(json.loads(answer.read()), list)
    return errors


def measure_server(model: str, texts: Sequence[str], requests: int, backend: str = "torch") -> dict[str, Any]:
    """Rounds of requests take turns with one call of the model on some of the same texts."""
    direct: Any = load_any(model, backend)
    part, rounds = list(islice(cycle(texts), requests // _ROUNDS)), []
    with (
        running_server(model, f"--backend={backend}") as (server, port),
        ThreadPoolExecutor(_CLIENTS) as clients,
    ):
        for number in range(_ROUNDS):
            start = time.perf_counter()
            errors = sum(
                clients.map(_client, [port] * _CLIENTS, (part[at::_CLIENTS] for at in range(_CLIENTS)))
            )
            served = {"errors": errors, "served_per_second": len(part) / (time.perf_counter() - start)}
            served["megabytes"] = psutil.Process(server.pid).memory_info().rss / 1e6
            if number % 3 == 0:
                start = time.perf_counter()
                direct(part)
                served["direct_per_second"] = len(part) / (time.perf_counter() - start)
            rounds.append({name: round(value, 1) for name, value in served.items()})
    return {"requests": _ROUNDS * len(part), "clients": _CLIENTS, "backend": backend, "rounds": rounds}


def measure_start(model: str, repeats: int = 3) -> dict[str, dict[str, float]]:
    """The quickest of several runs of `predict` on one sentence. The model must have been exported."""
    ways = {"torch": (), "onnx": ("--backend=onnx",), "onnx_int8": ("--backend=onnx", "--dtype=int8")}
    runs = {
        name: [measure_command([*_COMMAND, "predict", model, *flags, "Ada left."]) for _ in range(repeats)]
        for name, flags in ways.items()
    }
    return {name: min(own, key=lambda one: one["seconds"]) for name, own in runs.items()}
