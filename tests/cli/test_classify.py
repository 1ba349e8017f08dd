import json

import pytest
from datasets import ClassLabel, Dataset

from demo_trainer import Classifier
from demo_trainer.cli.arguments import parse_flags
from demo_trainer.cli.train import main
from demo_trainer.data import corpus
from demo_trainer.data.texts import read_texts
from demo_trainer.prompting.presets import task_names
from demo_trainer.workflows.classification_inputs import ClassificationInputs
from demo_trainer.workflows.tasks import HUB_SOURCES
from tests.processes import RECIPES

PAPER = ["--config", str(RECIPES / "configs/jian2022.yaml")]


@pytest.fixture
def train(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DEMO_TRAINER_DATA", raising=False)

    def run(*flags):
        main([f"--model_name_or_path={base()}", "--max_steps=2", *flags], kind="classification")
        return json.loads((tmp_path / "outputs/classifier/test_results.json").read_text())

    return run


def test_without_arguments_it_uses_the_embedded_reviews(train, capsys):
    assert train()["test_samples"] == 20
    printed = capsys.readouterr().out
    assert "positive: great" in printed and "model-written and model-labelled" in printed


def test_own_files_and_an_ensemble(train, tmp_path):
    (tmp_path / "rows.csv").write_text("review,stars\na,1\nb,1\nc,5\nd,5\n")
    (tmp_path / "words.yaml").write_text("1: No\n5: Yes\n")
    flags = "--train_file rows.csv --test_file rows.csv --text_columns review --label_column stars"
    results = train(*flags.split(), *"--label_words words.yaml --ensemble_size 2 --method pet".split())
    classifier = Classifier.from_pretrained("outputs/classifier")
    assert [member.prompt.label_words for member in classifier.members] == [("No", "Yes")] * 2
    assert classifier.run.scores["test"]["accuracy"] == results["test_accuracy"]


def test_a_task_from_its_folder_with_the_papers_settings(train, tmp_path):
    folder = tmp_path / "data/classification/mnli"
    (folder / "16-13").mkdir(parents=True)
    for name, size in {"16-13/train": 2, "16-13/dev": 1, "test": 3, "test_mismatched": 4}.items():
        rows = [
            f'"{at}\tb"\t{label}'
            for label in ("entailment", "neutral", "contradiction")
            for at in range(size)
        ]
        (folder / f"{name}.tsv").write_text("\n".join(["text_a\ttext_b\tlabel", *rows]))
    results = train(*PAPER, *"--task mnli --data_dir data --split_seed 13 --eval_steps 1".split())
    assert [results[f"{name}_samples"] for name in ("train", "test", "test_mismatched")] == [6, 9, 12]
    assert not results["papers_split"] and results["checkpoint_selection"] == "validation"


def test_the_papers_settings_follow_the_task():
    def settings(*flags):
        _, args = parse_flags("classification", [*PAPER, *flags])
        return args.learning_rate, args.contrastive_learning_rate, args.train_batch_size, args.demo_sets

    assert settings("--task", "sst2") == (1e-6, 1e-5, 16, 16)
    assert settings("--task", "mnli", "--demo_sets", "2") == (1e-5, 1e-5, 24, 2)


def test_a_task_from_the_hub_binds_labels_by_name(monkeypatch):
    def load_dataset(name, split, **options):
        assert (name, options["revision"]) == ("CogComp/trec", "refs/convert/parquet")
        columns = {"text": [f"{split} {at}" for at in range(10)], "coarse_label": [0, 1] * 4 + [-1, -1]}
        return Dataset.from_dict(columns).cast_column("coarse_label", ClassLabel(names=["NUM", "HUM"]))

    monkeypatch.delenv("DEMO_TRAINER_DATA", raising=False)
    monkeypatch.setattr(
        corpus, "load_dataset", lambda path, split, name, **options: load_dataset(path, split, **options)
    )
    splits = ClassificationInputs(k_shot=2).load("trec", uses_validation=True)
    assert [one.label for one in read_texts(splits.tests["test"])] == ["number", "human"] * 4
    assert len({*splits.support["text"], *splits.validation["text"]}) == 8 and not splits.is_papers
    assert sorted(HUB_SOURCES) == sorted(task_names())
