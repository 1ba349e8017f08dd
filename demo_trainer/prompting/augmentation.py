"""The text augmentations of Wei and Zou 2019 (EDA)."""

import random
import string

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .wordnet import find_wordnet

_OPERATIONS = ("synonym_replacement", "random_insertion", "random_swap", "random_deletion")
AUGMENTATIONS = (*_OPERATIONS, "eda")


class Augmenter:
    """Changes about `rate` of a text's words. `eda` takes one of the four operations at random."""

    def __init__(self, name: str, rate: float) -> None:
        self._name, self._rate = name, rate
        self._wordnet = None if name in ("random_swap", "random_deletion") else find_wordnet()

    def __call__(self, text: str, rng: random.Random) -> str:
        words = text.split()
        if not words:
            return text
        operation = rng.choice(_OPERATIONS) if self._name == "eda" else self._name
        count = max(1, int(self._rate * len(words)))
        if operation == "random_deletion":
            words = [word for word in words if rng.random() >= self._rate] or [rng.choice(words)]
        elif operation == "random_swap":
            for _ in range(count if len(words) > 1 else 0):
                first, second = rng.sample(range(len(words)), 2)
                words[first], words[second] = words[second], words[first]
        else:
            for at, core, synonym in self._synonyms(words, count, rng):
                if operation == "synonym_replacement":
                    words[at] = words[at].replace(core, synonym, 1)
                else:
                    words.insert(rng.randrange(len(words) + 1), synonym)
        return " ".join(words)

    def _synonyms(self, words: list[str], count: int, rng: random.Random) -> list[tuple[int, str, str]]:
        assert self._wordnet is not None
        chosen: list[tuple[int, str, str]] = []
        for at in rng.sample(range(len(words)), len(words)):
            core = words[at].strip(string.punctuation)
            is_content = core.isalpha() and core.lower() not in ENGLISH_STOP_WORDS
            if len(chosen) < count and is_content and (synonyms := self._wordnet.synonyms(core)):
                chosen.append((at, core, rng.choice(synonyms)))
        return chosen
