"""Label words: a few words for each type, which say what it means."""

import difflib
import os
from collections.abc import Collection, Mapping, Sequence

from ..errors import DataError
from .schemes import is_type_name
from .settings import read_mapping

LabelWords = dict[str, list[str]]
WordsSource = Mapping[str, str | Sequence[str]] | str | os.PathLike[str]

_EXAMPLE = '{"PER": ["person", "woman"]}'


def read_label_words(
    source: WordsSource, types: Sequence[str] | None = None, optional: Collection[str] = ()
) -> LabelWords:
    """Words for each of `types`, by default for all, from a mapping, JSON or a file.

    A string may list several, with commas. The `optional` types are read too, if they have words.
    """
    if isinstance(source, Mapping):
        given, place = dict(source), "label_words"
    else:
        given = read_mapping(os.fspath(source), "label_words", _EXAMPLE)
        place = "label_words" if os.fspath(source).lstrip().startswith("{") else os.fspath(source)
    if types is None:
        types = sorted(given, key=str)
        for type_ in types or [""]:
            if not is_type_name(type_):
                raise DataError(f"{place}: {type_!r:.60} cannot be a type. Name each, as in {_EXAMPLE}.")
    types = sorted({*types, *(name for name in optional if name in given)})
    unused = [str(name) for name in given if name not in types]
    if missing := [type_ for type_ in types if type_ not in given]:
        close = difflib.get_close_matches(missing[0].lower(), [name.lower() for name in unused], n=1)
        hints = (f"Is {name!r} a misspelling of it?" for name in unused if [name.lower()] == close)
        advice = next(hints, f"Add some for every type, as in {_EXAMPLE}.")
        raise DataError(f"{place}: the type {missing[0]!r} has no words. {advice}")
    words = {}
    for type_ in types:
        written = given[type_]
        listed = written.split(",") if isinstance(written, str) else written
        if not isinstance(listed, list | tuple) or not all(isinstance(word, str) for word in listed):
            raise DataError(f"{place}: the words of {type_!r} are {listed!r}. List them, as in {_EXAMPLE}.")
        words[type_] = list(dict.fromkeys(filter(None, map(str.strip, listed))))
        if not words[type_]:
            raise DataError(f"{place}: the type {type_!r} has no words. Add a few, as in {_EXAMPLE}.")
    return words
