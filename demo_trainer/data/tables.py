"""Reading CSV and TSV files with a header into rows that remember their line."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import DataError
from .files import Row

Cells = list[tuple[int, list[str]]]

_DELIMITERS = "\t,;|"
_LINES_ABOVE_HEADER = 10
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_table(
    path: Path, lines: list[str], is_header: Callable[[Sequence[str]], bool], advice: str
) -> list[Row]:
    """The rows below the first line that `is_header` accepts. That line also shows the delimiter."""
    for start, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for delimiter in _DELIMITERS:
            header = [cell.strip().strip('"').strip() for cell in line.split(delimiter)]
            if is_header(header):
                return table_rows(path, _split(path, lines, start, delimiter))
    first = next(((number, line) for number, line in enumerate(lines, 1) if line.strip()), (1, ""))
    raise DataError(f"{path}, line {first[0]}: {first[1][:80]!r} is not the header that is needed. {advice}")


def table_rows(path: Path, cells: Cells) -> list[Row]:
    """Name each row's cells after those of the first row. Empty rows are skipped."""
    (start, header), rows = cells[0], []
    header = [name.strip() for name in header]
    names = [name.lower() for name in header if name]
    if len(set(names)) < len(names):
        raise DataError(f"{path}, line {start}: two columns have the same name. Rename one.")
    width = max(index for index, name in enumerate(header, 1) if name)
    for number, row in cells[1:]:
        if not any(cell.strip() for cell in row):
            continue
        if any(cell.strip() for cell in row[len(header) :]) or len(row) < min(width, 2):
            raise DataError(
                f"{path}, line {number}: expected {width} columns, found {len(row)}. "
                "Put a text that holds the delimiter or a line break in double quotes."
            )
        rows.append(Row(f"{path}, line {number}", dict(zip(header, row + [""] * width, strict=False))))
    return rows


def _split(path: Path, lines: list[str], start: int, delimiter: str) -> Cells:
    if delimiter == "\t":
        plain = [(number, line.split("\t")) for number, line in enumerate(lines[start:], start + 1)]
        if _quotes_are_text(plain):
            return plain
    return list(_quoted_cells(path, lines, start, delimiter))


def _quotes_are_text(cells: Cells) -> bool:
    """Most TSV files quote nothing, but a spreadsheet quotes each cell that needs it."""
    header = cells[0][1]
    rows = [row for _, row in cells if any(cell.strip() for cell in row)]
    with_quotes = [cell for row in rows for cell in row if '"' in cell]
    if any(len(row) != len(header) for row in rows):
        return not any(cell.startswith('"') for cell in with_quotes)
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        return True
    return not (header[0].startswith('"') or any(re.search('[",;]', cell[1:-1]) for cell in with_quotes))


def _quoted_cells(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    cell = re.compile(rf' *"((?:[^"]++|"")*+)" *(?=[{delimiter}\n])|(?! *")([^{delimiter}\n]*+)')
    text, position, number = "\n".join([*lines[start:], ""]), 0, start + 1
    while position < len(text):
        begin, row = position, []
        while not row or text[position - 1] != "\n":
            if not (match := cell.match(text, position)):
                raise DataError(
                    f"{path}, line {number}: a quotation mark opens a cell and does not end it. "
                    'Put the whole cell in quotes, and write each " inside it twice.'
                )
            row.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            position = match.end() + 1
        yield number, row
        number += text.count("\n", begin, position)
