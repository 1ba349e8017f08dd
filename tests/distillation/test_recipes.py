import json
import shutil

import pytest

from demo_trainer.data.embedded import embedded_path
from demo_trainer.data.sentences import read_sentences
from tests import tiny
from tests.processes import RECIPES, python

from .test_trainer import WORDS


@pytest.fixture
def data_dir(tmp_path):
    folder = tmp_path / "data/tagging/news"
    folder.mkdir(parents=True)
    for split in ("train", "validation"):
        shutil.copy(embedded_path(split), folder / f"{split}.txt")
    return tmp_path / "data"


def test_the_ablation_changes_types_and_never_spans(masked, data_dir):
    flags = "--dataset_name news --proposer_steps 30 --learning_rate 1e-2".split()
    given = ("--data_dir", data_dir, "--model_name_or_path", masked(), "--label_words", json.dumps(WORDS))
    printed = python(RECIPES / "ablate_teacher.py", *flags, *given)
    rows = [line.strip("|").split("|") for line in printed.splitlines() if line.startswith("|")][2:]
    counts = [[int(cell) for cell in row[2:]] for row in rows]
    gold = sum(len(one.spans) for one in read_sentences(tiny.load_embedded("validation")))
    assert len(rows) == 8 and {sum(row[:4]) for row in counts} == {gold}
    assert len({tuple(row[2:]) for row in counts[1:]}) == 1
    assert len({row[0] for row in counts[1:]}) > 1
