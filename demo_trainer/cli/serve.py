"""`demo-trainer serve`."""

import argparse
import logging
import os
import socket
from collections.abc import Sequence

from ..errors import DemoTrainerError
from . import options

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "DEMO_TRAINER_TOKEN"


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

    model, token = options.load_model(args), os.environ.get(TOKEN_VARIABLE)
    app = build_app(model, token, args.threshold, args.max_body_bytes, model_version(model))
    try:
        family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
        listener = socket.create_server((args.host, args.port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        advice = "Choose another --port or --host."
        raise DemoTrainerError(
            f"Cannot listen on {args.host}, port {args.port} ({error}). {advice}"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not token and args.host not in ("127.0.0.1", "::1", "localhost"):
        logger.warning("Anyone who can reach this address can use the model. Set %s.", TOKEN_VARIABLE)
    print(f"Serving {args.model} at http://{args.host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
