import asyncio
import json

import pytest
from fastapi.testclient import TestClient

from demo_trainer import Classifier, Tagger
from demo_trainer.serving.batching import Batcher
from demo_trainer.serving.server import build_app

TEXT = "Marie Curie left Warsaw."
CONFIG = """<View><Text name="doc" value="$body"/>
<Labels name="ner" toName="doc"><Label value="Person" predicted_values="PER"/><Label value="loc"/></Labels>
<Choices name="topic" toName="doc"><Choice value="refund"/></Choices></View>"""


@pytest.fixture(scope="module")
def tagger(trained):
    return Tagger.from_pretrained(trained())


def ask(model, inputs, **parameters):
    return TestClient(build_app(model)).post("/", json={"inputs": inputs, "parameters": parameters}).json()


def test_a_tagger_answers_as_the_pipeline_does(tagger):
    assert ask(tagger, TEXT) == tagger(TEXT) != []
    assert ask(tagger, [TEXT, ""], threshold=1) == [[], []]
    assert ask(tagger, []) == []


def test_a_classifier_answers_as_the_pipeline_does(trained_intents):
    single, several = (Classifier.from_pretrained(trained_intents(one)) for one in (False, True))
    assert ask(single, "money back") == ask(single, ["money back"]) == [single("money back")]
    assert [len(one) for one in ask(single, ["a", "b"], top_k=None)] == [3, 3]
    assert ask(single, "money back", threshold=1)[0]["label"] is None
    assert ask(several, ["it broke, money back", "hi"]) == several(["it broke, money back", "hi"])


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("secret", 400),
        ('{"inputs": ["secret", 1]}', 400),
        ('{"inputs": "secret", "parameters": {"threshold": 7}}', 400),
        ('{"inputs": "secret", "parameters": {"top_k": "a"}}', 400),
        ("[" * 5000, 400),
        (json.dumps({"inputs": "secret" * 2000}), 413),
    ],
    ids=range(6),
)
def test_bad_requests_get_a_reason_and_are_not_repeated(tagger, caplog, body, status):
    answer = TestClient(build_app(tagger, max_body_bytes=9999)).post("/", content=body)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert "secret" not in answer.text + caplog.text


def test_the_token(tagger):
    client, body = TestClient(build_app(tagger, token="right")), {"inputs": "a"}
    ways = [
        {},
        {"auth": ("me", "wrong")},
        {"auth": ("me", "right")},
        {"headers": {"Authorization": "Bearer right"}},
    ]
    assert [client.post("/", json=body, **one).status_code for one in ways] == [401, 401, 200, 200]
    assert (
        client.post("/setup", json={}).status_code == 401 and client.get("/health").json()["status"] == "UP"
    )


def test_label_studio_gets_the_names_of_its_project(tagger, trained_intents, caplog):
    def results(model, text):
        client = TestClient(build_app(model))
        assert client.post("/setup", json={"schema": CONFIG, "access_token": "secret"}).json()[
            "model_version"
        ]
        answer = client.post("/predict", json={"label_config": CONFIG, "tasks": [{"data": {"body": text}}]})
        return [
            (one["from_name"], one["to_name"], one["value"]) for one in answer.json()["results"][0]["result"]
        ]

    assert results(tagger, TEXT) == [
        ("ner", "doc", {"start": 0, "end": 11, "text": "Marie Curie", "labels": ["Person"]}),
        ("ner", "doc", {"start": 17, "end": 23, "text": "Warsaw", "labels": ["loc"]}),
    ]
    assert "['ORG']" in caplog.text and "secret" not in caplog.text
    assert results(Classifier.from_pretrained(trained_intents()), "money back") == [
        ("topic", "doc", {"choices": ["refund"]})
    ]
    assert (
        "LOC, ORG, PER"
        in TestClient(build_app(tagger)).post("/setup", json={"schema": "<View/>"}).json()["error"]
    )


def test_concurrent_requests_share_a_call_but_not_a_fault():
    calls = []

    def predict(numbers):
        calls.append(numbers)
        return [6 // one for one in numbers]

    async def ask_all(*requests):
        return await asyncio.gather(*map(Batcher(predict), requests), return_exceptions=True)

    assert asyncio.run(ask_all([1, 2], [3])) == [[6, 3], [2]] and calls == [[1, 2, 3]]
    good, bad = asyncio.run(ask_all([1], [0]))
    assert good == [6] and isinstance(bad, ZeroDivisionError)
