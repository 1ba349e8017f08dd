"""Writing CSV and Excel files in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import DataError
from ..terminal import UNSAFE, printable
from .cells import TypedCell
from .legend import is_legend

WORKSHEET_TITLE = "Predictions"

_FORMULA = re.compile(r"'*(?:\s*[=+@-]|[\t\r])")
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4})")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MOST_CHARACTERS = 32_767
_MOST_ROWS = 1_048_576


def csv_text(rows: Iterable[Iterable[object]], **dialect: Any) -> str:
    """`dialect` is passed to `csv.writer`."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", **dialect)
    writer.writerows(map(spreadsheet_cell, row) for row in rows)
    return file.getvalue()


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. A number needs none."""
    if isinstance(value, str) and not isinstance(value, TypedCell) and _FORMULA.match(value):
        return f"'{value}"
    return round(value, 3) if isinstance(value, float) else value


def spelled_out(cell: object) -> object:
    """Text for a CSV file, which may be shown in a terminal: control characters become `\\x1b`.

    Text that already reads so has its backslash spelled out, so that `restored` tells the two apart.
    """
    if not isinstance(cell, str) or isinstance(cell, TypedCell):
        return cell
    text = re.sub(r"\r\n?", "\n", cell)
    text = _ESCAPE.sub(lambda match: rf"\x5c{match[1]}" if _unescaped(match) != match[0] else match[0], text)
    return printable(text)


def restored(cell: str) -> str:
    """The text that `spelled_out` and `spreadsheet_cell` were given."""
    if cell.startswith("'") and _FORMULA.match(cell, 1):
        cell = cell[1:]
    return _ESCAPE.sub(_unescaped, cell) if "\\" in cell else cell


def _unescaped(match: re.Match[str]) -> str:
    char = chr(int(match[1][1:], 16))
    is_ours = match[0] == r"\x5c" or (UNSAFE.match(char) and printable(char) == match[0])
    return char if is_ours else match[0]


def write_workbook(path: Path, rows: Sequence[Sequence[object]]) -> None:
    """Cells of text get Excel's text format, so that what is typed there later stays text too."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    stored = [[_stored(cell) for cell in row] for row in rows]
    for number, row in enumerate(stored, 1):
        if number > _MOST_ROWS or any(len(str(value)) > _MOST_CHARACTERS for value, _ in row):
            limits = f"{_MOST_ROWS:,} rows, and {_MOST_CHARACTERS:,} characters in a cell"
            raise DataError(f"Row {number} does not fit into Excel, which holds {limits}. Write a .csv file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet(WORKSHEET_TITLE)
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(*rows[:100], strict=True), 1):
        width = max(len(str(one)) for one in column)
        dimension = sheet.column_dimensions[get_column_letter(number)]
        dimension.width = min(60, max(10, width + 2))
        dimension.hidden = is_legend(str(column[0]))
    wrapped = Alignment(wrap_text=True, vertical="top")
    for row in stored:
        cells = [WriteOnlyCell(sheet, value) for value, _ in row]
        for cell, (value, number_format) in zip(cells, row, strict=True):
            cell.alignment = wrapped
            cell.number_format = number_format or cell.number_format
            if isinstance(value, str):
                cell.data_type = "s"
        sheet.append(cells)
    book.save(path)


def _stored(cell: object) -> tuple[object, str | None]:
    """The value and its number format."""
    if isinstance(cell, TypedCell):
        return cell.value, cell.number_format
    if isinstance(cell, str):
        return _NOT_IN_XML.sub(_escaped, cell), "@"
    return cell, None


def _escaped(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
