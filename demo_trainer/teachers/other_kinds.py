"""Common kinds of name. They say what a type's bare name does not."""

from collections.abc import Callable, Mapping, Sequence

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
