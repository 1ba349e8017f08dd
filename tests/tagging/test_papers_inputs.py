"""The paper's runs must see the same inputs in every release, or their records lose their meaning."""

import hashlib
import json
from pathlib import Path

import pytest
import yaml

from demo_trainer import DemoConfig
from tests import tiny

PAPER = yaml.safe_load((Path(__file__).parents[2] / "recipes/configs/zhang2022.yaml").read_text())
ODD = tiny.row("2. U.S./B-LOC (AP) O'Neill's/B-PER 東京/B-LOC e-mail [SEP] $3.5 ,")

# Made with the code of version 0.1.0.
PINNED = {
    ("bert", "standard"): "9ac6ac449c5f80ad",
    ("bert", "random_support"): "edaabbe933c43b5a",
    ("roberta", "standard"): "af1a26e72864e30f",
    ("roberta", "none"): "468dcf0a731455e4",
    ("xlm-roberta", "wrong_labels"): "5c7c646d2fded3e6",
}


@pytest.mark.parametrize(("name", "mode"), PINNED)
def test_the_papers_encoded_inputs_are_those_of_the_first_release(base, support, tmp_path, name, mode):
    rows = [
        {"tokens": words, "ner_tags": tags}
        for words, tags in zip(support["tokens"], tiny.tags_of(support), strict=True)
    ]
    settings = {key: value for key, value in PAPER.items() if key in DemoConfig.__dataclass_fields__}
    settings.update(demo_mode=mode, learning_rate=2e-5, max_length=96)
    trainer = tiny.trainer(base(name), [*rows, ODD], tmp_path, **settings)
    features = trainer.get_train_dataloader().dataset
    batch = trainer.data_collator([features[at] for at in range(len(features))])
    encoded = json.dumps([batch[key].tolist() for key in ("input_ids", "attention_mask", "labels")])
    assert hashlib.sha256(encoded.encode()).hexdigest()[:16] == PINNED[name, mode]
