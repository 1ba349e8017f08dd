"""Writing CSV and Excel files in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import DataError

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MOST_CHARACTERS, _MOST_ROWS = 32_767, 1_048_576


def csv_text(rows: Iterable[Iterable[Any]], **dialect: Any) -> str:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", **dialect).writerows(map(spreadsheet_cell, row) for row in rows)
    return file.getvalue()


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return round(value, 3) if isinstance(value, float) else value


def without_apostrophe(cell: str) -> str:
    """The text that `spreadsheet_cell` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    """Cells of text get Excel's text format, so that what is typed there later stays text too."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    rows = [[_NOT_IN_XML.sub(_escaped, one) if isinstance(one, str) else one for one in row] for row in rows]
    for number, row in enumerate(rows, 1):
        if number > _MOST_ROWS or any(len(str(one)) > _MOST_CHARACTERS for one in row):
            limits = f"{_MOST_ROWS:,} rows, and {_MOST_CHARACTERS:,} characters in a cell"
            raise DataError(f"Row {number} does not fit into Excel, which holds {limits}. Write a .csv file.")
    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    sheet = book.create_sheet("Predictions")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(*rows[:100], strict=True), 1):
        width = max(len(str(one)) for one in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(60, max(10, width + 2))
    for row in rows:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell, value in zip(cells, row, strict=True):
            cell.alignment = wrapped
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    book.save(path)


def _escaped(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
