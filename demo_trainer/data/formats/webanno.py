"""WebAnno TSV 3, which INCEpTION writes."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ...errors import DataError
from ..files import Row
from ..report import ReadReport
from ..schemes import UNTYPED, Span, spans_to_tags, without_overlaps

_ID = re.compile(r"(\d+)-(\d+)(\.\d+)?")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])++)(?:\[(\d+)\])?")


def is_webanno(text: str) -> bool:
    return re.match(r"\s*#FORMAT=WebAnno TSV 3", text) is not None


def read_webanno(path: Path, lines: list[str], report: ReadReport) -> Iterator[Row]:
    column = _entity_column(path, lines)
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#"):
            cells = [cell.strip(" ") for cell in line.split("\t")]
            if not (match := _ID.fullmatch(cells[0])) or len(cells) <= column:
                raise DataError(f"{path}, line {number}: this is not a row of WebAnno TSV. Export it again.")
            if match[3]:  # A part of the word above, which repeats the part's span.
                report.note("widened", f"{path}, line {number}")
            else:
                rows.append((match[1], number, cells))
    for _, group in groupby(rows, key=lambda row: row[0]):
        own = list(group)
        spans: dict[object, Span] = {}
        for at, (_, _, cells) in enumerate(own):
            for type_, id_ in _VALUE.findall(cells[column]) if cells[column] != "_" else ():
                start = spans[id_].start if id_ in spans else at
                spans[id_ or (at, type_)] = Span(start, at + 1, UNTYPED if type_ == "*" else _plain(type_))
        place = f"{path}, line {own[0][1]}"
        tags = spans_to_tags(without_overlaps(list(spans.values()), len(own), place, report), len(own))
        yield Row(place, {"tokens": [_plain(cells[2]) for _, _, cells in own], "ner_tags": tags})


def _plain(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell)


def _entity_column(path: Path, lines: list[str]) -> int:
    """The value of the layer NamedEntity, or else of the only layer of the project's own."""
    columns = {}
    start = 3
    for name, *features in (line.strip().split("|") for line in lines if line.startswith("#T_SP=")):
        features = [one for one in features if one]
        columns[name] = start + (features.index("value") if "value" in features else 0)
        start += max(1, len(features))
    layers = [name for name in columns if name.endswith(".NamedEntity")]
    layers = layers or [name for name in columns if ".custom." in name]
    if len(layers) != 1:
        raise DataError(f"{path}: has the layers {list(columns)}. Export it with one layer of entities.")
    return columns[layers[0]]
