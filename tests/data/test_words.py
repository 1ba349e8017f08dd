import pytest

from demo_trainer.data.words import WORD_PATTERNS, infer_word_splitting, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Born in America.", "Born in America ."),
        ("Dr. J. O'Neill (U.S.) paid 3.5, or 1,200!", "Dr. J. O'Neill ( U.S. ) paid 3.5 , or 1,200 !"),
        ("Ana's  C++\ncode", "Ana 's C++ code"),
        ("Jose\u0301👍🏽ok", "Jose\u0301 👍🏽 ok"),
        ("東京へIBM", "東 京 へ IBM"),
        ("a \u200b b", "a b"),
    ],
)
def test_punctuation_rule(text, words):
    assert [text[a:b] for a, b in split_words(text, WORD_PATTERNS["punctuation"])] == words.split(" ")


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("He left , then slept .", "punctuation"),
        ("He left, then slept.", "whitespace"),
        ("東 京 へ", "character"),
    ],
)
def test_the_rule_follows_the_training_data(words, rule):
    assert infer_word_splitting(words.split()) == rule
