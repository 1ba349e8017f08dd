import random

import pytest

from demo_trainer import DemoTrainerError
from demo_trainer.prompting.augmentation import AUGMENTATIONS, Augmenter
from demo_trainer.prompting.wordnet import find_wordnet

TEXT = "the cars were in a movie, and we were not in it"


@pytest.fixture(scope="module")
def wordnet():
    return find_wordnet()


def variants(name, text=TEXT, rate=0.1):
    augment = Augmenter(name, rate)
    return [augment(text, random.Random(seed)).split() for seed in range(60)]


def test_synonyms_of_inflected_words(wordnet):
    assert {"automobile", "cable car"} <= set(wordnet.synonyms("Cars")) and "car" not in wordnet.synonyms(
        "cars"
    )
    assert "kid" in wordnet.synonyms("children") and wordnet.synonyms("galore") == ["abounding"]
    assert wordnet.synonyms("qwzx") == []


def test_replacement_and_insertion_use_content_words(wordnet):
    replaced = {TEXT.replace(word, other) for word in ("cars", "movie") for other in wordnet.synonyms(word)}
    assert {" ".join(words) for words in variants("synonym_replacement")} <= replaced
    for words in variants("random_insertion"):
        remaining = iter(words)
        assert len(words) > 12 and all(word in remaining for word in TEXT.split())
    assert {(len(words) > 12) - (len(words) < 12) for words in variants("eda")} == {-1, 0, 1}


def test_swap_and_deletion():
    text = " ".join(map(str, range(10)))
    assert {
        sum(word != str(at) for at, word in enumerate(words)) for words in variants("random_swap", text)
    } == {2}
    assert sum(map(len, variants("random_deletion", text))) / 600 == pytest.approx(0.9, abs=0.04)
    assert {len(words) for words in variants("random_deletion", text, rate=1)} == {1}


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_a_text_with_nothing_to_change_survives(name):
    assert variants(name, "?") == [["?"]] * 60


def test_a_missing_wordnet_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(DemoTrainerError, match=r"pip install.*wordnet"):
        Augmenter("eda", 0.1)
    assert Augmenter("random_swap", 0.1)("a b", random.Random(0)) == "b a"
