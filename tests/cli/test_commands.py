"""inspect, train, evaluate and predict, as a user runs them."""

import csv
import gzip
import io
import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from demo_trainer import Classifier, Demonstration, Tagger, load_texts
from demo_trainer.analysis.mistakes import compare_spans, confusion
from demo_trainer.cli.main import _COMMANDS, main
from demo_trainer.cli.train import HELP
from demo_trainer.data.corpus import read_corpus
from demo_trainer.data.embedded import embedded_path, reviews_path
from demo_trainer.data.inputs import as_they_arrive
from demo_trainer.data.schemes import Span
from tests.processes import finish, python, start

TEXTS = ["Marie Curie left Warsaw [1].", "", "Toyota will hire in Warsaw."]
HOSTILE = '=1+1 <script>alert(1)</script> <img src=x onerror="a"> \x1b[2J\x9b1m\u202e Marie Curie'


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        main(list(map(str, arguments)))
        return capsys.readouterr().out

    return command


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


def assert_inert(text):
    assert not Page(text).tags & {"script", "img", "src", "href", "onerror", "b"}
    without_labels = re.sub("<small>.*?</small>", "", text)  # An entity may end inside the hostile text.
    assert "<script>" in Page(without_labels).text.replace(" ", "")


def test_help_needs_no_heavy_library():
    code = f"""
import contextlib, sys
from demo_trainer.cli.main import main
for command in [[], *([name] for name in {list(_COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
print(sorted({{"torch", "transformers", "datasets", "numpy"}} & set(sys.modules)))
"""
    out = python("-c", code, fresh=True)
    assert out.count("usage: demo-trainer") == 1 + len(_COMMANDS) and out.endswith("[]\n")


def test_the_short_help_names_real_flags(capsys):
    for kind in ("tagging", "classification"):
        with pytest.raises(SystemExit):
            main(["train", "--kind", kind, "--help_all"])
    assert set(re.findall(r"--\w+", HELP)) - set(re.findall(r"--\w+", capsys.readouterr().out)) == {
        "--kind",
        "--help_all",
    }


def test_from_typed_sentences_to_a_model(run, base, tmp_path):
    (tmp_path / "mine.txt").write_text("[Ada](person) saw [Rome](place).\n[Bo](Person) saw [Oslo] (place).\n")
    shown = run("inspect", "mine.txt")
    assert "format inline" in shown and "2 sentences" in shown and "Ada saw Rome . Ada is person ." in shown
    assert "differ only in letter case" in shown and re.search(r"place +2 +2", shown)
    run("train", "--train_file", "mine.txt", "--model_name_or_path", base(), "--max_steps", 1)
    assert "Ada saw Rome . Ada is person ." in Demonstration.from_pretrained("outputs/tagger").text
    assert "O I-person I-place" in run("inspect", "outputs/tagger")


def test_train_recognises_a_classification_set(run, base, tmp_path):
    assert re.search(r"negative +8", run("inspect", reviews_path("train")))
    (tmp_path / "run.yaml").write_text(f"train_file: {reviews_path('train')}\nmax_steps: 1\n")
    run("train", "--config", "run.yaml", "--model_name_or_path", base())
    assert "{text} This is {mask}." in run("inspect", "outputs/classifier")


def test_kinds_of_mistake_worked_out_by_hand():
    gold = [Span(0, 1, "A"), Span(1, 2, "A"), Span(3, 6, "B"), Span(7, 8, "B")]
    found = [Span(0, 1, "A"), Span(1, 2, "B"), Span(3, 4, "B"), Span(5, 6, "A"), Span(8, 9, "A")]
    outcomes = compare_spans(gold, found)
    assert [one.kind for one in outcomes] == [
        "right",
        "wrong type",
        "wrong boundaries",
        "missed",
        "wrong boundaries",
        "spurious",
    ]
    cells = [("A", "A"), ("A", "B"), ("B", "(other boundaries)"), ("B", "(no entity)"), ("(no entity)", "A")]
    assert confusion(outcomes) == dict.fromkeys(cells, 1)


def test_evaluate_a_tagger(run, trained, tmp_path):
    rows = embedded_path("train").read_text().split("\n\n")[0] + "\n\n<script>\tB-<b>x\n"
    (tmp_path / "test.conll").write_text(rows)
    shown = run(
        "evaluate", trained(), "test.conll", "--report", "report.html", "--output_file", "scores.json"
    )
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert re.search(rf"\(all\) +{100 * scores['f1']:.1f}", shown) and 0 < scores["recall"] < 1
    assert re.search(r"<b>x +0.0 +0.0 +0.0 +1", shown)
    report = (tmp_path / "report.html").read_text()
    assert_inert(report)
    assert report.count("<article>") == 1 and '<mark class="gold"><bdi>&lt;script&gt;' in report


