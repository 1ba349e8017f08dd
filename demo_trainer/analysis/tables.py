"""Tables of results, as Markdown and as CSV."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..hub import cards
from .statistics import Difference, Summary

NOT_RUN = "not run"


@dataclass
class Table:
    """A cell is text, a number, a `Summary`, a `Difference`, or None for one that was not run."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def markdown(self) -> str:
        rows = [[show(cell) for cell in row] for row in self.rows]
        return f"{self.caption}\n\n{cards.table(self.header, rows, keep='±+%=')}"

    def csv(self) -> str:
        """A summary or a difference takes a column for each of its parts."""
        parts = [
            next((row[at]._fields for row in self.rows if isinstance(row[at], Summary | Difference)), ())
            for at in range(len(self.header))
        ]
        lines = [
            [
                f"{title} {part}".strip()
                for title, own in zip(self.header, parts, strict=True)
                for part in own or [""]
            ]
        ]
        for row in self.rows:
            cells = (
                (cell or [None] * len(own)) if own else [cell] for cell, own in zip(row, parts, strict=True)
            )
            lines.append([value for values in cells for value in values])
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows([map(spreadsheet_cell, line) for line in lines])
        return file.getvalue()


def show(cell: Any) -> str:
    if isinstance(cell, Summary):
        return (
            f"{cell.mean:.1f} ± {cell.deviation:.1f} ({cell.runs})"
            if cell.runs > 1
            else f"{cell.mean:.1f} (1)"
        )
    if isinstance(cell, Difference):
        return f"{cell.mean:+.1f}" + ("" if cell.low is None else f" ({cell.low:+.1f} to {cell.high:+.1f})")
    return NOT_RUN if cell is None else str(round(cell, 2)) if isinstance(cell, float) else str(cell)


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return round(value, 3) if isinstance(value, float) else value
