import json

import pytest

from demo_trainer import Demonstration
from demo_trainer.cli.arguments import parse_flags
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from tests.processes import RECIPES

PAPER = ["--config", str(RECIPES / "configs/zhang2022.yaml")]


@pytest.fixture
def train(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *flags: main(["train", "--model_name_or_path", str(base()), *map(str, flags)])


def test_without_data_it_uses_the_embedded_corpus_and_a_free_folder(train, tmp_path, capsys):
    train("--learning_rate", "1e-2", "--max_steps", 40)
    train("--max_steps", 1)
    printed = capsys.readouterr().out
    assert Demonstration.from_pretrained(tmp_path / "outputs/tagger").text in printed
    assert "Scores on 30 test sentences (last checkpoint)" in printed and "](PER)" in printed
    assert (tmp_path / "outputs/tagger-2/model.safetensors").exists()


@pytest.mark.parametrize("selection", ["last", "validation"])
def test_the_papers_settings_on_files(train, tmp_path, selection):
    files = [
        part
        for split in ("train", "validation", "test")
        for part in (f"--{split}_file", embedded_path(split))
    ]
    flags = f"--num_train_epochs 4 --max_test_samples 7 --checkpoint_selection {selection} --output_dir out"
    train(*PAPER, *files, *flags.split())
    results = json.loads((tmp_path / "out/test_results.json").read_text())
    assert (results["test_samples"], results["checkpoint_selection"]) == (7, selection)
    assert results["train_samples"] < 20
    kinds = [results[f"test_{kind}"] for kind in ("right", "wrong_type", "wrong_boundaries", "missed")]
    assert kinds[0] / sum(kinds) == pytest.approx(results["test_original_spans_recall"])
    assert all(
        0 <= results[f"test_{name}"] <= 1
        for name in ("f1", "precision", "recall", "PER_f1", "original_spans_f1")
    )
    demonstration = Demonstration.from_pretrained(tmp_path / "out")
    assert (demonstration.attention, demonstration.placement, demonstration.tag_scheme) == (
        "full",
        "after",
        "io",
    )


def test_a_named_corpus_comes_from_the_data_folder(train, tmp_path):
    folder = tmp_path / "data/tagging/mine"
    folder.mkdir(parents=True)
    for split in ("train", "test"):
        (folder / f"{split}.txt").write_text("Ana B-PER\nsaw O\nRome B-LOC\n")
    train(*"--dataset_name mine --data_dir data --types LOC --max_steps 1 --output_dir out".split())
    assert Demonstration.from_pretrained(tmp_path / "out").labels == ("O", "I-LOC")


def test_flags_override_the_file_which_overrides_the_defaults(tmp_path):
    job, args = parse_flags("tagging", ["--k_shot", "10", *PAPER, "--output_dir", str(tmp_path)])
    assert (job.k_shot, job.model_name_or_path) == (10, "bert-base-cased")
    assert (args.learning_rate, args.label_all_tokens) == (2e-5, False)


def test_yaml_no_is_not_false(tmp_path):
    (tmp_path / "run.yaml").write_text("demo_mode: NO\nsave_strategy: no\nprecision: fp32\n")
    _, args = parse_flags("tagging", ["--config", str(tmp_path / "run.yaml")])
    assert (args.demo_mode, args.save_strategy) == ("none", "no")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--train_file absent.txt", "absent.txt: cannot be read"),
        ("--demo_mode best", "choose one of"),
        ("--config run.yaml", "Did you mean 'learning_rate'"),
        ("--test_file run.yaml", "Add --train_file"),
        ("--resume_from_checkpoint", "no whole checkpoint"),
    ],
)
def test_mistakes_get_a_short_message(train, tmp_path, flags, message):
    (tmp_path / "run.yaml").write_text("learning_rat: 1\n")
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        train(*flags.split())
