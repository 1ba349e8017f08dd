import hashlib
import re
from functools import partial

import pytest

from demo_trainer import Demonstration, DemoTrainerError, load_corpus, sample_k_shot
from tests import tiny
from tests.tiny import row

SUPPORT = [row("Ana/B-PER left Paris/B-LOC"), row("Bo/B-PER won"), row("Bo/B-PER saw Rome/B-LOC")]
TOKENIZER = tiny.tokenizer()
build = partial(Demonstration.from_dataset, SUPPORT, TOKENIZER)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "[SEP] Ana left Paris Paris is LOC . [SEP] Bo won Bo is PER ."),
        ({"mode": "SW"}, "[SEP] Ana left Paris Paris is PER . [SEP] Bo won Bo is LOC ."),
        ({"mode": "no_labels"}, "[SEP] Ana left Paris [SEP] Bo won"),
        ({"mode": "NO"}, ""),
        ({"template": "no_context"}, "[SEP] Paris is LOC . [SEP] Bo is PER ."),
        ({"template": "lexical"}, "[SEP] Ana left LOC [SEP] PER won"),
        ({"template": "{type} : {entity}"}, "[SEP] LOC : Paris [SEP] PER : Bo"),
        ({"template": "{entity}", "examples": {"LOC": "Rome"}}, "[SEP] Rome [SEP] Bo"),
        ({"template": "{context}", "examples": [row("Dear Cy/B-PER")]}, "[SEP] Ana left Paris [SEP] Dear Cy"),
    ],
)
def test_text_and_ids(options, text):
    demonstration = build(**options)
    assert demonstration.text == text
    assert list(demonstration.input_ids) == TOKENIZER.encode(text, add_special_tokens=False)


def test_random_selection_follows_its_seed():
    assert build(selection="random", seed=3) == build(selection="random", seed=3)
    assert len({build(selection="random", seed=seed).text for seed in range(10)}) > 1


def segment_lengths(demonstration):
    marks = "".join("|" if id_ == TOKENIZER.sep_token_id else "x" for id_ in demonstration.input_ids)
    return [len(part) for part in marks.split("|")[1:]]


@pytest.mark.parametrize("mode", ["random_vocab", "random_support"])
@pytest.mark.parametrize("ratio", [0, 0.5, 1, 2])
def test_random_modes_scale_each_context(mode, ratio):
    expected = [max(1, int(length * ratio)) for length in segment_lengths(build("SN"))]
    assert segment_lengths(build(mode, length_ratio=ratio)) == expected


def test_random_modes_draw_from_their_pools():
    own = {id_ for one in SUPPORT for id_ in TOKENIZER.encode(" ".join(one["tokens"]))}
    assert set(build("SR", length_ratio=5).input_ids) <= own
    assert not set(build("TR", length_ratio=5).input_ids) <= own
    assert build("TR", seed=1).input_ids == build("TR", seed=1).input_ids != build("TR", seed=2).input_ids


def test_contexts_shrink_around_their_entities_before_a_type_is_left_out(caplog):
    caplog.set_level("INFO", "demo_trainer")
    support = [row(f"{'the ' * 30}Paris/B-T{n:02}{' in' * 30}") for n in range(18)]
    demonstration = Demonstration.from_dataset(support, TOKENIZER, max_length=400, share=0.75)
    assert demonstration.room >= 398 // 4
    assert len(re.findall(r"the Paris in (?:in )*Paris is T\d\d \.", demonstration.text)) == 18
    assert "shows 18 of the 18 types" in caplog.text
    small = Demonstration.from_dataset(support, TOKENIZER, max_length=64)
    assert (len(small.labels), small.text.count("[SEP]")) == (
        37,
        2,
    ) and "shows 2 of the 18 types" in caplog.text


@pytest.mark.parametrize("name", ["bert", "roberta", "xlm-roberta"])
def test_special_tokens_and_braces_in_examples_are_text(name):
    tokenizer = tiny.tokenizer(name)
    support = [{"tokens": ["[SEP]", "</s>", "<mask>", "[MASK]", "{type}"], "ner_tags": [*"OOOO", "B-X"]}]
    demonstration = Demonstration.from_dataset(support, tokenizer)
    assert demonstration.text.endswith("{type} {type} is X .")
    assert not set(demonstration.input_ids[1:]) & set(tokenizer.all_special_ids)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "best"}, "choose one of: none"),
        ({"template": "{entity.__class__}"}, "cannot be filled"),
        ({"template": "{entity"}, "malformed"),
        ({"examples": {"PER": "Cy"}}, r"no PER mention 'Cy'.*\['Ana', 'Bo'\]"),
        ({"length_ratio": 2}, "only the modes"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(DemoTrainerError, match=message):
        build(**options)


def test_table_6_of_the_paper(corpora):
    """The hashes are of the paper's printed strings, without spaces and hyphens."""
    support = sample_k_shot(load_corpus(corpora / "conll2003/train.txt"), k=5, seed=42)
    printed = {"ST": "920e49b1974e239b", "SW": "aad82223304f87f0", "SN": "cd4161ab5f8d879b"}
    for mode, digest in printed.items():
        text = Demonstration.from_dataset(support, TOKENIZER, mode, max_length=4096).text
        assert hashlib.sha256(re.sub(r"[\s-]", "", text).encode()).hexdigest()[:16] == digest, mode
