import pytest
import torch
from torch.utils.data import DataLoader
from transformers import AutoTokenizer, DataCollatorForTokenClassification

from demo_trainer import DemoDataCollator, Demonstration, DemoTrainerError
from tests import tiny
from tests.processes import python

TOKENIZER = tiny.tokenizer()


@pytest.fixture(scope="module")
def demonstration(support):
    return Demonstration.from_dataset(support, TOKENIZER, max_length=96)


def aligned(row, tokenizer=TOKENIZER, **kwargs):
    encoded = tokenizer(row["tokens"], is_split_into_words=True, **kwargs)
    words = encoded.word_ids()
    labels = [-100 if w is None or w == words[i - 1] else row["ner_tags"][w] for i, w in enumerate(words)]
    return {**encoded, "labels": labels}


def test_it_is_the_stock_batch_with_the_demonstration_appended(support, demonstration):
    features = [aligned(support[index]) for index in range(4)]
    stock = DataCollatorForTokenClassification(TOKENIZER)(features)
    batch = DemoDataCollator(TOKENIZER, demonstration)(features)
    width, extra = stock["labels"].shape[1], len(demonstration.input_ids)
    assert batch.keys() == stock.keys()
    assert {tuple(value.shape) for value in batch.values()} == {(4, width + extra)}
    assert batch["labels"][:, :width].equal(stock["labels"]) and (batch["labels"][:, width:] == -100).all()
    assert not batch["token_type_ids"].any()
    for feature, ids, mask in zip(features, batch["input_ids"], batch["attention_mask"], strict=True):
        *own, last = feature["input_ids"]
        assert ids[mask.bool()].tolist() == [*own, *demonstration.input_ids, last]


def test_raw_padded_and_framed_features_give_the_same_batch(support, demonstration, tmp_path):
    collator = DemoDataCollator(TOKENIZER, demonstration)
    collator.tokenizer.save_pretrained(tmp_path)
    saved, rows = AutoTokenizer.from_pretrained(tmp_path), [support[0], support[1]]
    expected = collator([aligned(row) for row in rows])
    for batch in (
        collator(rows),
        collator([{**row, "ner_tags": tags} for row, tags in zip(rows, tiny.tags_of(support), strict=False)]),
        collator([aligned(row, padding="max_length", max_length=40) for row in rows]),
        DemoDataCollator(saved, demonstration)([aligned(row, saved) for row in rows]),
        DemoDataCollator.from_pretrained(tmp_path)(rows),
    ):
        assert batch["input_ids"].equal(expected["input_ids"]) and batch["labels"].equal(expected["labels"])


def test_a_long_input_gets_a_shorter_demonstration_and_keeps_every_label(support, caplog):
    demonstration = Demonstration.from_dataset(support, TOKENIZER, max_length=96, template="no_context")
    collator, long = (
        DemoDataCollator(TOKENIZER, demonstration),
        {"tokens": ["Paris"] * 85, "ner_tags": [*range(85)]},
    )
    batch = collator([aligned(long), aligned(support[0])])
    assert batch["labels"][0][batch["labels"][0] != -100].tolist() == long["ner_tags"]
    assert TOKENIZER.decode(batch["input_ids"][0][86:]).startswith("[SEP] Warsaw is LOC. [SEP]")
    assert len(batch["input_ids"]) == 2 and "1 of 1 inputs so far" in caplog.text
    with pytest.raises(DemoTrainerError, match="has 97 tokens, and the model reads 96"):
        collator([{"tokens": ["Paris"] * 95}])


def test_padding_options(support, demonstration):
    fixed = DemoDataCollator(
        TOKENIZER, demonstration, padding="max_length", max_length=90, label_pad_token_id=-1
    )
    assert fixed([support[0]])["labels"].shape == (1, 90) and fixed([support[0]])["labels"].min() == -1
    rounded = DemoDataCollator(TOKENIZER, demonstration, pad_to_multiple_of=16, return_tensors="np")
    assert rounded([{"tokens": ["a"]}])["input_ids"].shape[1] % 16 == 0


def test_in_a_dataloader_with_a_worker(support, demonstration):
    collator = DemoDataCollator(TOKENIZER, demonstration)
    (batch,) = DataLoader(support, batch_size=len(support), collate_fn=collator, num_workers=1)
    torch.testing.assert_close(batch, collator(support.to_list()))


def test_removed_columns_are_explained(demonstration):
    with pytest.raises(DemoTrainerError, match="remove_unused_columns=False"):
        DemoDataCollator(TOKENIZER, demonstration)([{}])


def test_imports_are_light():
    code = (
        "import sys, demo_trainer; print('torch' in sys.modules); demo_trainer.DemoDataCollator;"
        "print('demo_trainer.tagging.trainer' in sys.modules)"
    )
    assert python("-c", code, fresh=True).split() == ["False", "False"]
