import numpy as np
import pytest

from demo_trainer.teachers import voting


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
    typed = voting.type_spans(cloze, list("abcdefghij"), states, {10: 0, 11: 1})
    assert typed.argmax(axis=1).tolist() == [0] * 5 + [1] * 5


def test_each_type_loses_its_own_least_confident_spans():
    first = np.array([0.99, 0.98, 0.97, 0.96, 0.95, 0.4, 0.3, 0.2, 0.25, 0.35])
    is_entity = np.array([0.6, *[1.0] * 9])
    doubts = voting.doubted_spans(np.stack([first, 1 - first], axis=1), is_entity)
    assert np.flatnonzero(doubts).tolist() == [0, 4, 5]


def test_a_tagger_that_doubts_every_span_still_teaches():
    doubts = voting.doubted_spans(np.ones((5, 1)), np.array([0.55, 0.6, 0.6, 0.7, 0.8]))
    assert np.flatnonzero(doubts).tolist() == [0]


def test_a_settled_span_keeps_its_type_against_all_votes():
    typed = voting.type_spans(np.log([[0.99, 0.01]] * 3), list("aaa"), np.ones((3, 2)), {1: 1})
    assert typed[1].tolist() == [0, 1]


def test_context_can_give_one_name_two_types():
    scores, states = np.log([[0.9, 0.1]] * 5 + [[0.1, 0.9]] * 5), np.eye(2).repeat(5, axis=0)
    typed = voting.type_spans(scores, ["Leeds", *"abcdefgh", "Leeds"], states, {})
    assert typed[[0, -1]].argmax(axis=1).tolist() == [0, 1]


def test_the_cloze_retypes_only_spans_of_a_type_that_it_knows():
    cloze, tagger = np.log([[0.001, 0.998, 0.001]] * 2), np.array([[0.9, 0.05, 0.05], [0.05, 0.05, 0.9]])
    voted = voting.add_votes(cloze, tagger, np.array([0.0, 1.0, 1.0]), np.full(3, 0.5))
    assert voted.argmax(axis=1).tolist() == [0, 1]
