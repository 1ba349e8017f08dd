import numpy as np
import pytest

from demo_trainer.data.sentences import read_sentences
from demo_trainer.tagging.labels import LabelSet
from demo_trainer.teachers import voting
from demo_trainer.teachers.proposals import propose, spans_often_touch
from tests.tiny import row


def test_a_word_counts_by_its_rise_above_its_own_mean():
    # The first word always wins, but its mean is 0.8: the second span has 0.7 / 0.8 against 0.3 / 0.2.
    scores = voting.cloze_scores(np.log([[0.9, 0.1], [0.7, 0.3]]), [1, 1])
    assert np.exp(scores) == pytest.approx(np.array([[9 / 13, 4 / 13], [7 / 19, 12 / 19]]))


def test_more_words_give_a_type_no_lead():
    assert np.exp(voting.cloze_scores(np.zeros((2, 4)), [3, 1])) == pytest.approx(np.full((2, 2), 0.5))


def test_repeats_share_their_mean_whatever_their_case():
    scores = voting.average_repeats(np.array([[1.0], [5.0], [3.0]]), ["Paris", "Ada", "PARIS"])
    assert scores.tolist() == [[2.0], [5.0], [2.0]]


def test_a_span_follows_its_neighbours_against_a_weak_cloze():
    cloze = np.log([[0.4, 0.6], *[[0.9, 0.1]] * 4, *[[0.1, 0.9]] * 5])
    states = np.array([*[[1.0, 0.0]] * 5, *[[0.0, 1.0]] * 5, [1.0, 0.0], [0.0, 1.0]])
    typed = voting.type_spans(cloze, np.ones((10, 2)), list("abcdefghij"), states, [0, 1], 0.15)
    assert typed.argmax(axis=1).tolist() == [0] * 5 + [1] * 5


def test_each_type_loses_its_own_least_confident_spans():
    first = np.array([0.99, 0.98, 0.97, 0.96, 0.95, 0.4, 0.3, 0.2, 0.25, 0.35])
    is_entity = np.array([0.6, *[1.0] * 9])
    kept = voting.keep_confident(np.stack([first, 1 - first], axis=1), is_entity)
    assert kept.tolist() == [-1, 0, 0, 0, -1, -1, 1, 1, 1, 1]


def test_a_span_that_both_doubt_is_rejected():
    first = np.array([0.99, 0.98, 0.97, 0.96, 0.6])
    kept = voting.keep_confident(np.stack([first, 1 - first], axis=1), np.array([1, 1, 1, 1, 0.6]))
    assert kept.tolist() == [0, 0, 0, 0, voting.REJECTED]


def test_a_tagger_that_doubts_every_span_still_teaches():
    kept = voting.keep_confident(np.ones((5, 1)), np.array([0.55, 0.6, 0.6, 0.7, 0.8]))
    assert kept.tolist() == [-1, 0, 0, 0, 0]


def test_doubt_about_the_type_does_not_hide_or_cut_a_span():
    labels = LabelSet(["O", "I-LOC", "I-PER"])
    scores = np.array([[0.4, 0.35, 0.25], [0.0, 0.25, 0.75], [0.6, 0.4, 0.0], [0.0, 1.0, 0.0]])
    joined = propose([scores], labels, split_types=False)
    assert [one[:3] for one in joined] == [(0, 0, 2), (0, 3, 4)]
    assert joined[0].types == pytest.approx([0.3, 0.5])
    assert [one[1:3] for one in propose([scores], labels, split_types=True)] == [(0, 1), (1, 2), (3, 4)]


def test_bio_keeps_two_spans_of_one_type_apart():
    found = propose([np.eye(3)[[0, 1, 0, 2]]], LabelSet(["B-PER", "I-PER", "O"]), split_types=False)
    assert [one[1:3] for one in found] == [(0, 2), (2, 3)]


def test_the_support_set_tells_whether_spans_touch():
    assert spans_often_touch(read_sentences([row("a 1990/B-YEAR comedy/B-GENRE")]))
    assert not spans_often_touch(read_sentences([row("a comedy/B-GENRE of 1990/B-YEAR")]))
