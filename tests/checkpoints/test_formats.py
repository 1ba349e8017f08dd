"""Checkpoints written by releases. They are never regenerated; a new format adds folders."""

import json
from pathlib import Path

import pytest
from transformers import AutoTokenizer

from demo_trainer import Classifier, Tagger
from demo_trainer.demonstrations.record import FORMAT_VERSION
from tests import tiny
from tests.processes import ROOT

STORED = sorted(Path(__file__).parent.glob("released/*/demonstration.json"))
CLASSIFIERS = [path.parent for path in STORED if "classif" in path.parent.name]
TAGGERS = [path.parent for path in STORED if path.parent not in CLASSIFIERS]


def test_the_present_format_is_stored_and_documented():
    newest = [
        record
        for path in STORED
        if (record := json.loads(path.read_text()))["format_version"] == FORMAT_VERSION
    ]
    page = (ROOT / "docs/reference/checkpoints.md").read_text()
    assert newest and [name for record in newest for name in record if f"`{name}`" not in page] == []


@pytest.mark.parametrize("folder", TAGGERS, ids=lambda folder: folder.name)
def test_a_released_checkpoint_predicts_as_it_did(folder, support, tmp_path):
    expected = json.loads((folder / "expected.json").read_text())
    assert AutoTokenizer.from_pretrained(folder).encode(expected["text"]) == expected["input_ids"]
    Tagger.from_pretrained(folder).save_pretrained(tmp_path / "again")
    for source in (folder, tmp_path / "again"):
        entities = Tagger.from_pretrained(source)(expected["text"])
        assert entities == [
            {**one, "score": pytest.approx(one["score"], abs=1e-4)} for one in expected["entities"]
        ]
    assert tiny.trainer(folder, support, tmp_path / "further").train().global_step == 2


@pytest.mark.parametrize("folder", CLASSIFIERS, ids=lambda folder: folder.name)
def test_a_released_classifier_predicts_as_it_did(folder, tmp_path):
    expected = json.loads((folder / "expected.json").read_text())
    Classifier.from_pretrained(folder).save_pretrained(tmp_path / "again")
    for source in (folder, tmp_path / "again"):
        classifier = Classifier.from_pretrained(source)
        for name in {"logits", "probabilities"} & set(expected):
            found = getattr(classifier, f"predict_{name}")(expected["input"])[0]
            assert found.tolist() == pytest.approx(expected[name], abs=1e-4)
