"""CoNLL-U, with entities in the MISC column or in an eleventh one."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import DataError
from ..files import Row
from ..schemes import OUTSIDE, looks_like_tag
from .columns import split_line

_ID = re.compile(r"\d+([-.]\d+)?")
_ENTITY = re.compile(
    r"(?:^|\|)(?:NER|NE|name|NamedEntity|Entity)=(?!Yes|No\b)([^|()]+)(?=\||$)", re.IGNORECASE
)
_ANY_TAG = re.compile(r"(?:^|\|)\w+=(O|[BI]-[^|()]+)(?=\||$)")


def looks_like_conllu(lines: list[str]) -> bool:
    rows = [split_line(line) for line in lines[:500] if line.strip() and not line.startswith("#")]
    numbered = (row for row in rows if len(row) in (10, 11) and _ID.fullmatch(row[0]) and "_" in row)
    fitting = sum(row[6] == "_" or row[6].isdecimal() for row in numbered)  # The word's head.
    return 2 * fitting > len(rows)


def read_conllu(path: Path, lines: list[str]) -> Iterator[Row]:
    """The words are the syntactic ones: ranges such as 1-2 and empty nodes such as 1.1 only repeat them."""
    rows: list[Row] = []
    has_layer, is_open = False, False
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            is_open = is_open and bool(line.strip())
            continue
        cells = split_line(line)
        if len(cells) < 10 or not _ID.fullmatch(cells[0]):
            raise DataError(
                f"{path}, line {number}: expected a word's number and 9 more columns. "
                f"Separate them with tabs."
            )
        if not cells[0].isdecimal():
            continue
        in_misc = _ENTITY.search(cells[-1]) or _ENTITY.search(cells[9]) or _ANY_TAG.search(cells[9])
        tag = in_misc[1] if in_misc else cells[-1] if looks_like_tag(cells[-1]) else None
        has_layer |= tag is not None
        if not is_open:
            rows.append(Row(f"{path}, line {number}", {"tokens": [], "ner_tags": []}))
        is_open = True
        rows[-1].fields["tokens"].append(cells[1])
        rows[-1].fields["ner_tags"].append(OUTSIDE if tag in (None, "_") else tag)
    if rows and not has_layer:
        raise DataError(
            f"{rows[0].place}: this CoNLL-U file has no entity layer. Add tags such as NER=B-PER to the MISC "
            "column, or B-PER as an eleventh column."
        )
    yield from rows
