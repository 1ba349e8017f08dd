"""Finding names with Aho-Corasick and patterns with RE2, in time that grows only with the text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from time import thread_time
from typing import NamedTuple

import re2
from ahocorasick_rs import AhoCorasick, Implementation

from ..errors import DataError
from .schemes import Span
from .words import repair_surrogates

MAX_MATCH_LENGTH = 1000
# The processor time that all patterns may take for a text. Ordinary ones need a tiny part of it.
_SECONDS, _SECONDS_PER_CHARACTER = 2.0, 1e-3

# Thai, Lao, Myanmar, Khmer, kana and Han: the scripts that are written without spaces.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_UNIT = re.compile(rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f])+|\S")
_CLOSES = re.compile(r"[.,;:!?%)\]}”»]|['’][sS]$")
_UNSUPPORTED = re.compile(r"\(\?<?[=!]|\(\?P=|\\[1-9]")


class Match(NamedTuple):
    """A `span` of words, and the characters `start` to `end` that a rule matched in them."""

    span: Span
    start: int
    end: int


def name_key(name: str) -> str:
    """The same for any spacing around punctuation, either apostrophe, and either encoding of an accent."""
    return unicodedata.normalize("NFC", " ".join(_UNIT.findall(name))).replace("’", "'")


def compile_pattern(pattern: str, subject: str = "The pattern") -> re2._Regexp:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True  # Named groups still capture.
    if "\b" in pattern:
        raise DataError(f"{subject} holds a backspace. Write \\b in 'single quotes', or in a raw string.")
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        advice = "Write it in the syntax of RE2."
        if _UNSUPPORTED.search(pattern):
            advice = (
                "RE2 has no look-arounds or back-references. To require context, put the entity itself "
                "in a group: 'order (?P<entity>\\d+)'."
            )
        raise DataError(f"{subject} is not valid ({reason:.100}). {advice}") from error
    if any(not one[0] for text in ("", "a 1") for one in compiled.finditer(text)):
        raise DataError(f"{subject} matches the empty string. Require a character, as with + in place of *.")
    return compiled


class Matcher:
    def __init__(self, names: Mapping[str, Sequence[str]], patterns: Mapping[str, Sequence[str]]) -> None:
        keys = {f" {name_key(name)} ": type_ for type_, own in names.items() for name in own}
        self._name_types = list(keys.values())
        self._names = AhoCorasick(list(keys), implementation=Implementation.ContiguousNFA) if keys else None
        self._patterns = [(compile_pattern(one), type_) for type_, own in patterns.items() for one in own]

    def in_text(self, text: str, words: Sequence[tuple[int, int]]) -> list[Match]:
        return _without_overlaps(_longest_first(self._matches(text, words)), len(words))

    def in_words(self, words: Sequence[str], line_starts: Sequence[int]) -> list[Span]:
        """Splitting has lost the spaces: `$`, `5` was `$5` or `$ 5`. So three spacings are searched.

        The one without any space at punctuation joins too much (`a@b.org`, `.`, `bye`), so its matches
        get only the words that the others leave.
        """
        spaced, usual, tight = _spacings(words, line_starts)
        found: dict[tuple[str, ...], list[Match]] = {}
        for gaps in dict.fromkeys((spaced, usual, tight)):
            parts = [gap + word for gap, word in zip(gaps, words, strict=True)]
            ends = accumulate(map(len, parts))
            offsets = [(end - len(word), end) for word, end in zip(words, ends, strict=True)]
            found[gaps] = list(self._matches("".join(parts), offsets))
        ranked = _longest_first(found[spaced] + found[usual]) + _longest_first(found[tight])
        return [one.span for one in _without_overlaps(ranked, len(words))]

    def _matches(self, text: str, words: Sequence[tuple[int, int]]) -> Iterator[Match]:
        """Those that cover whole words, apart from punctuation at their edges, as in `#123` or `Oslo,`."""
        text = repair_surrogates(text)
        starts, ends = [start for start, _ in words], [end for _, end in words]
        for start, end, type_ in (*self._find_names(text), *self._find_patterns(text)):
            first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
            if start < end and first <= last:
                start, end = max(start, starts[first]), min(end, ends[last])
                if _is_edge(text, start - 1, starts[first] - 1, -1) and _is_edge(text, end, ends[last], 1):
                    yield Match(Span(first, last + 1, type_), start, end)

    def _find_names(self, text: str) -> Iterator[Span]:
        if self._names is None:
            return
        units = list(_UNIT.finditer(text))
        keys = [unicodedata.normalize("NFC", one[0]) for one in units]
        # Every key has a space on both sides, so it matches from one of these spaces to another.
        spaces = {at: index for index, at in enumerate(accumulate((len(key) + 1 for key in keys), initial=0))}
        joined = f" {' '.join(keys)} ".replace("’", "'")
        for name, start, end in self._names.find_matches_as_indexes(joined, overlapping=True):
            yield Span(units[spaces[start]].start(), units[spaces[end - 1] - 1].end(), self._name_types[name])

    def _find_patterns(self, text: str) -> Iterator[Span]:
        """In windows: one search is linear, but `a.*z|a` would read the whole text again for each match.

        Large patterns of that kind are slow even so. They get an error, so no result depends on the clock.
        """
        deadline = thread_time() + _SECONDS + _SECONDS_PER_CHARACTER * len(text)
        for pattern, type_ in self._patterns:
            group = pattern.groupindex.get("entity", 0)
            position = 0
            while position < len(text):
                offset = max(0, position - 1)  # One character of context, for ^ and \b.
                limit = position + MAX_MATCH_LENGTH
                for found in pattern.finditer(text[offset : limit + MAX_MATCH_LENGTH], position - offset):
                    if offset + found.start() >= limit:
                        break
                    _check_time(deadline, pattern, type_)
                    position = offset + found.end()
                    start, end = found.span(group)
                    if found.end() - found.start() <= MAX_MATCH_LENGTH:
                        yield Span(offset + start, offset + end, type_)
                position = max(position, limit)
                _check_time(deadline, pattern, type_)


def _check_time(deadline: float, pattern: re2._Regexp, type_: str) -> None:
    if thread_time() > deadline:
        raise DataError(
            f"The rules' patterns take too long, and were stopped at {pattern.pattern!r:.80} of {type_}. "
            "Shorten their counted repeats, or remove them: see docs/how-to/rules.md."
        )


def _is_letter(char: str) -> bool:
    return bool(char) and unicodedata.category(char)[0] in "LNM"


def _is_edge(text: str, start: int, stop: int, step: int) -> bool:
    """Whether the rest of a word is a little punctuation at most."""
    rest = range(start, stop, step)
    return len(rest) <= 8 and not any(_is_letter(text[at]) for at in rest)


def _spacings(words: Sequence[str], line_starts: Sequence[int]) -> Iterator[tuple[str, ...]]:
    """What stands before each word: always a space; as people write; and no space beside punctuation."""
    spaced, usual, tight = [], [], []
    breaks = set(line_starts)
    by_character = all(len(word) <= 1 for word in words)
    for at, word in enumerate(words):
        left, right = words[at - 1][-1:], word[:1]
        space = "\n" if at in breaks else " " * bool(at)
        opens = bool(left) and (left in "([{#“«" or unicodedata.category(left) == "Sc")
        touches = opens or _CLOSES.match(word) or _IS_UNSPACED.search(left + right)
        new_sentence = left in ".!?" and right.isupper()
        may_touch = by_character or not (new_sentence or (_is_letter(left) and _is_letter(right)))
        spaced.append(space)
        usual.append(space.strip(" ") if touches else space)
        tight.append(space.strip(" ") if touches or may_touch else space)
    return map(tuple, (spaced, usual, tight))


def _longest_first(matches: Iterable[Match]) -> list[Match]:
    """Most words, then leftmost, then most characters. In a tie, names stay before patterns."""
    return sorted(
        matches, key=lambda one: (one.span.start - one.span.end, one.span.start, one.start - one.end)
    )


def _without_overlaps(ranked: Iterable[Match], length: int) -> list[Match]:
    taken, kept = bytearray(length), []
    for one in ranked:
        start, end, _ = one.span
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(one)
    return sorted(kept)
