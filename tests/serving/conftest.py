import socket
from threading import Thread

import pytest
import uvicorn

from demo_trainer import Tagger
from demo_trainer.serving.server import build_app


@pytest.fixture(scope="session")
def tagger(trained):
    return Tagger.from_pretrained(trained())


@pytest.fixture
def serve():
    """`serve(model)` is the port of a real server on the loopback address."""
    running = []

    def start(model, **options):
        listener = socket.create_server(("127.0.0.1", 0))
        config = uvicorn.Config(build_app(model, **options), log_config=None, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        running.append((server, thread))
        return listener.getsockname()[1]

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()
