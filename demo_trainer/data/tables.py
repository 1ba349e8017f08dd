"""Splitting CSV and TSV files into cells that remember their line, and naming cells after their header."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import DataError
from .cells import LINES_ABOVE_HEADER, Cells
from .files import Row, check_record_size, endings
from .legend import Legend, is_legend
from .spreadsheets import restored

IsHeader = Callable[[Sequence[str]], bool]

_DELIMITERS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


class UnclearSheet(DataError):
    """A table holds labels, and its user has to say what a cell or a column means."""


@dataclass(frozen=True)
class Table:
    """A CSV file or a worksheet, from its header on.

    Attributes:
        name: What messages call it.
        cells: The header, and the rows below it.
        worksheet: Its title in a workbook.
        is_quoted: Whether it starts as our CSV files do, with a byte-order mark and a header in quotes.
        is_escaped: Whether its cells are to be `restored`, if no legend says so.
    """

    name: str
    cells: Cells
    worksheet: str | None = None
    is_quoted: bool = False
    is_escaped: bool = False

    @cached_property
    def header(self) -> list[str]:
        names = self.cells[0][1]
        legend = Legend.of(names)
        return [restored(name) for name in names] if legend and legend.escaped else names

    @cached_property
    def legend(self) -> Legend | None:
        return Legend.of(self.header)

    @cached_property
    def names(self) -> list[str]:
        return [name.strip() for name in self.header if name.strip() and not is_legend(name)]

    @cached_property
    def rows(self) -> list[Row]:
        is_escaped = self.legend.escaped if self.legend else self.is_escaped
        cells = self.cells
        if is_escaped:
            cells = [(number, [restored(cell) for cell in row]) for number, row in cells]
        rows = table_rows(self.name, cells)
        for name in filter(is_legend, self.header):
            for row in rows:
                del row.fields[name.strip()]
        return rows

    def column(self, name: str) -> list[str]:
        return [fields[name] for _, fields in self.rows]


def header_splits(head: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that could be the header, split at each delimiter."""
    for start, line in enumerate(head[:LINES_ABOVE_HEADER]):
        for delimiter in _DELIMITERS:
            yield start, delimiter, [cell.strip().strip('"').strip() for cell in line.split(delimiter)]


def find_table(
    path: Path, head: list[str], lines: Callable[[], list[str]], is_header: IsHeader
) -> Cells | None:
    """The cells from the first line that `is_header` accepts. That line also shows the delimiter."""
    for start, delimiter, names in header_splits(head):
        if not is_header(names):
            continue
        if len(names) == 1 and ".tsv" not in endings(path):
            with suppress(DataError):  # A single column, which may be quoted as CSV or not at all.
                return list(quoted_cells(path, lines(), start, delimiter))
        return split_cells(path, lines(), delimiter, start)
    return None


def table_rows(path: Path | str, cells: Cells) -> list[Row]:
    """Name each row's cells after those of the first row.

    Empty rows, and the header repeated, are skipped.
    """
    start, first = cells[0]
    rows = []
    header = [name.strip() for name in first]
    names = [name.lower() for name in header if name]
    if len(set(names)) < len(names) or not names:
        advice = "Rename them."
        raise DataError(f"{path}, line {start}: two columns have the same name, or none has one. {advice}")
    width = max(index for index, name in enumerate(header, 1) if name)
    for number, row in cells[1:]:
        if row == first or not any(cell.strip() for cell in row):
            continue
        if any(cell.strip() for cell in row[len(header) :]) or len(row) < min(width, 2):
            raise DataError(
                f"{path}, line {number}: expected {width} columns, found {len(row)}. "
                "Put a text that holds the delimiter or a line break in double quotes."
            )
        rows.append(Row(f"{path}, line {number}", dict(zip(header, row + [""] * width, strict=False))))
    return rows


def split_cells(path: Path, lines: list[str], delimiter: str, start: int = 0, above: int = 0) -> Cells:
    """`above` counts the file's lines before these."""
    if delimiter == "\t":
        plain = [(number, line.split("\t")) for number, line in enumerate(lines[start:], above + start + 1)]
        if quotes_are_text(plain):
            return plain
    return list(quoted_cells(path, lines, start, delimiter, above))


def quotes_are_text(cells: Cells) -> bool:
    """Most TSV files quote nothing, but a spreadsheet quotes each cell that needs it."""
    rows = [row for _, row in cells if any(cell.strip() for cell in row)]
    with_quotes = [cell.strip(" ") for row in rows for cell in row if '"' in cell]
    if not with_quotes:
        return True
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        # Quoted line breaks and tabs leave rows of other widths; a word `"` does not.
        widths = {len("\t".join(row).rstrip(" \t").split("\t")) for row in rows}
        is_even = len({len(row) for row in rows}) == 1 or len(widths) == 1
        return is_even or not any(cell[0] == '"' for cell in with_quotes)
    return not (rows[0][0].startswith('"') or any(re.search('[",;]', cell[1:-1]) for cell in with_quotes))


def quoted_cells(
    path: Path, lines: list[str], start: int, delimiter: str, above: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Why not the csv module: its limit on a cell is a setting of the whole process. It refuses blanks behind
    a closing quote unless it also accepts a quote that is never closed. And it allows blanks before an
    opening quote only by dropping them from every cell, which moves the offsets of spans.
    """
    blanks = " \t".replace(delimiter, "")
    cell = re.compile(rf' *+"((?:[^"]++|"")*+)"[{blanks}]*+(?=[{delimiter}\n])|(?! *+")([^{delimiter}\n]*+)')
    text = "\n".join([*lines[start:], ""])
    position = 0
    number = above + start + 1
    while position < len(text):
        begin = position
        row: list[str] = []
        while not row or text[position - 1] != "\n":
            if not (match := cell.match(text, position)):
                raise DataError(
                    f"{path}, line {number}: a quotation mark opens a cell and does not end it. "
                    'Put the whole cell in quotes, and write each " inside it twice.'
                )
            row.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            position = match.end() + 1
        check_record_size(f"{path}, line {number}", position - begin - 1)
        yield number, row
        number += text.count("\n", begin, position)
