"""Queries whose slots are marked in running text, which is split into words here."""

import json
import re
from collections.abc import Iterable, Iterator

from .sentences import Sentence, bio_tags

_WORD = re.compile(r"\w+(?:['\u2019.:-]\w+)*|\S")
_SLURP_PIECE = re.compile(r"\[(?P<slot>\w+) : (?P<value>[^\]]*)\]|[^\[]+")


def read_snips(data: bytes) -> Iterator[Sentence]:
    # One query of PlayMusic is not valid UTF-8.
    for queries in json.loads(data.decode(errors="replace")).values():
        for query in queries:
            yield _tagged((piece["text"], piece.get("entity")) for piece in query["data"])


def read_slurp(data: bytes) -> Iterator[Sentence]:
    for line in data.splitlines():
        pieces = _SLURP_PIECE.finditer(json.loads(line)["sentence_annotation"])
        yield _tagged((piece["value"] or piece[0], piece["slot"]) for piece in pieces)


def _tagged(pieces: Iterable[tuple[str, str | None]]) -> Sentence:
    sentence: Sentence = []
    for text, slot in pieces:
        words = _WORD.findall(text)
        sentence += zip(words, bio_tags(slot, len(words)), strict=True)
    return sentence
