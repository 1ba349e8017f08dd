"""What a file says nothing about: words that are tagged `-`, and types that a sheet has no column for."""

from pathlib import Path

import pytest

from demo_trainer import load_corpus
from demo_trainer.data.merging import merge_corpora
from demo_trainer.data.rows import read_sentences
from tests.data.test_formats import mentions, read

EXPORTS, SHEETS = Path(__file__).with_name("exports"), Path(__file__).with_name("sheets")


@pytest.mark.parametrize("name", ["unknown_tag_dash.jsonl", "unknown_tag_dash.conll"])
def test_a_dash_is_not_known(name):
    dataset = load_corpus(EXPORTS / name)
    (sentence,) = read_sentences(dataset)
    assert (mentions([sentence]), sentence.ignored) == ([("Nora Quist", "PER"), ("Bergen", "LOC")], ((3, 4),))
    assert dataset.features["ner_tags"].feature.names == ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]


def test_a_dash_among_the_names_of_integer_tags():
    dataset = load_corpus([{"tokens": ["a", "b", "c"], "tags": [1, 1, 2]}], label_names=["O", "-", "U-X"])
    assert dataset[0] == {"tokens": ["a", "b", "c"], "ner_tags": [0, 0, 1], "ignored_spans": [[0, 2]]}


def test_a_corpus_that_writes_a_dash_for_o(tmp_path):
    (sentence,), report = read(tmp_path, "Ana B-PER\nhas -\nleft -\n")
    assert (sentence.ignored, report.counts) == ((), {"dash_as_outside": 2})


def test_a_later_sheet_leaves_alone_the_types_that_it_has_no_column_for():
    _, anvil, skates = read_sentences(merge_corpora([SHEETS / "typed.txt", SHEETS / "later.csv"], None))
    assert mentions([anvil, skates]) == [("Ana", "person"), ("Anvil", "product"), ("Tom", "person")]
    assert (anvil.labelled_types, skates.labelled_types) == (None, ("person",))


def test_earlier_labels_follow_another_split_into_words(tmp_path):
    (tmp_path / "a.conll").write_text("Ana B-city\nhas O\nAnvil B-product\n- I-product\n2 I-product\nnow -\n")
    (tmp_path / "b.csv").write_text("text,person\nAna has Anvil-2 now,Ana\n")
    (sentence,) = read_sentences(merge_corpora([tmp_path / "a.conll", tmp_path / "b.csv"], None))
    assert (mentions([sentence]), sentence.ignored) == (
        [("Ana", "person"), ("Anvil-2", "product")],
        ((3, 4),),
    )


def test_a_column_in_another_letter_case_is_the_same_type(tmp_path):
    (tmp_path / "b.csv").write_text("text,Person\nAna bought the Anvil.,\n")
    _, anvil = read_sentences(merge_corpora([SHEETS / "typed.txt", tmp_path / "b.csv"], None))
    assert mentions([anvil]) == [("Anvil", "product")]
