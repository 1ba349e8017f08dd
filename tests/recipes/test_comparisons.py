"""The scripts that turn their flags into an experiment, or measure one checkpoint."""

import json
import runpy
import shutil
import sys

import pytest

from demo_trainer import Tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path, load_embedded
from demo_trainer.data.sentences import read_sentences
from demo_trainer.experiments.benchmark import growth
from demo_trainer.experiments.sweep.smoke import prepare_smoke
from tests.processes import RECIPES, ROOT

WORDS = json.dumps({"LOC": ["city"], "ORG": ["company"], "PER": ["person"]})
FILES = ("--train_file", embedded_path("train"), "--test_file", embedded_path("test"))


@pytest.fixture
def printed_by(monkeypatch, capsys):
    def run(script, flags, *more):
        capsys.readouterr()  # A fixture may have trained.
        monkeypatch.setattr(sys, "argv", [script, *flags.split(), *map(str, more)])
        runpy.run_path(str(RECIPES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def tiny_inputs(built_once):
    model, data = prepare_smoke(built_once("smoke-inputs", lambda folder: None) / "inputs")
    return "--model_name_or_path", model, "--data_dir", data


def tables(printed):
    """The rows of each table, as dictionaries."""
    found = []
    for block in (block for block in printed.split("\n\n") if block.startswith("|")):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines())
        found.append([dict(zip(header, row, strict=True)) for row in rows])
    return found


def column(rows, title):
    return [float(row[title]) for row in rows]


def stored(name, tmp_path):
    return "--output_dir", shutil.copytree(ROOT / "results" / name, tmp_path / name)


def test_the_ablation_scores_every_step_on_the_same_spans(printed_by, masked, tiny_inputs):
    flags = "--dataset_name conll2000 --split_seed 55 --proposer_steps 30 --learning_rate 1e-2 --label_words"
    inputs = (*tiny_inputs, "--model_name_or_path", masked())
    (rows,) = tables(printed_by("ablate_teacher.py", flags, WORDS, *inputs))
    counts = [[float(cell) for cell in list(row.values())[-5:]] for row in rows]
    gold = sum(len(one.spans) for one in read_sentences(load_embedded("validation")))
    assert len(rows) == 6 and {sum(row[:4]) for row in counts} == {gold}
    assert len({tuple(row[2:]) for row in counts[1:]}) == 1 and counts[1][3] < gold


def test_the_students_learn_from_as_much_text_as_is_asked_for(printed_by, tiny_inputs):
    flags = "--proposer_steps 14 --learning_rate 4e-2 --max_steps 1 --max_validation_samples 2"
    (rows,) = tables(printed_by("ablate_student.py", flags, "--max_unlabeled_samples", 3, *tiny_inputs))
    first, second = column(rows, "Spans learned")
    assert 0 < first == second < 15


def test_suggested_and_random_sentences_come_from_one_pool(printed_by, tiny_inputs):
    flags = "--split_seeds 11 --max_steps 1 --count 3 --max_unlabeled_samples 3 --max_validation_samples 2"
    (rows,) = tables(printed_by("compare_suggestions.py", flags, *tiny_inputs))
    none, random, suggested = column(rows, "Words added")
    assert random == suggested > none == 0


def test_the_distillation_script_finds_the_stored_runs(printed_by, tmp_path, monkeypatch):
    monkeypatch.setattr("demo_trainer.experiments.sweep.execution.execute", None)  # A real run takes minutes.
    output = stored("distillation", tmp_path)
    flags = "--score_on test --variants standard given --split_seeds 11 --max_bias_samples 300"
    f1, nrb, _, _ = tables(printed_by("compare_distillation.py", flags, *output))
    assert [row["Variant"] for row in f1] == ["Support set alone", "Text and label words"]
    assert column(f1, "Split 11") == [57.7, 74.8] != column(nrb, "Split 11")


def test_the_classifier_script_finds_the_stored_runs(printed_by, tmp_path):
    accuracy, training, *_ = tables(
        printed_by("compare_classifiers.py", "--task sst2", *stored("papers", tmp_path))
    )
    assert [row["Variant"] for row in accuracy] == ["lmbff_supcon", "pet", "lmbff", "setfit"]
    assert (
        column(accuracy, "Mean") == [89.2, 89.6, 89.7, 89.2] and round(column(training, "Split 13")[3]) == 265
    )


@pytest.mark.parametrize(
    ("script", "flags"),
    [("compare_distillation.py", "--variants standard"), ("compare_classifiers.py", "--methods pet")],
)
def test_a_script_trains_what_is_not_stored(script, flags, printed_by, tiny_inputs, tmp_path):
    flags += f" --split_seeds 13 --max_test_samples 3 --output_dir {tmp_path}"
    (row,), *_ = tables(printed_by(script, flags, *tiny_inputs))
    (path,) = tmp_path.glob("records/*.json")
    assert json.loads(path.read_text())["scores"]["samples"] == 3 and row["Split 13"] == row["Mean"]


def test_the_attention_script_reads_its_older_outputs(printed_by, tmp_path):
    output, config = stored("conll2003-paper", tmp_path), RECIPES / "configs/zhang2022.yaml"
    printed = printed_by("compare_attention.py", "--variants full shared --config", config, *FILES, *output)
    f1, _, stock, _ = tables(printed)
    assert column(f1, "Mean") == [43.4, 46.1] and column(stock, "Split 11") == [40.6]
    assert not (output[1] / "records").exists()


def test_the_attention_script_keeps_its_model_and_scores_the_pipeline(printed_by, base, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"model_name_or_path: {base()}\nmax_steps: 2\nlearning_rate: 1e-2\neval_strategy: no\n")
    flags = (
        f"--variants shared --split_seeds 11 --max_test_samples 3 --config {config} --output_dir {tmp_path}"
    )
    assert len(tables(printed_by("compare_attention.py", flags, *FILES))) == 4
    assert Tagger.from_pretrained(tmp_path / "shared-11").demonstration.attention == "shared"


def test_the_pipeline_agrees_under_full_attention(printed_by, trained):
    flags = "--max_samples 3 --styles spaced --file"
    ((style, found),) = json.loads(
        printed_by("compare_pipeline.py", flags, embedded_path("train"), trained())
    ).items()
    assert (style, found["sentences"], found["differing_sentences"]) == ("spaced", 3, 0)


def test_growth_is_measured_at_both_sizes(printed_by, trained, monkeypatch, capsys):
    def in_this_process(command):
        assert command[:3] == [sys.executable, "-m", "demo_trainer"]
        main(command[3:])
        labelled = [json.loads(line)["text"] for line in capsys.readouterr().out.splitlines()]
        return {"seconds": 5 + len(labelled), "megabytes": 100 * len(labelled)}

    monkeypatch.setattr(growth, "measure_command", in_this_process)
    printed = printed_by("measure_growth.py", "--read 3 --predict 2", trained())
    ((*reading, predicting),) = tables(printed)
    assert [row["Sentences"] for row in reading] == ["3 and 30"] * 7
    assert list(predicting.values()) == ["predict", "2 and 20", "1.00 and 19.00", "19.0", "200.0 and 2000.0"]
    assert "takes 6.0 s to start" in printed


def test_the_trec_ablation_drops_only_definitions_that_are_labelled_abbreviation(
    printed_by, tiny_inputs, tmp_path
):
    folder = shutil.copytree(tiny_inputs[3] / "classification/trec", tmp_path / "classification/trec")
    for name in ("16-13/train.tsv", "test.tsv"):
        with (folder / name).open("a") as file:
            file.write("What is XYZ ?\tabbreviation\nWhat is a fjord ?\tdescription\n")
    printed = printed_by("ablate_trec.py", "--split_seeds 13 --max_steps 1", *tiny_inputs[:3], tmp_path)
    runs = json.loads(printed.splitlines()[-1])["runs"]
    assert [(one["support_rows"], one["definitions"]["rows"]) for one in runs] == [(14, 2), (13, 2)]


def test_a_student_is_scored_and_timed_beside_a_tagger(printed_by, trained, tmp_path):
    Tagger.from_pretrained(trained()).save_pretrained(tmp_path, onnx=True)
    found = json.loads(printed_by("measure_student.py", "", trained(), tmp_path, embedded_path("train")))
    assert min(found["f1"].values()) > 0.8 and [*map(len, found["seconds"].values())] == [3, 3]
