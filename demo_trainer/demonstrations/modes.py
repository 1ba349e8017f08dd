"""The six demonstration modes of Zhang et al. 2022."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..errors import DemoTrainerError

ABBREVIATIONS = {
    "NO": "none",
    "ST": "standard",
    "SW": "wrong_labels",
    "SN": "no_labels",
    "TR": "random_vocab",
    "SR": "random_support",
}
MODES = tuple(ABBREVIATIONS.values())
RANDOM_MODES = ("random_vocab", "random_support")


def resolve_mode(mode: str) -> str:
    """The full name of a mode, given that or the paper's abbreviation."""
    name = ABBREVIATIONS.get(str(mode).upper(), str(mode).lower())
    if name not in MODES:
        choices = ", ".join(f"{full} ({short})" for short, full in ABBREVIATIONS.items())
        raise DemoTrainerError(f"The demonstration mode is {mode!r}; choose one of: {choices}.")
    return name


def rotate(labels: Sequence[str]) -> list[str]:
    """Each label's successor, the last wrapping to the first."""
    return [*labels[1:], *labels[:1]]


def vocabulary_pool(vocabulary: Mapping[str, int], special_ids: Iterable[int]) -> list[int]:
    """The ids that `random_vocab` draws from: entries that start or end with an ASCII letter or digit."""
    special = set(special_ids)
    return sorted(
        id_
        for token, id_ in vocabulary.items()
        if id_ not in special and any(char.isascii() and char.isalnum() for char in token[:1] + token[-1:])
    )


def random_pool(mode: str, tokenizer: Any, support_ids: Callable[[], list[list[int]]]) -> list[int]:
    """The ids that a mode draws from; none if it is not random."""
    if mode == "random_vocab":
        return vocabulary_pool(tokenizer.get_vocab(), tokenizer.all_special_ids)
    return sorted({id_ for row in support_ids() for id_ in row}) if mode == "random_support" else []


def randomise(
    segments: Sequence[Sequence[int]], pool: Sequence[int], length_ratio: float, seed: int
) -> list[list[int]]:
    """Replace each segment with random tokens, `length_ratio` times as many."""
    rng = random.Random(seed)
    return [[rng.choice(pool) for _ in range(max(1, int(len(ids) * length_ratio)))] for ids in segments]
