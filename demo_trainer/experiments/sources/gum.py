"""GUM's nested mentions, flattened to one tag per word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .sentences import Sentence, bio_tags, blocks

_Mention = tuple[int, int, str]

_MOST_WORDS = 6
_NOUNS = {"NOUN", "PROPN", "NUM"}
_ENTITY_FIELD = re.compile(r"(?:^|\|)Entity=([^|]*)")
_BRACKET = re.compile(r"\((?P<opens>\d+)-(?P<type>[a-z]+)[^()]*(?P<ends>\))?|(?P<closes>\d+)\)")


def read_gum(data: bytes) -> Iterator[Sentence]:
    for lines in blocks(data, "#"):
        # Multiword tokens (1-2) and empty nodes (1.1) are not words.
        rows = [cells for line in lines if (cells := line.split("\t"))[0].isdigit()]
        tags = _flattened(_mentions(cells[9] for cells in rows), [cells[3] for cells in rows])
        yield [(cells[1], tag) for cells, tag in zip(rows, tags, strict=True)]


def _mentions(annotations: Iterable[str]) -> Iterator[_Mention]:
    """Start, end and type, in the order in which they close."""
    opened: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for at, annotation in enumerate(annotations):
        for bracket in _BRACKET.finditer("".join(_ENTITY_FIELD.findall(annotation))):
            if bracket["ends"]:
                yield at, at + 1, bracket["type"]
            elif bracket["opens"]:
                opened[bracket["opens"]].append((at, bracket["type"]))
            elif opened[bracket["closes"]]:
                start, entity_type = opened[bracket["closes"]].pop()
                yield start, at + 1, entity_type


def _flattened(mentions: Iterable[_Mention], word_classes: Sequence[str]) -> list[str]:
    """Short mentions with a noun or a number, less leading determiners and pronouns. The longest wins."""
    kept = []
    for start, end, entity_type in mentions:
        while start < end and word_classes[start] in ("DET", "PRON"):
            start += 1
        if end - start <= _MOST_WORDS and _NOUNS.intersection(word_classes[start:end]):
            kept.append((start, end, entity_type))
    tags = ["O"] * len(word_classes)
    for start, end, entity_type in sorted(kept, key=lambda mention: mention[0] - mention[1]):
        if set(tags[start:end]) == {"O"}:
            tags[start:end] = bio_tags(entity_type, end - start)
    return tags
