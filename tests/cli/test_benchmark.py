"""That the benchmark runs and compares like with like. No test looks at a time."""

import json

import numpy as np
import pytest

from demo_trainer import Tagger
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.benchmark.contenders import TITLES, load_contender
from demo_trainer.experiments.benchmark.growth import measure_predicting, measure_reading
from demo_trainer.experiments.benchmark.memory import measure_memory
from demo_trainer.experiments.benchmark.report import format_report, ratio
from demo_trainer.experiments.benchmark.timing import interleaved

FILE = str(embedded_path("train"))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_run_reports_every_contender(trained, tmp_path, capsys, device):
    model, output = trained("bert", "shared"), tmp_path / "results.json"
    flags = f"--sentences 8 --repeats 2 --types 2 5 --parts tagging training types stream --device {device}"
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

    results["memory"] = {"sentences": 1, "peaks": measure_memory(["stock"], model, device, ["Toyota"], {})}
    assert "| stock pipeline | " in format_report(results)


def test_the_padded_contender_does_the_same_work_as_full_attention(trained, support):
    folder, words = trained("bert", "shared"), list(support["tokens"])
    full = load_contender("full", folder, "cpu")
    assert isinstance(full, Tagger) and full.demonstration.attention == "full"
    expected = [full.labels.decode(np.argmax(one, -1)) for one in full.predict_probabilities(words)]
    assert (
        any(expected)
        and load_contender("paper", folder, "cpu", 4)([" ".join(one) for one in words]) == expected
    )


def test_rounds_alternate_and_ratios_pair_up():
    turns = iter(range(1, 7))
    figures = interleaved({"a": turns.__next__, "b": turns.__next__}, 3, "")
    assert figures == {"a": [1, 4, 5], "b": [2, 3, 6]}
    assert ratio(figures["b"], figures["a"]) == "1.20 (0.75 to 2.00)"


def test_an_architecture_that_cannot_share_is_refused(base):
    with pytest.raises(SystemExit, match="cannot share"):
        main(["benchmark", FILE, "--model_name_or_path", str(base("modernbert"))])


def test_growth_is_measured_at_both_sizes(trained):
    reading = measure_reading(3, repeats=1)
    assert len(reading) == 7 and all(
        [one["sentences"] for one in sizes] == [3, 30] for sizes in reading.values()
    )
    assert [(one["sentences"], one["megabytes"] > 100) for one in measure_predicting(str(trained()), 2)] == [
        (1, True),
        (2, True),
        (20, True),
    ]
