import json
import pickle

import pytest
from transformers import AutoTokenizer

from demo_trainer import Demonstration, DemoTrainerError
from demo_trainer.demonstrations.modes import MODES
from demo_trainer.demonstrations.tokenizer import DemoTokenizer
from tests import tiny


@pytest.fixture
def record(support, tmp_path):
    return Demonstration.from_dataset(support, tiny.tokenizer()).save_pretrained(tmp_path)


@pytest.mark.parametrize("mode", MODES)
def test_round_trip(support, tmp_path, mode):
    demonstration = Demonstration.from_dataset(support, tiny.tokenizer(), mode)
    demonstration.save_pretrained(tmp_path)
    assert Demonstration.from_pretrained(tmp_path) == demonstration


def test_no_field_falls_back_to_a_default(record):
    whole = json.loads(record.read_text())
    for name in whole:
        for broken in ({key: whole[key] for key in whole if key != name}, {**whole, name: [None]}):
            record.write_text(json.dumps(broken))
            with pytest.raises(DemoTrainerError, match=name):
                Demonstration.from_pretrained(record.parent)


def test_missing_damaged_and_too_new_are_told_apart(record):
    text = record.read_text()
    record.write_text(text.replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(DemoTrainerError, match=r"too new.*Upgrade"):
        Demonstration.from_pretrained(record.parent)
    record.write_text(text[:100])
    with pytest.raises(DemoTrainerError, match="is damaged"):
        Demonstration.from_pretrained(record.parent)
    record.unlink()
    with pytest.raises(DemoTrainerError, match="is missing"):
        Demonstration.from_pretrained(record.parent)


def test_only_the_vocabulary_identifies_a_tokenizer(support):
    demonstration = Demonstration.from_dataset(support, tiny.tokenizer())
    other = tiny.tokenizer(padding_side="left")
    other(["a", "b c"], padding=True, truncation=True, max_length=4)
    assert DemoTokenizer.wrap(other, demonstration).demonstration == demonstration
    other.add_tokens(["novel"])
    with pytest.raises(DemoTrainerError, match="different vocabulary"):
        DemoTokenizer.wrap(other, demonstration)


@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("placement", ["after", "before"])
def test_a_saved_tokenizer_adds_the_demonstration_once(support, tmp_path, name, placement):
    tokenizer = tiny.tokenizer(name)
    plain = tokenizer.encode("Toyota")
    demonstration = Demonstration.from_dataset(support, tokenizer, "TR", placement=placement)
    DemoTokenizer.wrap(tokenizer, demonstration).save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    again = DemoTokenizer.wrap(loaded, demonstration)
    own = tokenizer.encode(" Toyota", add_special_tokens=False)
    for one in (loaded, again, pickle.loads(pickle.dumps(again))):
        assert one.encode("Toyota") == [*demonstration.prefix_ids, *own, *demonstration.suffix_ids]
    assert tokenizer.encode("Toyota") == plain