def test_evaluate_a_classifier(run, trained_classifier, reviews, tmp_path):
    rows = [{"text": reviews[0]["text"], "label": "positive"}, {"text": HOSTILE, "label": "<b>"}]
    (tmp_path / "test.json").write_text(json.dumps(rows))
    assert "Accuracy 50.0" in run(
        "evaluate", trained_classifier(method="pet"), "test.json", "--report", "report.html"
    )
    assert_inert((tmp_path / "report.html").read_text())


@pytest.mark.parametrize("name", ["out.txt", "out.jsonl", "out.conll", "out.json"])
def test_predictions_can_be_corrected_and_trained_on(run, trained, tmp_path, name):
    (tmp_path / "texts.txt.gz").write_bytes(gzip.compress("\r\n".join(TEXTS).encode("utf-16")))
    run("predict", trained(), "--file", "texts.txt.gz", "--output_file", name)
    path = tmp_path / name
    path.write_text(
        path.read_text().replace('"predictions"', '"annotations"')
    )  # As if accepted in Label Studio.
    found = [
        [("".join(one.words[start:end]), type_) for start, end, type_ in one.spans]
        for one in read_corpus(path)[0]
    ]
    expected = Tagger.from_pretrained(trained())(TEXTS[::2])
    assert found == [
        [(one["word"].replace(" ", ""), one["entity_group"]) for one in entities] for entities in expected
    ] and all(found)


def test_a_classifiers_predictions(run, trained_classifier, tmp_path):
    model = trained_classifier(method="pet")
    (tmp_path / "in.csv").write_text('id;Text\n7;"a; b"\n')
    expected = Classifier.from_pretrained(model)("a; b")
    assert json.loads(run("predict", model, "--file", "in.csv", "--format", "jsonl")) == {
        "id": "7",
        "text": "a; b",
        **expected,
    }
    (tmp_path / "tasks.json").write_text(
        run("predict", model, "a; b", "--format", "label-studio").replace("predictions", "annotations")
    )
    assert load_texts("tasks.json").features["label"].names == [expected["label"]]


def test_a_long_document_is_one_text(run, trained, tmp_path):
    document = "Marie Curie left Warsaw.\n" * 200
    (tmp_path / "book.txt").write_text(document)
    found = json.loads(
        run("predict", trained(), "--file", "book.txt", "--input_format", "document", "--format", "jsonl")
    )
    assert found["entities"][-1]["end"] > len(document) - 100
    assert all(document[one["start"] : one["end"]] == one["word"] for one in found["entities"])


def test_users_text_stays_text(run, trained, trained_classifier):
    for model in (trained(), trained_classifier(method="pet")):
        outputs = {
            name: run("predict", model, HOSTILE, "--format", name)
            for name in ("text", "jsonl", "html", "label-studio", "csv")
        }
        assert not re.search("[\x1b\x9b\u202e]", "".join(outputs.values()))
        assert json.loads(outputs["jsonl"])["text"] == HOSTILE
        assert_inert(outputs["html"])
        coloured = run("predict", model, "--color", "always", HOSTILE)
        assert set(re.findall(r"\x1b\[[\d;]*(.)", coloured)) == {"m"}
    assert list(csv.reader(io.StringIO(outputs["csv"])))[1][1].startswith("'=1+1")


def test_standard_input_is_answered_line_by_line(trained):
    process = start("-m", "demo_trainer", "predict", trained(), "--format", "jsonl")
    for text in TEXTS:
        process.stdin.write(text + "\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["text"] == text
    assert finish(process) == ""


def test_it_reads_no_further_ahead_than_two_batches():
    source = iter(range(10_000))
    batches = as_they_arrive(source, 10)
    first = next(batches)
    assert first == list(range(len(first))) and next(source) <= 21


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inspect absent.txt", "absent.txt: cannot be read"),
        ("inspect .", "no .ann file"),
        ("predict . Hello", "holds no model"),
        ("predict model --file absent.txt", "is not a file"),
        ("predict model --file in.txt --output_file in.txt", "would be lost"),
        ("predict model --file in.txt --input_format jsonl", "in.txt, line 1: not valid JSON"),
        ("predict model Hello --device tpu9", "cannot be used here"),
        ("evaluate model in.txt", "in.txt, line 1"),
        ("evaluate model in.txt --report absent/report.html", "cannot be written"),
    ],
)
def test_mistakes_get_a_short_message(run, trained, tmp_path, arguments, message):
    (tmp_path / "in.txt").write_text("Hello there\n")
    shutil.copytree(trained(), "model")
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        run(*arguments.split())
