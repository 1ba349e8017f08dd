"""From a table to predictions with its ids, and back into training."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from openpyxl import load_workbook

from demo_trainer import Classifier, Tagger, load_corpus
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.workflows.folds import assign_folds
from tests import tiny
from tests.processes import python

TICKETS = 'id,body,label\n007,"Marie Curie left\nWarsaw.",mine\nT2,,\n=1+1,money back,\n'


@pytest.fixture(autouse=True)
def tickets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(TICKETS)


def predict(model, name, *flags, command="predict"):
    main([command, str(model), *"--file in.csv --text_columns body --output_file".split(), name, *flags])
    if name.endswith(".xlsx"):
        return [[cell or "" for cell in row] for row in load_workbook(name).active.values]
    lines = Path(name).read_text("utf-8-sig").splitlines(keepends=True)
    return list(csv.reader(lines) if name.endswith(".csv") else map(json.loads, lines))


def test_a_taggers_sheet_has_every_row_and_trains_again(trained, base, capsys):
    assert predict(trained(), "out.xlsx")[:3] == [
        [
            "id",
            "body",
            "label",
            "LOC",
            "ORG",
            "PER",
            "demo-trainer:text=body&type=LOC&type=ORG&type=PER&own=id&own=label",
        ],
        ["007", "Marie Curie left\nWarsaw.", "mine", "Warsaw", "", "Marie Curie", ""],
        ["T2", "", "", "", "", "", ""],
    ]
    cell = load_workbook("out.xlsx").active["A4"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert [row[0] for row in predict(trained(), "out.csv", "--format=sheet")] == ["id", "007", "T2", "'=1+1"]
    main(
        [
            "train",
            "--train_file",
            str(embedded_path("train")),
            "out.xlsx",
            f"--model_name_or_path={base()}",
            "--max_steps=1",
        ]
    )
    printed = capsys.readouterr().out
    assert "no estimate" in printed and "--folds" in printed and "Tagged" not in printed
    assert Tagger.from_pretrained("outputs/tagger").run.sentences == 22


def test_a_classifiers_sheet_trains_again(trained_intents, base):
    rows = predict(trained_intents(), "out.xlsx")
    assert (rows[0][:-1], rows[2][3:5], rows[3][3]) == (
        ["id", "body", "input_label", "label", "score"],
        ["", ""],
        "refund",
    )
    Path("first.jsonl").write_text("\n".join(map(json.dumps, tiny.intents())))
    flags = "--train_file first.jsonl out.xlsx --method contrastive --max_steps 1"
    main(["train", f"--model_name_or_path={base()}", *flags.split()])
    assert Classifier.from_pretrained("outputs/classifier").run.sentences == 13


def test_other_outputs_keep_the_inputs_columns(trained, trained_intents):
    rows = predict(trained(), "entities.csv")
    assert rows[0] == ["input", "type", "entity", "start", "end", "score", "id", "body", "label"]
    assert {row[6] for row in rows[1:]} == {"007", "T2", "'=1+1"}
    first = predict(trained_intents(), "labels.jsonl")[0]
    assert (first["id"], first["input_label"], first["label"] in tiny.INTENTS) == ("007", "mine", True)
    offered = predict(trained(), "next.jsonl", command="suggest")
    assert {row["id"]: row["text"] for row in offered} == {
        "007": "Marie Curie left\nWarsaw.",
        "=1+1": "money back",
    }


def test_csv_has_the_fields_that_only_a_late_record_has(trained_intents, capsys):
    records = [{"text": "a"}] * 1100 + [{"text": "b", "late": 0.12345}]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    main(["predict", str(trained_intents()), "--file=in.jsonl", "--format=csv"])
    assert list(csv.DictReader(capsys.readouterr().out.splitlines()))[-1]["late"] == "0.12345"


def test_a_sheet_with_a_typing_error_is_not_written_over(trained):
    Path("mine.csv").write_text("text,city\nAna left Oslo.,Olso\n")
    with pytest.raises(SystemExit, match="holds labelled data"):
        predict(trained(), "mine.csv")


def test_text_and_conll_show_the_other_columns_when_the_texts_column_is_named(
    trained, trained_intents, capsys
):
    def printed(model, *flags):
        main(["predict", str(model), "--file", "in.csv", *flags])
        return capsys.readouterr().out

    Path("in.csv").write_text('text,"i\td"\nMarie Curie left.,007\n,"two\nlines"\n')
    for model in (trained(), trained_intents()):
        plain, noted = (printed(model, *flags).splitlines() for flags in ([], ["--text_columns", "text"]))
        assert noted == [plain[0] + '\ti\\td = "007"', plain[1] + '\ti\\td = "two\\nlines"']
    plain, noted = (printed(trained(), "--format=conll", *flags) for flags in ([], ["--text_columns=text"]))
    assert noted == f'# i\\td = "007"\n{plain}# i\\td = "two\\nlines"\n\n'
    Path("back.conll").write_text(noted)
    assert load_corpus("back.conll")["tokens"] == [["Marie", "Curie", "left", "."]]


def test_a_classifier_gives_one_line_per_text(trained_intents, capsys):
    main(["predict", str(trained_intents()), "good\nnegative\t0.99\tforged"])
    assert len(capsys.readouterr().out.splitlines()) == 1


def test_cross_validation_disputes_a_wrong_label(base, capsys):
    rows = [{"text": f"{text} {at}", "label": text} for text in ("Toyota", "Warsaw") for at in range(6)]
    Path("rows.jsonl").write_text(
        "\n".join(map(json.dumps, [*rows, {"text": "Toyota 3 3", "label": "Warsaw"}]))
    )
    train = (
        f"train --model_name_or_path {base()} --max_steps 1 --output_dir out --overwrite_output_dir".split()
    )
    main([*train, *"--train_file rows.jsonl --method contrastive --folds 3".split()])
    found = json.loads(Path("out/cv_results.json").read_text())
    assert {"text": "Toyota 3 3", "labelled": "Warsaw", "predicted": "Toyota"} in found["disputed"]
    assert found["f1"] == pytest.approx(1 - len(found["disputed"]) / 13)
    assert found["f1_interval"][0] < found["f1"] < found["f1_interval"][1]
    assert "95% interval" in capsys.readouterr().out
    main([*train, "--folds=2"])
    assert list(json.loads(Path("out/cv_results.json").read_text())["types"]) == ["LOC", "ORG", "PER"]
    main(train)
    assert not Path("out/cv_results.json").exists()
    with pytest.raises(SystemExit, match="at least 2"):
        main([*train, "--folds=1"])


def test_folds_spread_each_class_and_keep_repeats_together(reviews):
    places = assign_folds(reviews.select([*range(16), 0]), 4, seed=0)
    assert places[0] == places[-1] and set(Counter(zip(places, reviews["label"], strict=False)).values()) == {
        2
    }


def test_onnx_predicts_without_torch(exported_tagger, exported_intents):
    shutil.copytree(exported_tagger, "tagger")
    shutil.copytree(exported_intents, "classifier")
    code = """
import sys
from demo_trainer.cli.main import main
for model in ("tagger", "classifier"):
    main(["predict", model, *"--backend onnx --file in.csv --text_columns body".split()])
print([name for name in sys.modules if name in ("torch", "datasets") or "modeling_" in name])
"""
    printed = python("-c", code, fresh=True)
    assert "(PER)" in printed and "refund" in printed and printed.endswith("[]\n")
