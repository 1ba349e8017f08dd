import runpy
import sys

from demo_trainer import Demonstration
from tests import tiny
from tests.processes import RECIPES
from tests.tagging.test_stock_pipeline import check_contract


def spaced(dataset):
    """Without the words that have a mark inside, which the pipeline would cut."""
    plain = (words for words in dataset["tokens"] if all(word.isalnum() or len(word) == 1 for word in words))
    return [" ".join(words) for words in plain]


def test_every_checkpoint_of_the_stock_trainer_keeps_the_contract(
    base, support, held_out, tmp_path, monkeypatch
):
    folders = []
    for name in ("bert", "roberta"):
        out = tmp_path / name
        flags = ["--model_name_or_path", base(name), "--output_dir", out, "--max_steps", 4, "--save_steps", 2]
        monkeypatch.setattr(sys, "argv", ["stock_trainer.py", *map(str, flags)])
        runpy.run_path(str(RECIPES / "stock_trainer.py"), run_name="__main__")
        folders += [out, out / "checkpoint-2", out / "checkpoint-4"]
        expected = Demonstration.from_dataset(support, tiny.tokenizer(name))
        assert all(Demonstration.from_pretrained(folder) == expected for folder in folders[-3:])
    check_contract(folders, spaced(held_out))
