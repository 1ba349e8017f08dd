"""A sentence per line, each word joined to its tag: `Ana|NNP|B-PER` in spaCy, `Ana/PERSON` in CoreNLP."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import DataError
from ..files import Row
from ..schemes import are_tags, is_outside

_LINES_TRIED = 20


def joining_sign(lines: Sequence[str]) -> str | None:
    """What stands between the words and their tags, if the lines are of this format."""
    filled = [line for line in lines if line.strip()][:_LINES_TRIED]
    entries = [entry for line in filled for entry in line.split()]
    for sign in "|/":
        tags = [entry.rpartition(sign)[2] for entry in entries if sign in entry[1:]]
        has_tags = are_tags(tags) or 4 * sum(map(is_outside, tags)) > len(tags)
        if has_tags and len(entries) > len(filled) and 4 * len(tags) > 3 * len(entries):
            return sign
    return None


def read_joined(path: Path, lines: Sequence[str]) -> Iterator[Row]:
    sign = joining_sign(lines) or "|"
    # A word may hold the sign too, so a part of speech counts only if every word has one.
    has_middle = all(entry.count(sign) >= 2 for line in lines for entry in line.split() if sign in entry)
    for number, line in enumerate(lines, 1):
        place = f"{path}, line {number}"
        words, tags = [], []
        for entry in line.split():
            word, *rest = entry.rsplit(sign, 2 if has_middle else 1)
            if not word or not rest or not rest[-1]:
                advice = f"Write each word as in Ada{sign}B-PER or wrote{sign}O."
                raise DataError(f"{place}: {entry!r:.60} is not a word with its tag. {advice}")
            words.append(word)
            tags.append(rest[-1])
        if words and words != ["-DOCSTART-"]:
            yield Row(place, {"tokens": words, "ner_tags": tags})
