"""Checkpoints written by releases. They are never regenerated; a new format adds folders."""

import json
from pathlib import Path

import pytest
from transformers import AutoTokenizer

from demo_trainer import Tagger
from demo_trainer.demonstrations.record import FORMAT_VERSION
from tests import tiny
from tests.processes import ROOT

STORED = sorted(Path(__file__).parent.glob("released/*/demonstration.json"))


def test_the_present_format_is_stored_and_documented():
    newest = [
        record
        for path in STORED
        if (record := json.loads(path.read_text()))["format_version"] == FORMAT_VERSION
    ]
    page = (ROOT / "docs/checkpoints.md").read_text()
    assert newest and [name for name in newest[0] if f"`{name}`" not in page] == []


@pytest.mark.parametrize("folder", [path.parent for path in STORED], ids=lambda folder: folder.name)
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
