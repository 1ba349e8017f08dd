"""`demo-trainer serve`."""

import argparse
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..errors import DemoTrainerError
from . import options

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "DEMO_TRAINER_TOKEN"

_GRACE_SECONDS = 5
_SWITCH_SECONDS = 0.0002


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = f"Answer HTTP requests, also as a Label Studio ML backend. ${TOKEN_VARIABLE} sets a token."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    options.add_model_options(parser)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="By default only this machine can connect.")
    add("--port", type=int, default=8000, help="By default 8000.")
    add("--threshold", type=float, help="Leave out entities and labels that score below it.")
    add(
        "--max_body_bytes",
        type=options.positive,
        default=2**21,
        help="The largest request; by default 2 MiB.",
    )
    args = parser.parse_args(argv)
    try:
        import uvicorn

        from ..serving.server import build_app
    except ImportError as error:
        raise DemoTrainerError(
            f"The server needs {error.name}. Run: pip install 'demo-trainer[serve]'"
        ) from error
    from ..analysis.models import model_version

    # Ctrl-C then ends the process as SIGTERM does, without waiting for its threads.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # OpenMP keeps a team for each living thread that has used it, and two teams slow each other down.
    with ThreadPoolExecutor(1) as passing_thread:
        model: Any = passing_thread.submit(options.load_model, args).result()
    token = os.environ.get(TOKEN_VARIABLE)
    app = build_app(model, token, args.threshold, args.max_body_bytes, model_version(model))
    listener = _listen(args.host, args.port)
    if not token and args.host not in ("127.0.0.1", "::1", "localhost"):
        logger.warning("Anyone who can reach this address can use the model. Set %s.", TOKEN_VARIABLE)

    gc.freeze()  # A collection that looks through the libraries' objects would hold up every request.
    # While a large request is decoded in Python, the model's thread waits this long after each operation.
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS
    )
    print(f"Serving {args.model} at http://{args.host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(config).run([listener])
    os._exit(0)  # Only a container's first process outlives the signal. It must not wait for threads either.


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        advice = "Choose another --port or --host."
        raise DemoTrainerError(f"Cannot listen on {host}, port {port} ({error}). {advice}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
