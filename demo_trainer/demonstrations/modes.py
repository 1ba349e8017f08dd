"""The six demonstration modes of Zhang et al. 2022."""

import random
from collections.abc import Iterable, Mapping, Sequence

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


def randomise(
    segments: Sequence[Sequence[int]], pool: Sequence[int], length_ratio: float, seed: int
) -> list[list[int]]:
    """Replace each segment with random tokens, `length_ratio` times as many."""
    rng = random.Random(seed)
    return [[rng.choice(pool) for _ in range(max(1, int(len(ids) * length_ratio)))] for ids in segments]
