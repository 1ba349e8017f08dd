"""Checking what is passed to a `Tagger`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..data.inputs import refuse_table
from ..errors import DataError


def checked_texts(texts: Iterable[Any]) -> Iterator[str]:
    refuse_table(texts)
    for index, text in enumerate([texts] if isinstance(texts, str) else texts):
        if not isinstance(text, str):
            raise DataError(f"Text {index} is {text!r:.60}, not a string. For split words, use predict_tags.")
        yield text


def checked_words(sentences: Iterable[Any]) -> Iterator[list[str]]:
    for index, words in enumerate(sentences):
        if (
            isinstance(words, str)
            or not isinstance(words, Iterable)
            or not all(isinstance(w, str) for w in words)
        ):
            raise DataError(
                f"Sentence {index} is {words!r:.60}. Give lists of words, such as [['Ada', 'wrote']]."
            )
        yield list(words)
