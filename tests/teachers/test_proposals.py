import numpy as np
import pytest

from demo_trainer import DemoTrainer
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.rules import Rules
from demo_trainer.data.schemes import Span
from demo_trainer.tagging.decoding import Decoder, new_decoding
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.teachers.first_tagger import leave_out
from demo_trainer.teachers.proposals import Proposal, doubted_words, find_repeats, propose
from tests.tiny import config, row

DECODER = Decoder(LabelSet(["O", "I-LOC", "I-PER"]), new_decoding("spans"))


def test_a_name_is_repeated_where_it_was_found_at_least_as_often_as_not():
    sentences = [text.split() for text in ("New York may win", "in New York may", "may York", "Ada may")]
    found = [[Span(0, 2, "LOC"), Span(2, 3, "PER")], [], [], []]
    repeats = find_repeats(sentences, found, read_sentences([row("Ada/PER left")]))
    assert [[one[:2] for one in own] for own in repeats] == [[], [(1, 3)], [], [(0, 1)]]


def test_a_rule_comes_before_the_tagger():
    scores, rules = np.eye(3)[[2, 0, 2, 0, 2]], Rules({"LOC": {"names": ["Lima"]}, "id": {"names": ["X"]}})
    found = propose([["Ada", "saw", "Lima", "in", "X"]], [scores], DECODER, ["LOC", "PER"], rules=rules)
    assert [tuple(one) for one in found] == [(0, 0, 1, [0, 1], "tagger"), (0, 2, 3, [1, 0], "rule")]


def test_a_left_out_sentence_gets_no_help_from_its_own_labels(trained, tmp_path):
    trainer = DemoTrainer(trained(), config(tmp_path))
    rows = [row("Toyota/ORG left Warsaw/LOC"), row("Marie/PER left Warsaw/LOC")]
    first, second = leave_out(trainer, read_sentences(rows))
    assert (first[0] @ trainer.labels.columns())[1] < 0.1 and (second[0] @ trainer.labels.columns())[2] < 0.1
    assert (first[2] @ trainer.labels.columns())[0] > 0.5
    assert leave_out(trainer, read_sentences(rows[:1]))[0] == pytest.approx(1 / len(trainer.labels.names))


def test_a_word_that_just_missed_being_proposed_is_doubted():
    outside = np.array([0.1, 0.6, *[0.95, 0.99] * 4])
    rows = np.stack([outside, 1 - outside, 0 * outside], axis=1)
    assert doubted_words([rows[2:], rows], DECODER, [Proposal(0, 0, 1, [0.9, 0])]) == [(1, 0), (1, 1)]
    assert doubted_words([rows[:1]], DECODER, [Proposal(0, 0, 1, [0.9, 0])]) == []


def test_the_words_next_to_a_span_teach_where_it_ends():
    outside = np.array([0.6, 0.6, 0.1, 0.6, 0.6, *[0.99] * 20])
    rows = np.stack([outside, 1 - outside, 0 * outside], axis=1)
    assert doubted_words([rows], DECODER, [Proposal(0, 2, 3, [0.9, 0])]) == [(0, 0), (0, 4)]
