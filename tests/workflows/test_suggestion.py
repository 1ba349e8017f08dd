import json

import numpy as np
import pytest

from demo_trainer import Tagger, load_corpus
from demo_trainer.cli.main import main
from demo_trainer.data.embedded import embedded_path
from demo_trainer.tagging.encoding import Tokenized
from demo_trainer.workflows.suggestion import rank_doubts, rank_scores, word_doubts


def ranked(doubts, count):
    """Each sentence is a dict from its words to their doubt."""
    return rank_doubts([list(one.items()) for one in doubts], count)


def test_a_word_is_as_doubtful_as_its_most_doubtful_token():
    units = [(0, 2), (2, 5), (5, 5), (7, 9), (9, 9)]  # Two are blank.
    tokenized = Tokenized("Kiran  ok ", [(0, 5), (7, 9)], None, [], [], units)
    probabilities = np.array([[1 - doubt, doubt] for doubt in (0.125, 0.25, 0.5, 0.0, 0.5)])
    assert word_doubts(tokenized, probabilities) == [("Kiran", 0.25), ("ok", 0.0)]
    assert word_doubts(Tokenized("", [], None, [], [], []), probabilities[:0]) == []


def test_doubt_comes_first_and_a_settled_word_counts_no_more():
    assert ranked([{"a": 0.0}, {"b": 0.2}, {"c": 0.5, "d": 0.4}, {"c": 0.4}], 9) == [2, 1, 0, 3]


def test_a_frequent_word_and_a_short_sentence_come_first():
    assert ranked([{"a": 0.3}, {"b": 0.3}, {"b": 0.3}], 1) == [1]
    assert ranked([{"a": 0.3, "x": 0.0}, {"b": 0.3}], 1) == [1]


def test_suggestions_are_new_sentences_with_the_taggers_entities(trained, tmp_path, support, held_out):
    pool, out = tmp_path / "pool.txt", tmp_path / "next.jsonl"
    known, new = ([" ".join(words) for words in one["tokens"]] for one in (support, held_out))
    pool.write_text("\n".join([*known, *new[:4]]), encoding="utf-8")
    command = ["suggest", trained(), "--unlabeled_file", pool, "--exclude", embedded_path("train")]
    command = list(map(str, [*command, "--count", 3, "--output_file", out]))
    main(command)
    rows = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]
    texts = [row["text"] for row in rows]
    assert len(set(texts)) == len(load_corpus(out)) == 3 and set(texts) < set(new)
    expected = [[one["word"] for one in found] for found in Tagger.from_pretrained(trained())(texts)]
    assert [[one["word"] for one in row["entities"]] for row in rows] == expected
    with pytest.raises(SystemExit, match="may hold your corrections"):
        main(command)


def test_a_classifier_offers_its_closest_calls_of_each_class():
    scores = {"sure": [0.9, 0.1], "close": [0.52, 0.48], "near": [0.6, 0.4], "other": [0.3, 0.7]}
    ranks = rank_scores(np.array(list(scores.values())), multi_label=False, count=3)
    assert [list(scores)[at] for at in ranks] == ["close", "other", "near"]
