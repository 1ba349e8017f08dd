"""Rules: the known names and the patterns of each type. docs/how-to/rules.md describes them."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ..errors import DataError
from .rules_files import place_of, placed_like, read_names, read_source
from .rules_matching import Match, Matcher, compile_pattern, name_key
from .rules_patterns import rewritten
from .schemes import Span, is_type_name
from .words import repair_surrogates

MAX_NAME_LENGTH = 200
MAX_PATTERNS = 1000
_MAX_INSTRUCTIONS = 500_000  # Of all compiled patterns. RE2's time and memory grow with their number.
_EXAMPLE = "{product: {names: [Acme One], patterns: ['AC-\\d+']}}"


class Rules:
    """Checked rules, which do not change. `names` and `patterns` map a type to its sorted entries.

    Make them with `read_rules`. The constructor takes them as a checkpoint stores them.

    Args:
        content: Each type's `names` and `patterns`.
        place: Where they stand, for error messages.
        folder: Given for rules that a user wrote. Files of names are read from there, and patterns are
            rewritten to mean what they do in Python. Without it, patterns are plain RE2.

    Example:
        >>> rules = read_rules({"ORG": {"names": ["Acme Inc."]}, "price": {"patterns": ["[$][0-9]+"]}})
        >>> rules.spans(["Acme", "Inc", ".", "asks", "$", "5"])
        [Span(start=0, end=3, type='ORG'), Span(start=4, end=6, type='price')]
    """

    def __init__(self, content: object = None, place: str = "rules", folder: Path | None = None) -> None:
        if not isinstance(content, Mapping | None):
            raise DataError(f"{place}: rules map each type to its names and patterns. Write {_EXAMPLE}.")
        names, patterns = {}, {}
        for type_, rule in (content or {}).items():
            _check_rule(type_, rule, place)
            listed, written = rule.get("names"), rule.get("patterns")
            if folder is not None and listed and isinstance(listed, str | os.PathLike):
                listed = read_names(folder, listed, place_of(listed, place))
            written = [written] if written and isinstance(written, str) else written
            names[type_] = _texts(listed, f"the names of {type_}", place_of(type_, place))
            patterns[type_] = _texts(written, f"the patterns of {type_}", place_of(type_, place))
        _check_names(names, place)
        if folder is not None:
            patterns = {
                type_: [_as_in_python(one, type_, place) for one in own] for type_, own in patterns.items()
            }
        _check_patterns(patterns, place)
        self.names, self.patterns = _frozen(names), _frozen(patterns)
        self.types = sorted({*self.names, *self.patterns})

    def spans(self, words: Sequence[str], line_starts: Sequence[int] = ()) -> list[Span]:
        """The matches in a sentence that is split into words already, in order and without overlaps."""
        return self._matcher.in_words(words, line_starts) if self else []

    def matches(self, text: str, words: Sequence[tuple[int, int]]) -> list[Match]:
        """The same in raw text, given the start and end of each of its words."""
        return self._matcher.in_text(text, words) if self else []

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.names, self.patterns)

    def counts(self) -> list[tuple[str, int, int]]:
        """Each type, with the number of its names and of its patterns."""
        return [(one, len(self.names.get(one, ())), len(self.patterns.get(one, ()))) for one in self.types]

    def to_dict(self) -> dict[str, dict[str, list[str]]]:
        """As a rules file has them, with every name written out."""
        return {
            type_: {"names": [*self.names.get(type_, ())], "patterns": [*self.patterns.get(type_, ())]}
            for type_ in self.types
        }

    def __bool__(self) -> bool:
        return bool(self.types)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and (self.names, self.patterns) == (other.names, other.patterns)

    def __hash__(self) -> int:
        return hash((*self.names.items(), *self.patterns.items()))

    def __repr__(self) -> str:
        return f"Rules(types={self.types})"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_matcher"}

    def __deepcopy__(self, memo: object) -> Self:
        return self


RulesSource = Rules | Mapping[str, Any] | str | os.PathLike[str]


def read_rules(source: RulesSource | None) -> Rules:
    """Read and check a user's rules.

    Args:
        source: A YAML or JSON file, a mapping, or a mapping that is written out as JSON. None has no rules.
    """
    if isinstance(source, Rules):
        return source
    if isinstance(source, str | os.PathLike):
        return Rules(*read_source(source))
    return Rules(source, folder=Path())


def _as_in_python(pattern: str, type_: str, place: str) -> str:
    subject = _subject(pattern, type_, place)
    compile_pattern(pattern, subject)  # A mistake is reported in the user's own spelling.
    return placed_like(rewritten(pattern, subject), pattern)


def _subject(pattern: str, type_: str, place: str) -> str:
    return f"{place_of(pattern, place)}: the pattern '{pattern:.80}' of {type_}"


def _frozen(entries: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """As plain strings, which no longer know the file that they came from."""
    return {str(type_): tuple(sorted({*map(str, own)})) for type_, own in sorted(entries.items()) if own}


def _check_rule(type_: object, rule: object, place: str) -> None:
    place = place_of(type_, place)
    if not is_type_name(type_):
        raise DataError(f"{place}: {type_!r:.60} cannot be a type. Give it a name such as 'product'.")
    if not isinstance(rule, Mapping):
        raise DataError(f"{place}: {type_} must have `names` or `patterns` under it. Write {_EXAMPLE}.")
    for key in rule:
        if key not in ("names", "patterns"):
            raise DataError(f"{place_of(key, place)}: {type_} has {key!r:.60}. Write `names` or `patterns`.")


def _texts(values: object, what: str, place: str) -> list[str]:
    if not isinstance(values, list | tuple | set | frozenset | None) and values != "":
        raise DataError(f"{place}: {what} are {values!r:.60}. Write them as a list.")
    for value in values or ():
        if not isinstance(value, str) or not value.strip() or repair_surrogates(value) != value:
            raise DataError(
                f"{place_of(value, place)}: one of {what} is {value!r:.60}, which is empty or not text. "
                "Put it in quotes, or remove it."
            )
    return list(values or ())


def _check_names(names: Mapping[str, list[str]], place: str) -> None:
    owners: dict[str, str] = {}
    for type_, own in names.items():
        for name in own:
            if len(name) > MAX_NAME_LENGTH:
                raise DataError(
                    f"{place_of(name, place)}: the name {name!r:.60} has more than {MAX_NAME_LENGTH} "
                    "characters. Write one name per line."
                )
            if (first := owners.setdefault(name_key(name), type_)) != type_:
                raise _under_two_types(name, first, type_, place)


def _check_patterns(patterns: Mapping[str, list[str]], place: str) -> None:
    owners: dict[str, str] = {}
    instructions = 0
    for type_, own in patterns.items():
        for pattern in own:
            if (first := owners.setdefault(pattern, type_)) != type_:
                raise _under_two_types(pattern, first, type_, place)
            subject = _subject(pattern, type_, place)
            instructions += compile_pattern(pattern, subject).programsize
            if instructions > _MAX_INSTRUCTIONS or len(owners) > MAX_PATTERNS:
                raise DataError(
                    f"{subject} makes the patterns too many or too large. Keep at most {MAX_PATTERNS}, "
                    "write + for long counted repeats, and list fixed words under `names`."
                )


def _under_two_types(entry: str, first: str, second: str, place: str) -> DataError:
    return DataError(
        f"{place_of(entry, place)}: '{entry:.80}' is listed under both {first} and {second}. "
        "Keep it under one, or remove both and let the model decide."
    )
