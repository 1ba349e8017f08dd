"""`demo-trainer label`."""

import argparse
import gc
import logging
import secrets
import socket
import sys
import webbrowser
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from ..errors import DemoTrainerError

if TYPE_CHECKING:
    from ..labeling.answers import Kind, Types
    from ..labeling.session import Session

logger = logging.getLogger(__name__)

_HOST = "127.0.0.1"
_GRACE_SECONDS = 5
_SWITCH_SECONDS = 0.001


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    args = _parse(argv, prog)
    for name in ("fastapi", "uvicorn"):
        if find_spec(name) is None:
            raise DemoTrainerError(f"The page needs {name}. Run: pip install 'demo-trainer[serve]'")
    with _listen(args.port) as listener:
        session = _session(args)

        from ..experiments.process import hide_loading_bars, quiet_libraries, tune_process

        tune_process()
        hide_loading_bars()
        if session.store.answers:
            logger.info("Learning from the %d answers in %s.", len(session.store.answers), args.output_file)
        with quiet_libraries(), session.in_background():
            _serve(session, listener, args)


def _parse(argv: Sequence[str] | None, prog: str | None) -> argparse.Namespace:
    description = "Label texts in your browser, with a model that learns from every answer."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    add, either = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("file", type=Path, metavar="FILE", help="The texts: a file or a folder, as `predict` reads them.")
    either("--types", nargs="+", metavar="TYPE", help="The entities to mark, such as: person city order_id.")
    either("--classes", nargs="+", metavar="CLASS", help="Label whole texts with these instead.")
    add("--multi_label", action="store_true", help="A text has any number of the classes, not exactly one.")
    add("--label_words", metavar="FILE", help="YAML or JSON, with words for types whose names say little.")
    output_help = "The answers; by default labels.jsonl. If it has some, the work goes on from there."
    add("--output_file", type=Path, default=Path("labels.jsonl"), help=output_help)
    add("--output_dir", type=Path, help="Where the page saves the model; by default beside the answers.")
    add("--port", type=int, default=0, help="By default a free one.")
    add("--no_browser", action="store_true", help="Only print the address.")

    add = parser.add_argument_group("reading the texts, where that is not automatic").add_argument
    add("--text_columns", nargs=1, metavar="NAME", help="The column of texts, if not `text`.")
    add("--input_format", choices=("lines", "document", "jsonl", "table"), help="As for `predict`.")
    add("--encoding", help="Such as cp1252; by default it is detected.")
    add = parser.add_argument_group("the model").add_argument
    add("--model_name_or_path", metavar="NAME", help="The encoder; by default the texts' language picks it.")
    add("--warm_start", default="auto", metavar="NAME", help="For --types: a folder or Hub id of your own.")

    args = parser.parse_args(argv)
    if args.multi_label and not args.classes:
        parser.error("--multi_label goes with --classes")
    args.output_dir = args.output_dir or args.output_file.with_name(f"{args.output_file.stem}-model")
    return args


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise DemoTrainerError(f"Cannot listen on port {port} ({error}). Choose another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _session(args: argparse.Namespace) -> "Session":
    """Whatever can be refused without a model is refused before its libraries are loaded."""
    from ..labeling.pool import read_pool
    from ..labeling.store import Store
    from ..terminal import show_messages

    show_messages()
    _check_outputs(args)
    types = _types(args.types or args.classes, args.label_words)
    kind: Kind = "spans" if args.types else "classes" if args.multi_label else "class"
    pool = read_pool(args.file, args.text_columns, args.input_format, args.encoding, whole=kind != "spans")
    store = Store(args.output_file, kind)
    logger.info("There are %d texts. Loading the model.", len(pool))

    from ..checkpoints.ownership import check_no_foreign_files
    from ..labeling.session import Session

    check_no_foreign_files(args.output_dir)
    texts = [item.text for item in pool.values()]
    if kind == "spans":
        from ..labeling.entities import EntityTask

        return Session(pool, store, EntityTask(texts, args.model_name_or_path, args.warm_start), types)
    from ..labeling.classes import ClassTask

    return Session(pool, store, ClassTask(texts, args.model_name_or_path, args.multi_label), types)


def _check_outputs(args: argparse.Namespace) -> None:
    for path in (args.output_file, args.output_dir):
        if path.resolve().is_relative_to(args.file.resolve()):
            raise DemoTrainerError(
                f"{path} would be part of the input. Write to a place outside {args.file}."
            )
    if args.output_dir.exists() and not args.output_dir.is_dir():
        raise DemoTrainerError(f"{args.output_dir} is not a folder. Choose another --output_dir.")


def _types(names: Sequence[str], label_words: str | None) -> "Types":
    """A type without label words has its own name."""
    from ..data.label_words import read_label_words

    listed = [part.strip() for name in names for part in name.split(",") if part.strip()]
    words = read_label_words(label_words, [], optional=listed) if label_words else {}
    if label_words and not words:
        raise DemoTrainerError(f"--label_words has words for none of {listed}. Spell the names alike.")
    return {name: words.get(name, [name]) for name in listed}


def _serve(session: "Session", listener: socket.socket, args: argparse.Namespace) -> None:
    import uvicorn

    from ..labeling.server import build_app

    reading = ["--file", str(args.file)]
    if args.text_columns:
        reading += ["--text_columns", *args.text_columns]
    for name in ("input_format", "encoding"):
        reading += [f"--{name}", getattr(args, name)] if getattr(args, name) else []
    token = secrets.token_urlsafe(24)
    app = build_app(session, token, args.output_dir, reading)

    gc.freeze()  # A collection that looks through the libraries' objects would hold up an answer.
    sys.setswitchinterval(_SWITCH_SECONDS)  # Likewise the model's thread, while it runs Python.
    address = f"http://{_HOST}:{listener.getsockname()[1]}/{token}/"
    print(f"Label at {address}", flush=True)
    logger.info(
        "Each answer is written to %s at once. Ctrl-C stops, and the same command resumes.", args.output_file
    )
    if not args.no_browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()  # It may wait for the browser.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS
    )
    uvicorn.Server(config).run([listener])
