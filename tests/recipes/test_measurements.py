"""The scripts that measure one checkpoint."""

import json
import runpy
import sys

import pytest

from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.benchmark import growth
from tests.markdown import tables
from tests.processes import RECIPES


@pytest.fixture
def printed_by(monkeypatch, capsys):
    def run(script, flags, *more):
        capsys.readouterr()  # A fixture may have trained.
        monkeypatch.setattr(sys, "argv", [script, *flags.split(), *map(str, more)])
        runpy.run_path(str(RECIPES / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_pipeline_is_scored_beside_the_tagger(printed_by, trained):
    found = json.loads(
        printed_by("compare_pipeline.py", "--max_samples 3 --file", embedded_path("train"), trained())
    )
    assert list(found) == ["words_f1", "tagger_f1", "pipeline_f1"] and found["words_f1"] == 1


def test_growth_is_measured_at_both_sizes(printed_by, trained, monkeypatch, capsys):
    def in_this_process(command):
        assert command[:3] == [sys.executable, "-m", "demo_trainer"]
        main(command[3:])
        stops = sum(json.loads(line)["text"].count(".") for line in capsys.readouterr().out.splitlines())
        return {"seconds": 5 + stops + next(cold_cache, 0), "megabytes": 100 * stops}

    cold_cache = iter([30])
    monkeypatch.setattr(growth, "measure_command", in_this_process)
    printed = printed_by("measure_growth.py", "--read 3 --predict 2", trained())
    ((*reading, predicting, document),) = tables(printed)
    assert [row["Sentences"] for row in reading] == ["3 and 30"] * 8
    assert list(predicting.values()) == ["predict", "2 and 20", "1.00 and 19.00", "19.0", "200.0 and 2000.0"]
    assert list(document.values()) == ["document", *list(predicting.values())[1:]]
    assert "takes 6.0 s to start" in printed


def test_a_student_is_scored_and_timed_beside_a_tagger(printed_by, trained, exported_tagger):
    found = json.loads(
        printed_by("measure_student.py", "", trained(), exported_tagger, embedded_path("train"))
    )
    assert min(found["f1"].values()) > 0.8 and [*map(len, found["seconds"].values())] == [3, 3]
