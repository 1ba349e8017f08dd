"""How concurrent requests share the model. Tests count and hold its batches; none measures time."""

import asyncio
import json
import signal
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from queue import Queue
from select import select
from threading import Event

import pytest

from demo_trainer import Classifier, Tagger
from demo_trainer.modeling.turns import run_batch, taking_turns
from demo_trainer.serving.batching import Batcher
from tests.processes import start

SHORT = "Marie Curie left Warsaw. "
PATIENCE = 120  # Seconds after which a test that hangs fails.


def send(port, inputs):
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request("POST", "/", json.dumps({"inputs": inputs}).encode())
    return closing(connection)


def ask(port, inputs):
    with send(port, inputs) as connection:
        answer = connection.getresponse()
        return answer.status, json.load(answer)


class Endless(Tagger):
    """A long text takes batches until it is dropped, and reports its start and its end."""

    def __call__(self, texts):
        if len(texts[0]) < 1000:
            return super().__call__(texts)
        self.events.put("started")
        try:
            while True:
                run_batch(lambda: Event().wait(0.001))
        finally:
            self.events.put("stopped")


@pytest.fixture
def endless(trained):
    model = Endless.from_pretrained(trained())
    model.events = Queue()
    return model


@pytest.mark.parametrize("large", [[SHORT * 300], [SHORT] * 300], ids=["one text", "many texts"])
@pytest.mark.parametrize("kind", [Tagger, Classifier])
def test_a_short_text_is_answered_while_a_large_request_runs(kind, large, trained, trained_intents, serve):
    model = kind.from_pretrained(trained() if kind is Tagger else trained_intents())
    network = model.model if kind is Tagger else model.members[0].model
    port, began, go_on = serve(model), Event(), Event()

    def hold_first_batch(module, args):
        if not began.is_set():
            began.set()
            assert go_on.wait(PATIENCE)

    with network.register_forward_pre_hook(hold_first_batch), send(port, large) as connection:
        assert began.wait(PATIENCE)
        assert ask(port, [SHORT]) == (200, model([SHORT]))
        go_on.set()
        assert json.load(connection.getresponse()) == model(large)


def test_a_prompt_runs_a_large_request_in_smaller_batches(trained_classifier):
    model, turns = Classifier.from_pretrained(trained_classifier()), []
    with taking_turns(lambda batch: turns.append(batch) or batch()):
        in_turns = model.predict_logits([SHORT] * 4)
    assert len(turns) == 4 and in_turns == pytest.approx(model.predict_logits([SHORT] * 4), abs=1e-4)


def test_the_work_for_a_client_that_has_gone_is_dropped(endless, serve):
    port = serve(endless)
    with send(port, SHORT * 100):
        assert endless.events.get(timeout=PATIENCE) == "started"
        assert ask(port, SHORT) == (200, endless([SHORT])[0])
        assert endless.events.empty()
    assert endless.events.get(timeout=PATIENCE) == "stopped"


def test_a_small_request_that_is_cancelled_never_reaches_the_model():
    calls = []

    async def cancel_one():
        batcher = Batcher(lambda texts: calls.append(texts) or texts)
        gone, kept = (asyncio.create_task(batcher([text], list)) for text in ("gone", "kept"))
        await asyncio.sleep(0)
        gone.cancel()
        return await kept

    assert asyncio.run(cancel_one()) == ["kept"] and calls == [["kept"]]


def test_the_queue_is_bounded_in_bytes_and_keeps_room_for_short_texts(endless, serve):
    port, largest = serve(endless, max_body_bytes=500_000), "a" * 499_900
    with ExitStack() as stack:
        connections = [stack.enter_context(send(port, largest)) for _ in range(9)]
        (ready, *_), _, _ = select([one.sock for one in connections], [], [], PATIENCE)
        refused = next(one for one in connections if one.sock is ready).getresponse()
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert ask(port, SHORT)[0] == 200
    statuses = (ask(port, [largest, 1])[0] for _ in range(1000))
    assert 400 in statuses  # Their bytes are free again, so it is read as far as its mistake.


def test_concurrent_requests_share_a_call_but_not_a_fault():
    calls = []

    def predict(texts):
        calls.append(texts)
        return [int(one) for one in texts]

    async def ask_all(*requests):
        batcher = Batcher(predict)
        return await asyncio.gather(*(batcher(one, list) for one in requests), return_exceptions=True)

    assert asyncio.run(ask_all(["1", "2"], ["3"])) == [[1, 2], [3]] and calls == [["1", "2", "3"]]
    good, bad = asyncio.run(ask_all(["1"], ["x"]))
    assert good == [1] and isinstance(bad, ValueError)


# The command, with a model that never finishes and no time of grace.
STUCK_SERVER = """
import sys, threading
from demo_trainer import Tagger
from demo_trainer.cli import serve

serve._GRACE_SECONDS = 0.1
Tagger.__call__ = lambda *_: (print("started", flush=True), threading.Event().wait())
serve.main([sys.argv[1], "--port=0"])
"""


def test_sigterm_ends_the_server_although_work_is_left(trained):
    server = start("-c", STUCK_SERVER, str(trained()))
    try:
        port = int(server.stdout.readline().rpartition(":")[2])
        with send(port, SHORT * 100) as connection:
            assert server.stdout.readline() == "started\n"
            server.terminate()
            answer = connection.getresponse()
            assert (answer.status, json.load(answer)) == (
                503,
                {"error": "The server is stopping. Try again."},
            )
        server.communicate()
        assert server.returncode == -signal.SIGTERM
    finally:
        if server.returncode is None:
            server.kill()
