"""Splitting CSV, TSV and Excel files into cells that remember their line."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import DataError
from .files import Row, check_file_size, check_record_size, refusing
from .report import ReadReport

Cells = list[tuple[int, list[str]]]
IsHeader = Callable[[Sequence[str]], bool]

LINES_ABOVE_HEADER = 10

_SPARE_COLUMNS = 16
_DELIMITERS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def find_table(
    path: Path, head: list[str], lines: Callable[[], list[str]], is_header: IsHeader
) -> Cells | None:
    """The cells from the first line that `is_header` accepts. That line also shows the delimiter."""
    for start, line in enumerate(head[:LINES_ABOVE_HEADER]):
        for delimiter in _DELIMITERS:
            if is_header([cell.strip().strip('"').strip() for cell in line.split(delimiter)]):
                if delimiter not in line and ".tsv" not in path.suffixes:
                    with suppress(DataError):  # A single column, which may be quoted as CSV or not at all.
                        return list(quoted_cells(path, lines(), start, delimiter))
                return split_cells(path, lines(), delimiter, start)
    return None


def table_rows(path: Path, cells: Cells) -> list[Row]:
    """Name each row's cells after those of the first row.

    Empty rows, and the header repeated, are skipped.
    """
    (start, first), rows = cells[0], []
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
    # The csv module's limit on a cell is a setting of the whole process, and it refuses blanks
    # behind a quote.
    blanks = " \t".replace(delimiter, "")
    cell = re.compile(rf' *+"((?:[^"]++|"")*+)"[{blanks}]*+(?=[{delimiter}\n])|(?! *+")([^{delimiter}\n]*+)')
    text, position, number = "\n".join([*lines[start:], ""]), 0, above + start + 1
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


def find_sheet(path: Path, data: bytes, is_header: IsHeader, report: ReadReport) -> Cells | None:
    """The cells of an .xlsx file's first sheet that has such a header, from there on."""
    sheets = [cells for cells in _sheets(path, data) if cells]
    for cells in sheets:
        for start, (_, row) in enumerate(cells[:LINES_ABOVE_HEADER]):
            if is_header([cell.strip() for cell in row]):
                report.note("other_sheet", str(path), len(sheets) - 1)
                return cells[start:]
    return None


def _sheets(path: Path, data: bytes) -> list[Cells]:
    from openpyxl import load_workbook

    with refusing(f"{path}: cannot be read as an Excel workbook", "Save it as .xlsx or CSV."):
        check_file_size(path, sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [_sheet_cells(sheet) for sheet in workbook.worksheets]


def _sheet_cells(sheet: Any) -> Cells:
    """Formats make empty cells, up to the last of 16,384 columns. Few beyond the header's are read."""
    sheet.reset_dimensions()  # A sheet may claim a million rows that it does not have.
    top = sheet.iter_rows(max_row=LINES_ABOVE_HEADER, values_only=True)
    width = max((at for row in top for at, cell in enumerate(row, 1) if cell is not None), default=0)
    cells: Cells = []
    for number, row in enumerate(sheet.iter_rows(max_col=width + _SPARE_COLUMNS, values_only=True), 1):
        texts = [_unescaped(cell) for cell in row] if row.count(None) < len(row) else []
        while texts and not texts[-1] and len(texts) > width:
            texts.pop()
        if texts or not cells or cells[-1][1]:
            cells.append((number, texts))
    return cells if any(row for _, row in cells) else []


def _unescaped(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    return "" if cell is None else unescape(str(cell))
