"""`reproduce --set`."""

import json
import shutil

import pytest

from demo_trainer import Tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.sweep.catalogue import Experiment
from tests.markdown import tables
from tests.processes import ROOT


@pytest.fixture
def report(capsys, monkeypatch):
    monkeypatch.setattr("demo_trainer.cli.reproduce.become_worker", lambda: True)

    def run(name, folder, **changes):
        capsys.readouterr()  # A fixture may have trained.
        flags = [f"--set={setting}={value}" for setting, value in changes.items()]
        main(["reproduce", name, f"--output_dir={folder}", *flags])
        return capsys.readouterr().out

    return run


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr("demo_trainer.experiments.sweep.execution.execute", None)  # A real run takes minutes.
    return lambda name: shutil.copytree(ROOT / "results" / name, tmp_path / name)


def column(rows, title):
    return [float(row[title]) for row in rows]


def planned(name, **changes):
    return [run.settings for run in Experiment.named(name).changed("cpu", changes).plan("cpu")]


def test_a_corpus_keeps_its_own_grid_and_a_new_one_takes_none():
    runs = planned("compare_folds", dataset_name=["tickets", "mit_movie", "other"], seed=[7])
    found = [(one["dataset_name"], one.get("test_file"), one.get("k_shot"), one["seed"]) for one in runs]
    movie = ("mit_movie", "test.txt", 10, 7)
    assert found == [("tickets", "test.jsonl", None, 7), movie, ("other", None, None, 7)]


def test_a_change_overrides_a_variant_and_a_config():
    assert {one["max_steps"] for one in planned("compare_trec", max_steps=[5, 6])} == {5, 6}
    assert {one["learning_rate"] for one in planned("zhang_table4", learning_rate=[1e-4])} == {1e-4}


def test_changed_runs_find_their_stored_records(report, stored):
    printed = report(
        "compare_classifiers", stored("papers"), task="trec", variant="pet,setfit", split_seed=13
    )
    assert column(tables(printed)[0], "Split 13") == [60.0, 90.2]
    assert "Changed with `--set`" in printed


def test_the_older_outputs_of_compare_attention_are_read(report, stored):
    folder = stored("conll2003-paper")
    f1, _, stock, _ = tables(report("compare_attention", folder, variant="full,shared"))
    assert column(f1, "Mean") == [43.4, 46.1] and column(stock, "Split 11") == [40.6]
    assert not (folder / "records").exists()


def test_a_comparison_runs_on_ones_own_files_and_config(report, base, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"model_name_or_path: {base()}\nmax_steps: 2\nlearning_rate: 1e-2\neval_strategy: no\n")
    files = {"dataset_name": "null", "train_file": embedded_path("train"), "test_file": embedded_path("test")}
    sizes = {"variant": "shared", "split_seed": 11, "max_test_samples": 3}
    assert len(tables(report("compare_attention", tmp_path, config=config, **files, **sizes))) == 4
    (path,) = tmp_path.glob("records/*.json")
    assert json.loads(path.read_text())["scores"]["samples"] == 3
    assert Tagger.from_pretrained(tmp_path / "shared-11").demonstration.attention == "shared"


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("compare_folds", {"max_step": 2}, "Did you mean 'max_steps'"),
        ("compare_rules", {"variant": "rule"}, "choose one of: standard, rules"),
        ("compare_rules", {"dataset_name": "wnut17"}, "--set rules=FILE"),
        ("zhang_table3", {"dataset_name": "wnut17"}, "choose one of: conll2003, ontonotes5"),
        ("zhang_table3", {"variant": "none"}, "has no variants"),
    ],
)
def test_a_wrong_change_stops_before_any_run(name, changes, message, report, tmp_path):
    with pytest.raises(SystemExit, match=message):
        report(name, tmp_path, **changes)
    assert not (tmp_path / "failures").exists()


@pytest.mark.parametrize(("value", "message"), [("", "has no value"), ("{a", "cannot be read as YAML")])
def test_a_value_that_cannot_be_read_is_named(value, message, report, tmp_path, capsys):
    with pytest.raises(SystemExit):
        report("compare_folds", tmp_path, seed=value)
    assert message in capsys.readouterr().err
