import json
import socket
from contextlib import ExitStack
from threading import Thread

import pytest
import uvicorn

from demo_trainer.data.schemes import Span
from demo_trainer.labeling.classes import ClassTask
from demo_trainer.labeling.entities import EntityTask
from demo_trainer.labeling.pool import Item, pool_of
from demo_trainer.labeling.server import build_app
from demo_trainer.labeling.session import Session
from demo_trainer.labeling.store import Store

NAMES = {"person": ("Ana", "Raj", "Kim", "Eva"), "city": ("Oslo", "Lima", "Bern")}
TEXTS = [f"{person} flew to {city} today." for person in NAMES["person"] for city in NAMES["city"]]
TOKEN = "s3cret"


def gold(text, types=NAMES):
    found = [
        (text.find(name), name, type_) for type_ in types for name in NAMES.get(type_, ()) if name in text
    ]
    return sorted(Span(start, start + len(name), type_) for start, name, type_ in found)


def answer_next(session, count=1, viewer=""):
    """Answer rightly, and return the questions."""
    asked = []
    for _ in range(count):
        asked.append(question := session.next(viewer))
        session.answer(question.item.key, gold(question.item.text, question.types), viewer=viewer)
    return asked


def stored(session):
    return [json.loads(line) for line in session.store.path.read_bytes().splitlines()]


@pytest.fixture(scope="session")
def model_flags(made_warm):
    return ["--model_name_or_path", str(made_warm / "base"), "--warm_start", str(made_warm / "packaged/tiny")]


@pytest.fixture(scope="session")
def tasks(base, made_warm):
    """A task keeps nothing but its encoder, so the tests can share them."""
    return {
        "spans": EntityTask([], made_warm / "base", str(made_warm / "packaged/tiny")),
        "class": ClassTask([], base()),
        "classes": ClassTask([], base(), multi_label=True),
    }


@pytest.fixture
def new_session(tasks, tmp_path):
    """All sessions of a test have the same output file."""

    def make(texts=TEXTS, types=tuple(NAMES), kind="spans", seed=0):
        items = (one if isinstance(one, Item) else Item(one, str(at)) for at, one in enumerate(texts, 1))
        store = Store(tmp_path / "labels.jsonl", kind)
        return Session(pool_of(items), store, tasks[kind], {name: [name] for name in types}, seed)

    return make


@pytest.fixture
def serve(tmp_path):
    """`serve(session)` is the address of its page, on a real server."""
    with ExitStack() as stack:

        def start(session):
            stack.enter_context(session.in_background())
            listener = socket.create_server(("127.0.0.1", 0))
            app = build_app(session, TOKEN, tmp_path / "model", ["--file", "my texts.csv"])
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
            thread = Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}/{TOKEN}/"

        yield start
