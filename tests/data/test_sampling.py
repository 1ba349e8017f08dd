import json
from collections import Counter

import pytest

from demo_trainer import DemoTrainerError, load_corpus, sample_k_shot
from demo_trainer.data.sampling import fixed_sample
from tests.tiny import row, tags_of


def mentions(dataset):
    return Counter(tag[2:] for tags in tags_of(dataset) for tag in tags if tag.startswith("B-"))


def test_every_type_gets_k_mentions_and_the_seed_decides_which(support):
    drawn = [sample_k_shot(support, 3, seed) for seed in (1, 1, 2)]
    assert all(len(mentions(one)) == 3 and min(mentions(one).values()) >= 3 for one in drawn)
    assert drawn[0].to_list() == drawn[1].to_list() != drawn[2].to_list()


def test_a_rare_type_is_taken_whole_with_a_warning(caplog):
    drawn = sample_k_shot([row("Ana/B-PER"), *[row("Rome/B-LOC")] * 9], k=5)
    assert mentions(drawn) == {"PER": 1, "LOC": 5}
    assert "PER has only 1 mentions" in caplog.text


def test_nothing_to_sample():
    with pytest.raises(DemoTrainerError, match="no entity"):
        sample_k_shot([row("nothing here")], k=1)


def test_a_test_sample_is_fixed_and_not_the_head(held_out):
    assert (
        fixed_sample(held_out, 5).to_list() == fixed_sample(held_out, 5).to_list() != held_out.to_list()[:5]
    )


def test_the_papers_splits(corpora):
    train = load_corpus(corpora / "conll2003/train.txt")
    splits = json.loads((corpora / "conll2003/support_sets.json").read_text())
    train = train.add_column("index", list(range(len(train))))
    drawn = {
        k: {
            seed: list(sample_k_shot(train, int(k), int(seed))["index"])
            for seed in ("11", "42", "55", "87", "21")
        }
        for k in ("5", "10", "20")
    }
    assert drawn == splits
