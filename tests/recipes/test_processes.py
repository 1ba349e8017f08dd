"""The recipe on two real processes against the recipe on one."""

import json

import pytest

from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from tests import tiny
from tests.processes import RECIPES, assert_same_weights, finish_all, free_port, python, start, two_processes

RECIPE = RECIPES / "ner_demo.py"


def one_machine(*arguments):
    return two_processes(RECIPE, *arguments)


def two_machines(*arguments):
    """Through the real launcher, so each process is a new interpreter with a hash seed of its own."""
    launcher = (
        *(
            "-m",
            "accelerate.commands.launch",
            "--config_file",
            RECIPES / "accelerate_configs/multi_node.yaml",
        ),
        *("--main_process_port", free_port(), "--num_processes", 2),
    )
    nodes = [start(*launcher, "--machine_rank", rank, RECIPE, *arguments) for rank in (0, 1)]
    return "".join(finish_all(nodes))


def scores(folder):
    results = json.loads((folder / "test_results.json").read_text())
    return {
        key: value for key, value in results.items() if key.endswith(("f1", "recall", "support", "_samples"))
    }


@pytest.mark.parametrize(
    ("run", "batch", "flags"),
    [
        (one_machine, 3, "--demo_attention full --gradient_accumulation_steps 2"),
        (one_machine, 4, "--demo_attention shared"),
        (
            two_machines,
            8,
            "--demo_attention shared --k_shot 1",
        ),  # The second process gets no sentence at all.
    ],
    ids=["accumulation", "shared", "support set smaller than a batch"],
)
def test_weights_and_scores_match_one_process(support, tmp_path, run, batch, flags):
    # Trained on some of the sentences, it has scores worth comparing and gradients that still move it.
    model, base = tmp_path / "model", tiny.save_base("bert", tmp_path / "base", dropout=0.0)
    warm = tiny.trainer(base, support.select(range(8)), model, max_steps=40, demo_attention=flags.split()[1])
    warm.train()
    warm.save_model()
    # SGD, unlike Adam, shows a wrongly scaled gradient.
    settings = "--optim sgd --learning_rate 0.05 --max_grad_norm 0 --max_steps 12 --warmup_steps 0 --use_cpu"
    common = [
        *f"{flags} {settings} --max_test_samples 19 --per_device_eval_batch_size 4".split(),
        *("--model_name_or_path", str(model), "--train_file", str(embedded_path("train"))),
        *("--test_file", str(embedded_path("train")), "--per_device_train_batch_size"),
    ]
    one, two = tmp_path / "one", tmp_path / "two"
    main(["train", *common, str(2 * batch), "--output_dir", str(one)])
    printed = run(*common, batch, "--output_dir", two)

    assert json.loads((two / "training_run.json").read_text())["processes"] == 2
    assert printed.count("Demonstration") == 1
    assert_same_weights(one, two, atol=2e-5)
    with pytest.raises(AssertionError):
        assert_same_weights(model, two, atol=2e-4)
    assert scores(one) == scores(two) and scores(two)["test_samples"] == 19 and scores(two)["test_f1"] > 0


def test_two_processes_resume_exactly(base, tmp_path):
    common = (
        "--model_name_or_path",
        base(),
        *"--max_steps 7 --save_steps 3 --learning_rate 1e-2".split(),
    )
    one_machine(*common, "--output_dir", tmp_path / "whole")
    resume = ("--resume_from_checkpoint", tmp_path / "whole/checkpoint-3")
    one_machine(*common, *resume, "--output_dir", tmp_path / "resumed")
    assert_same_weights(tmp_path / "whole", tmp_path / "resumed")


@pytest.mark.parametrize(
    ("config", "expected"), [("single_device", ["0of1"]), ("multi_gpu", ["0of2", "1of2"])]
)
def test_a_launcher_config_starts_its_processes(tmp_path, config, expected):
    script = tmp_path / "rank.py"
    script.write_text(
        "from os import getenv\n"
        "assert getenv('ACCELERATE_MIXED_PRECISION') == 'no'\n"
        "open(getenv('RANK', '0') + 'of' + getenv('WORLD_SIZE', '1'), 'x')\n"
    )
    launcher = ("--config_file", RECIPES / f"accelerate_configs/{config}.yaml")
    python(
        "-m",
        "accelerate.commands.launch",
        *launcher,
        "--main_process_port",
        free_port(),
        script,
        cwd=tmp_path,
    )
    assert sorted(path.name for path in tmp_path.glob("?of?")) == expected
