"""The real defaults, with real weights. The embedded corpus is easy: these are floors, and no evidence."""

import json

import pytest

from demo_trainer import DemoConfig, Tagger, sample_k_shot, train_tagger
from demo_trainer.analysis.evaluation import evaluate_tagger
from demo_trainer.cli.main import main

pytestmark = pytest.mark.slow

FLOOR = 0.8

RAW_TEXTS = {
    "We flew to San Francisco and then to Los Angeles.": ["San Francisco", "Los Angeles"],
    "The agreement was signed on Monday by Margaret\nHolloway on behalf of the Royal Bank of\nScotland.": [
        "Margaret\nHolloway",
        "Royal Bank of\nScotland",
    ],
    "The report was written by Katharina Linden-\nberg in Copen-\nhagen.": [
        "Katharina Linden-\nberg",
        "Copen-\nhagen",
    ],
    "Attendees:\nMarta Lindqvist\nDaniel Okafor": ["Marta Lindqvist", "Daniel Okafor"],
    "The Berlin-based firm moved to Lisbon.Then it closed.": ["Berlin", "Lisbon"],
    "She joined _Siemens_ in __Vienna__.": ["Siemens", "Vienna"],
}


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    main(["train", "--k_shot=1", f"--output_dir={folder}"])
    return folder


def test_the_defaults_learn_from_one_mention_a_type(default_run):
    assert json.loads((default_run / "test_results.json").read_text())["test_f1"] > FLOOR


def test_the_same_run_without_the_warm_start_stays_below_that_floor(support, held_out, tmp_path):
    args = DemoConfig(str(tmp_path), warm_start="none", frozen_layers=12, save_strategy="no")
    tagger = train_tagger(sample_k_shot(support, 1), args=args)
    assert evaluate_tagger(tagger, held_out).scores["f1"] < FLOOR


def test_the_default_model_reads_raw_text(default_run):
    found = Tagger.from_pretrained(default_run)(list(RAW_TEXTS))
    assert [[entity["word"] for entity in own] for own in found] == list(RAW_TEXTS.values())
