"""Reading an Excel workbook's cells as the text that they show."""

import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from .cells import LINES_ABOVE_HEADER, Cells, MergedCell, TypedCell
from .files import check_file_size, refusing

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_SPARE_COLUMNS = 16
_MERGE_OR_FORMULA = re.compile(rb"[<:](mergeCell|f)[\s>/]")
_CURRENCY = re.compile(r"[$€£¥₹]")


class Worksheet(NamedTuple):
    """`unsolved` has the address of each formula that has no stored value."""

    title: str
    cells: Cells
    is_hidden: bool
    unsolved: list[str]


def read_worksheets(path: Path, data: bytes) -> list[Worksheet]:
    """Those that hold anything."""
    from openpyxl.reader.excel import ExcelReader

    worksheets = []
    with refusing(f"{path}: cannot be read as an Excel workbook", "Save it as .xlsx or CSV."):
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_file_size(path, sum(entry.file_size for entry in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
            reader.read()
            files = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            for sheet in reader.wb.worksheets:
                cells = _sheet_cells(sheet)
                merged, unsolved = _merges_and_formulas(archive.read(files[sheet.title]))
                _fill_merged(cells, merged)
                if any(row for _, row in cells):
                    worksheets.append(Worksheet(sheet.title, cells, sheet.sheet_state != "visible", unsolved))
    return worksheets


def _sheet_cells(sheet: "ReadOnlyWorksheet") -> Cells:
    """Formats make empty cells, up to the last of 16,384 columns. Few beyond the header's are read."""
    sheet.reset_dimensions()  # A sheet may claim a million rows that it does not have.
    top = sheet.iter_rows(max_row=LINES_ABOVE_HEADER, values_only=True)
    width = max((at for row in top for at, cell in enumerate(row, 1) if cell is not None), default=0)
    cells: Cells = []
    for number, row in enumerate(sheet.iter_rows(max_col=width + _SPARE_COLUMNS), 1):
        is_filled = any(cell.value is not None for cell in row)
        texts = [_shown(cell) for cell in row] if is_filled else []
        while len(texts) > width and not texts[-1]:
            texts.pop()
        if texts or not cells or cells[-1][1]:
            cells.append((number, texts))
    return cells


def _shown(cell: "ReadOnlyCell") -> str:
    """A format keeps what was typed around a number: its leading zeros, its currency or its percent sign."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    text, form = str(value), cell.number_format or "General"
    if isinstance(value, datetime) and value.time() == time():
        text = str(value.date())
    elif type(value) in (int, float):
        if form.endswith("%"):
            text = f"{100 * value:.12g}%"
        elif set(form) == {"0"} and type(value) is int:
            text = text.zfill(len(form))
        elif sign := _CURRENCY.search(form.replace("[$", "[")):
            text = sign[0] + text
    return TypedCell(text, value, form)


def _merges_and_formulas(xml: bytes) -> tuple[list[str], list[str]]:
    """openpyxl tells neither when it streams. Otherwise it makes a cell for each place of a merged range."""
    merged, unsolved = [], []
    for _, element in ElementTree.iterparse(io.BytesIO(xml)) if _MERGE_OR_FORMULA.search(xml) else ():
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            merged.append(element.attrib["ref"])
        elif tag == "c" and element.find("{*}f") is not None:
            is_empty_text = element.get("t") == "str" and element.find("{*}v") is not None
            if not element.findtext("{*}v") and not is_empty_text:
                unsolved.append(element.get("r", "?"))
        elif tag == "row":
            element.clear()
    return merged, unsolved


def _fill_merged(cells: Cells, ranges: list[str]) -> None:
    """A cell that is merged over several rows is stored in the first, and speaks for all of them."""
    from openpyxl.utils import range_boundaries

    rows = dict(cells)
    numbers = list(rows)
    reached: defaultdict[int, int] = defaultdict(int)
    for column, first, _, last in sorted(map(range_boundaries, ranges)):
        top = rows.get(first, [])
        if column > len(top) or first <= reached[column]:
            continue
        reached[column] = last
        for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
            if column <= len(rows[number]):
                rows[number][column - 1] = MergedCell(top[column - 1])
