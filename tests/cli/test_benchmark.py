"""That the benchmark runs and compares like with like. No test looks at a time."""

import json
import os
import subprocess
import sys

import pytest

from demo_trainer import Tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.benchmark import memory
from demo_trainer.experiments.benchmark.contenders import TITLES, load_contender
from demo_trainer.experiments.benchmark.growth import measure_command
from demo_trainer.experiments.benchmark.report import ratio
from demo_trainer.experiments.benchmark.timing import interleaved
from tests import tiny

FILE = str(embedded_path("train"))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.usefixtures("export_by_copying")
def test_a_run_reports_every_contender(trained, tmp_path, capsys, monkeypatch, device):
    if device == "cpu":  # Nine new processes would each import torch. The next test starts one.
        monkeypatch.setattr(memory, "_in_new_process", memory._peak)
    model, output = trained("bert", "shared"), tmp_path / "results.json"
    flags = f"--sentences 8 --repeats 2 --types 2 5 --device {device}"
    main(
        ["benchmark", FILE, "--model_name_or_path", str(model), "--output_file", str(output), *flags.split()]
    )
    results, printed = json.loads(output.read_text()), capsys.readouterr().out
    names = [name for name in TITLES if device == "cpu" or not name.startswith("onnx")]
    assert {name: len(times) for name, times in results["tagging"]["seconds"].items()} == dict.fromkeys(
        names, 2
    )
    assert all(TITLES[name] in printed for name in names)
    assert results["tagging"]["f1"]["shared"] > 0.8 and set(results["training"]) == {
        "shared",
        "none",
        "full",
        "paper",
    }
    assert results["types"]["tokens"]["2"] < results["types"]["tokens"]["5"]
    assert "Marie" not in output.read_text()

    assert "| 80 sentences |" in printed and ("gpu" in results["stream"]["80"]) == (device == "cuda")
    assert list(results["memory"]["peaks"]) == names and "| stock pipeline | " in printed


def test_memory_is_measured_in_a_process_of_its_own(tmp_path):
    note = tmp_path / "note"
    job = (
        "import os, pathlib, psutil, time\n"
        f"pathlib.Path({str(note)!r}).write_text(f'{{os.getpid()}} {{psutil.Process().memory_info().rss}}')\n"
        "held = b'x' * 200_000_000; time.sleep(0.3); del held"
    )
    peak = memory._in_new_process(exec, job)["host"]
    process, before = map(int, note.read_text().split())
    assert process != os.getpid() and 150e6 < peak - before < 250e6


def test_the_padded_contender_does_the_same_work_as_full_attention(trained, support):
    folder, words = trained("bert", "shared"), list(support["tokens"])
    full = load_contender("full", folder, "cpu")
    assert isinstance(full, Tagger) and full.demonstration.attention == "full"
    texts = [" ".join(one) for one in words]
    expected = [tiny.spans(one) for one in full(texts)]
    assert any(expected) and load_contender("paper", folder, "cpu", batch_size=4)(texts) == expected


def test_rounds_alternate_and_ratios_pair_up():
    turns = iter(range(1, 7))
    figures = interleaved({"a": turns.__next__, "b": turns.__next__}, 3, "")
    assert figures == {"a": [1, 4, 5], "b": [2, 3, 6]}
    assert ratio(figures["b"], figures["a"]) == "1.20 (0.75 to 2.00)"


def test_an_architecture_that_cannot_share_is_refused(base):
    with pytest.raises(SystemExit, match="cannot share"):
        main(["benchmark", FILE, "--model_name_or_path", str(base("modernbert"))])


def test_a_command_is_measured_without_the_memory_of_the_caller():
    """This process holds torch, and so several hundred MB."""
    code = "import time; held = b'x' * {}; time.sleep(0.3)"
    small, large = (measure_command([sys.executable, "-S", "-c", code.format(n)]) for n in (1, 100_000_000))
    assert small["megabytes"] < 50 and 90 < large["megabytes"] - small["megabytes"] < 110
    with pytest.raises(subprocess.CalledProcessError):
        measure_command([sys.executable, "-S", "-c", "raise SystemExit(1)"])
