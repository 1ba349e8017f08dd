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


@pytest.fixture
def table_of(masked, data_dir):
    def run(recipe, *flags):
        inputs = ("--dataset_name", "news", "--data_dir", data_dir, "--model_name_or_path", masked())
        lines = python(RECIPES / recipe, *inputs, "--learning_rate", "1e-2", *flags).splitlines()
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:1] == "|"][2:]

    return run


def test_the_ablation_changes_types_and_no_span_before_rejecting(table_of):
    rows = table_of("ablate_teacher.py", "--proposer_steps", "30", "--label_words", json.dumps(WORDS))
    counts = [[int(cell) for cell in row[2:]] for row in rows]
    gold = sum(len(one.spans) for one in read_sentences(tiny.load_embedded("validation")))
    assert len(rows) == 9 and {sum(row[:4]) for row in counts} == {gold}
    assert len({tuple(row[2:]) for row in counts[1:-1]}) == 1
    assert len({row[0] for row in counts[1:-1]}) > 1


def test_both_students_learn_the_same_spans(table_of):
    flags = "--proposer_steps 30 --max_steps 2 --label_words".split()
    first, second = table_of("ablate_student.py", *flags, json.dumps(WORDS))
    assert (first[0], second[0]) == ("standard", "none") and int(first[1]) == int(second[1]) > 0


def test_suggested_and_random_sentences_come_from_one_pool(table_of):
    flags = "--split_seeds 11 --max_steps 2 --count 3 --max_unlabeled_samples 3".split()
    words = {row[0]: int(row[-1]) for row in table_of("compare_suggestions.py", *flags)}
    assert words["Random"] == words["Suggested"] > words["None"] == 0
