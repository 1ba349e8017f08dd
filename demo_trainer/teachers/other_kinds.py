"""Common kinds of name. They say what to leave out, and what a type's bare name does not say."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .voting import cloze_scores

OTHER_KINDS = (
    ("person", "man", "woman"),
    ("city", "country", "place"),
    ("company", "organization", "team"),
    ("nationality", "language", "adjective"),
    ("event", "tournament", "holiday"),
    ("book", "song", "movie"),
    ("product", "device", "brand"),
    ("date", "year", "day"),
    ("number", "price", "amount"),
    ("organ", "tissue", "cell"),
    ("food", "dish", "drink"),
)

_SAME_KIND_CORRELATION = 0.5
_HANDICAP = 1.0  # The text was chosen for the wanted types, so those are more likely.


def with_other_kinds(logits: np.ndarray, wanted: Sequence[Sequence[str]]) -> np.ndarray:
    """Scores of the wanted types, and then of the other kinds. `logits` has the words of both, in order.

    A kind is left out if it is a wanted type by another name: if their scores rise and fall together
    over the spans.
    """
    kinds, count = [*wanted, *OTHER_KINDS], len(wanted)
    sizes = np.array([*map(len, kinds)])
    scores = cloze_scores(logits, sizes.tolist())
    scores = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-9)
    is_kept = (scores[:, :count].T @ scores / len(scores)).max(axis=0) < _SAME_KIND_CORRELATION
    is_kept[:count] = True
    scores = cloze_scores(logits[:, is_kept.repeat(sizes)], sizes[is_kept].tolist())
    scores[:, count:] -= _HANDICAP
    return scores


def share_out_kinds(
    close: Mapping[str, Sequence[str]], strength: Callable[[str, Sequence[str]], float]
) -> tuple[dict[str, list[str]], list[str]]:
    """The words of the kinds that each type gets, and those of the kinds that none gets.

    A language model calls Lima a city, and hardly ever a location. So a kind goes to a type that has one of
    its words in `close`; of several, to the one whose mentions have the greatest `strength` for it.
    """
    named: dict[str, list[str]] = {type_: [] for type_ in close}
    rest: list[str] = []
    for kind in OTHER_KINDS:
        if rivals := {type_: strength(type_, kind) for type_, own in close.items() if set(own) & set(kind)}:
            named[max(rivals, key=rivals.__getitem__)] += kind
        else:
            rest += kind
    return named, rest
