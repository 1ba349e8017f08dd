"""Common kinds of name. They say what to leave out, and what a type's bare name does not say."""

from collections.abc import Mapping, Sequence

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


def share_out_kinds(close: Mapping[str, Sequence[str]]) -> tuple[dict[str, list[str]], list[str]]:
    """Give each kind's words to the type that has one of them earliest in its list; and return the rest.

    A language model calls Lima a city, and hardly ever a location. A kind that two types name equally,
    as CITY and COUNTRY do, is too coarse for either.

    Example:
        >>> named, rest = share_out_kinds({"LOC": ["location", "place"], "SHOP": ["shop", "store", "place"]})
        >>> named, "city" in rest, "person" in rest
        ({'LOC': ['city', 'country', 'place']}, False, True)
    """
    named: dict[str, list[str]] = {}
    rest: list[str] = []
    for kind in OTHER_KINDS:
        places = [(at, type_) for type_, own in close.items() for at, word in enumerate(own) if word in kind]
        owners = [type_ for at, type_ in places if at == min(places)[0]]
        if len(owners) == 1:
            named.setdefault(owners[0], []).extend(kind)
        elif not owners:
            rest += kind
    return named, rest
