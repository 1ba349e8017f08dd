from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer import Demonstration
from demo_trainer.data.schemes import Span
from demo_trainer.data.sentences import Sentence
from demo_trainer.tagging.encoding import IGNORE, Encoder, cut_windows
from demo_trainer.tagging.labels import LabelSet
from tests import tiny

AWKWARD = ["", " ", "\u200b", "\xad", "[SEP]", "</s>", "<mask>", "[MASK]", "U.S.", "東京", "x" * 70]
WORDS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=6), min_size=1, max_size=25)


@cache
def encoder(name):
    tokenizer = tiny.tokenizer(name)
    return Encoder(tokenizer, Demonstration.from_dataset([tiny.row("Paris/B-LOC")], tokenizer, max_length=32))


@given(st.integers(0, 300), st.integers(1, 40), st.floats(0, 0.5))
def test_windows_fit_and_give_each_token_one_owner_with_context(length, room, share):
    overlap = int(room * share)
    windows = cut_windows(length, room, overlap)
    assert [i for one in windows for i in range(one.own_start, one.own_end)] == list(range(length))
    for start, end, own_start, own_end in windows:
        assert 0 <= start <= own_start <= own_end <= end <= min(length, start + room)
        assert start == 0 or own_start - start >= overlap // 2
        assert end == length or end - own_end >= overlap // 2


@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta"])
@given(words=WORDS)
def test_each_word_is_labelled_once_on_its_first_token(name, words):
    encode = encoder(name)
    (tokenized,) = encode.tokenize([words])
    batch = encode.frame(encode.pieces(tokenized, range(len(words))))
    labelled = batch["labels"] != IGNORE
    assert batch["labels"][labelled].tolist() == list(range(len(words)))
    assert batch["input_ids"][labelled].tolist() == [encode.tokenize([[word]])[0].ids[0] for word in words]
    assert batch["input_ids"].shape[1] <= 32
    assert encode.demonstration.separator_token_id not in tokenized.ids


@pytest.mark.parametrize("prefixes", ["BI", "BIES", "BILU", "BMES"])
def test_a_models_own_scheme_is_written_and_read(prefixes):
    labels = LabelSet([*(f"{prefix}-X" for prefix in prefixes), "O"])
    spans = (Span(0, 1, "X"), Span(1, 4, "X"), Span(5, 7, "X"))
    assert tuple(labels.decode(labels.encode(Sentence(tuple("abcdefgh"), spans)))) == spans
