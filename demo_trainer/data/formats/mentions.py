"""Mentions that are given by their words, without offsets: listing them in a cell, and finding them again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick, Implementation

from ..files import without_garbage_collection
from ..schemes import Span
from ..units import is_inside_word
from ..words import repair_surrogates
from .converted import Place, converted_places

SEPARATOR = "; "

_NUMBERED = re.compile(r"(?s)(.*\S)\s*\(#(\d{1,6})\)")
_BETWEEN_MENTIONS = re.compile(r"[\r\n]|(?<!\\);(?=\s|\Z)")


class Mention(NamedTuple):
    """`number` says which occurrence of the words is meant, from 1. `places` are all of them."""

    words: str
    number: int | None
    places: list[Place]


def occurrences(text: str, mentions: Iterable[str]) -> dict[str, list[Place]]:
    """Where each stands as whole words; failing that in another letter case, and then inside words.

    All are searched in one pass. Any white space matches any other, and so do both encodings of an accent.
    """
    spellings = {words: _spellings(words) for words in mentions}
    keys = list({_folded(one) for own in spellings.values() for one in own if one})
    if not keys:
        return {words: [] for words in spellings}
    offsets = [at for word in re.finditer(r"\S+", text) for at in range(word.start(), word.end() + 1)]
    spaced = _spaced(text)
    automaton = AhoCorasick(keys, implementation=Implementation.NoncontiguousNFA)
    anywhere, whole, exact = (defaultdict[str, list[Place]](list) for _ in range(3))
    for index, start, end in automaton.find_matches_as_indexes(_folded(spaced), overlapping=True):
        place = offsets[start], offsets[end]
        anywhere[keys[index]].append(place)
        if not is_inside_word(spaced, start) and not is_inside_word(spaced, end):
            whole[keys[index]].append(place)
            exact[spaced[start:end]].append(place)
    found = {}
    for words, own in spellings.items():
        folded = [_folded(one) for one in own]
        ranked = (
            *(exact[one] for one in own),
            *(whole[key] for key in folded),
            *(anywhere[key] for key in folded),
        )
        found[words] = next(filter(None, ranked), [])
    return found


def _spellings(words: str) -> list[str]:
    spaced = _spaced(words)
    return [spaced, normalize("NFC", spaced), normalize("NFD", spaced)]


def _spaced(text: str) -> str:
    return " ".join(repair_surrogates(text).split())


def _folded(text: str) -> str:
    """In small letters, at the same offsets. `İ` alone grows, and `ς` depends on its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("ı", "i")


@without_garbage_collection()
def sheet_cells(text: str, spans: Sequence[Span], types: Sequence[str]) -> list[str]:
    """A mention that the text has more often than it is listed gets the number of its occurrence.

    Example:
        >>> sheet_cells("Paris met Bo in Paris.", [Span(10, 12, "PER"), Span(16, 21, "LOC")], ["LOC", "PER"])
        ['Paris (#2)', 'Bo']
    """
    listed = [(_spaced(text[span.start : span.end]), span) for span in spans]
    marked = defaultdict(set)
    for words, (start, end, type_) in listed:
        marked[words, type_].add((start, end))
    numbers = {
        words: {place: number for number, place in enumerate(places, 1)}
        for words, places in occurrences(text, (words for words, _ in listed)).items()
    }
    complete = {key for key, places in marked.items() if numbers[key[0]].keys() <= places}
    cells: dict[str, list[str]] = {type_: [] for type_ in types}
    for words, (start, end, type_) in listed:
        is_plain = (words, type_) in complete and not _NUMBERED.fullmatch(words) and not words.endswith("\\")
        number = None if is_plain else numbers[words].get((start, end))
        cells[type_].append(words.replace(";", r"\;") + (f" (#{number})" if number else ""))
    return [SEPARATOR.join(own) for own in cells.values()]


def read_cell(text: str, cell: str) -> list[Mention]:
    """A cell's mentions. A comma divides them only if the text does not have the whole."""
    parts = [part for part in _BETWEEN_MENTIONS.split(cell) if part.strip()]
    pieces = {part: [one for one in re.split("[;,]", part) if one.strip()] for part in parts}
    parsed = {one: _parsed(one) for part in parts for one in (part, *pieces[part])}
    places = occurrences(text, (words for words, _ in parsed.values()))
    if len(parts) == 1:  # A spreadsheet converts only a cell that is one date or number.
        words, number = parsed[parts[0]]
        if number is None:
            places[words] = converted_places(text, words, places[words]) or places[words]
    mentions = {one: Mention(words, number, places[words]) for one, (words, number) in parsed.items()}
    found = []
    for part in parts:
        divided = [mentions[one] for one in pieces[part]]
        is_list = not mentions[part].places and all(one.places for one in divided)
        found += divided if is_list else [mentions[part]]
    return found


def _parsed(part: str) -> tuple[str, int | None]:
    words = part.strip().replace(r"\;", ";")
    match = _NUMBERED.fullmatch(words)
    return (match[1], int(match[2])) if match else (words, None)
