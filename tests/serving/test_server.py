import json

import pytest
from fastapi.testclient import TestClient
from huggingface_hub import InferenceClient
from huggingface_hub.errors import BadRequestError

from demo_trainer import Classifier
from demo_trainer.serving.label_studio import Project
from demo_trainer.serving.server import build_app

TEXT = "Marie Curie left Warsaw."
CONFIG = """<View><Text name="doc" value="$body"/>
<Labels name="ner" toName="doc"><Label value="Person" predicted_values="PER"/><Label value="loc"/></Labels>
<Choices name="topic" toName="doc"><Choice value="refund"/></Choices></View>"""


@pytest.fixture(scope="module")
def intents(trained_intents):
    return Classifier.from_pretrained(trained_intents())


def ask(model, inputs, **parameters):
    return TestClient(build_app(model)).post("/", json={"inputs": inputs, "parameters": parameters}).json()


def test_a_tagger_answers_as_the_pipeline_does(tagger):
    assert ask(tagger, TEXT) == tagger(TEXT) != []
    assert ask(tagger, [TEXT, ""], threshold=1) == [[], []]
    assert ask(tagger, []) == []


def test_a_classifier_answers_as_the_pipeline_does(trained_intents):
    single, several = (Classifier.from_pretrained(trained_intents(one)) for one in (False, True))
    assert ask(single, "money back")[0] == ask(single, ["money back"]) == [single("money back")]
    assert [len(one) for one in ask(single, ["a", "b"], top_k=None)] == [3, 3]
    assert ask(single, "money back", threshold=1)[0][0]["label"] is None
    assert ask(several, ["it broke, money back", "hi"]) == several(["it broke, money back", "hi"])


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("secret", 400),
        ('{"inputs": ["secret", 1]}', 400),
        ('{"inputs": "secret", "parameters": {"threshold": 7}}', 400),
        ('{"inputs": "secret", "parameters": {"top_k": "a"}}', 400),
        ('{"inputs": "secret", "parameters": {"ignore_labels": "secret"}}', 400),
        ("[" * 5000, 400),
        (json.dumps({"inputs": "secret" * 2000}), 413),
    ],
    ids=range(7),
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


def choices_config(text='value="$body"', choices=""):
    labels = "".join(f'<Choice value="{label}"/>' for label in ("refund", "defect"))
    return (
        f'<View><Text name="doc" {text}/><Choices name="c" toName="doc" {choices}>{labels}</Choices></View>'
    )


def pre_annotate(model, config, data, **options):
    body = {"label_config": config, "tasks": [{"data": data}]}
    return TestClient(build_app(model, **options)).post("/predict", json=body)


@pytest.mark.parametrize(
    ("value", "data", "text"),
    [
        ("$doc.body", {"doc": {"body": "it broke"}}, "it broke"),
        ("$doc.body", {"doc.body": "it broke"}, "it broke"),
        ("$pages[1].text", {"pages": [{}, {"text": "it broke"}]}, "it broke"),
        ("Re: $title.", {"title": "it broke"}, "Re: it broke."),
        ("$my text", {"my text": "it broke"}, "it broke"),
        ("$body", {"$undefined$": "it broke"}, "it broke"),
        ("$body", {"body": 4711}, "4711"),
        ("$body", {"body": 4711.0}, "4711"),
        ("$body", {"body": 1.5}, "1.5"),
    ],
)
def test_label_studio_texts_are_read_as_it_shows_them(intents, value, data, text):
    project = Project.from_config(choices_config(f'value="{value}"'), intents)
    assert project.texts_of({"data": data}) == text


@pytest.mark.parametrize("data", [{}, {"doc": "flat"}, {"doc": {"body": None}}, {"doc": {"body": True}}])
def test_a_task_without_its_text_is_refused(intents, data):
    answer = pre_annotate(intents, choices_config('value="$doc.body"'), data)
    assert answer.status_code == 400 and "$doc.body" in answer.json()["error"]


@pytest.mark.parametrize("attribute", ["valueType", "valuetype"])
def test_a_text_given_by_address_is_refused(intents, attribute):
    config = choices_config(f'value="$body" {attribute}="url"')
    predicted = pre_annotate(intents, config, {"body": "/data/upload/1/a.txt"})
    connected = TestClient(build_app(intents)).post("/setup", json={"schema": config})
    for answer in (predicted, connected):
        assert answer.status_code == 400 and "fetches nothing" in answer.json()["error"]


@pytest.mark.parametrize(
    ("choices", "count"), [("", 1), ('choice="single-radio"', 1), ('choice="multiple"', 2)]
)
def test_a_single_choice_gets_the_best_label(trained_intents, choices, count):
    model, text = Classifier.from_pretrained(trained_intents(True)), "it broke, money back"
    answer = pre_annotate(model, choices_config(choices=choices), {"body": text})
    (result,) = answer.json()["results"][0]["result"]
    assert len(model(text)) == 2
    assert result["value"]["choices"] == [one["label"] for one in model(text)[:count]]


def inference_client(port):
    return InferenceClient(f"http://127.0.0.1:{port}", token="right")


def test_the_inference_client_gets_entities(tagger, serve):
    client = inference_client(serve(tagger, token="right"))

    def words(**parameters):
        return [(one.word, one.entity_group) for one in client.token_classification(TEXT, **parameters)]

    assert words() == words(aggregation_strategy="simple") == [("Marie Curie", "PER"), ("Warsaw", "LOC")]
    assert words(ignore_labels=["O", "PER"]) == [("Warsaw", "LOC")]
    with pytest.raises(BadRequestError, match="whole entities"):
        words(aggregation_strategy="none")


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_inference_client_gets_labels(trained_intents, serve, multi_label):
    model = Classifier.from_pretrained(trained_intents(multi_label))
    client = inference_client(serve(model, token="right"))
    ranked = sorted(
        zip(model.predict_probabilities(["money back"])[0], model.labels, strict=True), reverse=True
    )
    for top_k, count in ((None, 1), (2, 2), (9, 3)):
        found = client.text_classification("money back", top_k=top_k)
        assert [(one.score, one.label) for one in found] == ranked[:count]
    with pytest.raises(BadRequestError, match="function_to_apply"):
        client.text_classification("money back", function_to_apply="none")


def test_a_classifier_passes_over_ignored_labels(intents):
    (ranked,) = ask(intents, "money back", top_k=None)
    ignored = [ranked[0]["label"]]
    assert ask(intents, "money back", ignore_labels=ignored) == [ranked[1:2]]
    assert ask(intents, "money back", ignore_labels=ignored, top_k=3) == [ranked[1:]]
    assert "every class" in ask(intents, "money back", ignore_labels=list(intents.labels))["error"]
