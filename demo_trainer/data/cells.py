"""A table's cells. All are text, and a workbook's remember what else they were."""

from typing import Self

Cells = list[tuple[int, list[str]]]  # Each row's line, and its cells.

LINES_ABOVE_HEADER = 10


class TypedCell(str):
    """The text of a number, a date or a truth value. Written to a workbook, it is that value again."""

    value: object
    number_format: str | None

    def __new__(cls, text: str, value: object = None, number_format: str | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell.value = value
        cell.number_format = number_format
        return cell


class MergedCell(str):
    """The text of the cell above, with which this one is merged."""
