"""Joining a corpus's words into text: with plain spaces, or with those that people type."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese, with their punctuation.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]"
)
_BY_CHARACTER = re.compile(f"{_UNSPACED.pattern}|[\uac00-\ud7a3]")  # Korean corpora may be so too.
_CLOSES = re.compile(r"[.,;:!?%)\]}»”’…،؟।]+|''|n['’]t|['’](s|re|ve|ll|d|m)?", re.IGNORECASE)
_OPENS = re.compile(r"[(\[{«“‘¿¡$£#@]|``")
_JOINS = re.compile(r"[-/]")


def plain_gaps(words: Sequence[str], line_starts: Collection[int] = ()) -> list[str]:
    """What stands before each word, and after the last: a space, except in scripts that have none."""
    is_by_character = all(len(word) == 1 for word in words) and any(map(_BY_CHARACTER.match, words))
    gaps = [""]
    for at, (left, right) in enumerate(pairwise(words), 1):
        touches = is_by_character or _UNSPACED.search(left[-1:] + right[:1])
        gaps.append("\n" if at in line_starts else "" if touches else " ")
    return [*gaps, ""] if words else gaps


def typed_gaps(words: Sequence[str]) -> list[str]:
    """What stands before each word, and after the last: a space or nothing.

    Example:
        >>> words = ["Ada", "'s", "notes", "(", "1843", ")", "say", '"', "no", '"', "."]
        >>> join_words(words, typed_gaps(words))[0]
        'Ada\\'s notes (1843) say "no".'
    """
    is_by_character = all(len(word) == 1 for word in words) and any(map(_UNSPACED.match, words))
    gaps = []
    in_quotes, binds_next = False, True
    for word in words:
        is_quote = word == '"'
        binds_both = is_by_character or _JOINS.fullmatch(word) or _UNSPACED.match(word)
        binds_last = binds_both or _CLOSES.fullmatch(word) or (is_quote and in_quotes)
        gaps.append("" if binds_next or binds_last else " ")
        in_quotes ^= is_quote
        binds_next = bool(binds_both or _OPENS.fullmatch(word) or (is_quote and in_quotes))
    return [*gaps, ""]


def join_words(words: Sequence[str], gaps: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each word's start and end in it. `gaps` has one item more than `words`."""
    parts, offsets, length = [], [], 0
    for gap, word in zip(gaps, words, strict=False):
        start = length + len(gap)
        length = start + len(word)
        parts += [gap, word]
        offsets.append((start, length))
    return "".join([*parts, gaps[-1]]), offsets
