"""Tables of results, as Markdown and as CSV."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..checkpoints import cards
from ..data.spreadsheets import csv_text
from .statistics import Difference, Summary

NOT_RUN = "not run"


@dataclass
class Table:
    """A cell is text, a number, a `Summary`, a `Difference`, or None for one that was not run."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def ran(self) -> "Table":
        """Without the rows and columns that have no measurement, and with other gaps left empty."""

        def is_empty(cells: Sequence[Any]) -> bool:
            return None in cells and not any(isinstance(cell, Summary | Difference) for cell in cells)

        rows = [row for row in self.rows if not is_empty(row)]
        kept = [at for at in range(len(self.header)) if not all(row[at] is None for row in rows)]
        cells = [["" if row[at] is None else row[at] for at in kept] for row in rows]
        return replace(self, header=[self.header[at] for at in kept], rows=cells)

    def markdown(self) -> str:
        rows = [[show(cell) for cell in row] for row in self.rows]
        return f"{self.caption}\n\n{cards.table(self.header, rows, keep='±+%=')}"

    def csv(self) -> str:
        """A summary or a difference takes a column for each of its parts."""
        parts = [
            next((row[at]._fields for row in self.rows if isinstance(row[at], Summary | Difference)), ())
            for at in range(len(self.header))
        ]
        titles = zip(self.header, parts, strict=True)
        lines = [[f"{title} {part}".strip() for title, own in titles for part in own or [""]]]
        for row in self.rows:
            cells = zip(row, parts, strict=True)
            spread = ((cell or [None] * len(own)) if own else [cell] for cell, own in cells)
            lines.append([value for values in spread for value in values])
        return csv_text(lines)


def show(cell: Any) -> str:
    if isinstance(cell, Summary):
        spread = f" ± {cell.deviation:.1f}" if cell.runs > 1 else ""
        return f"{cell.mean:.1f}{spread} ({cell.runs})"
    if isinstance(cell, Difference):
        return f"{cell.mean:+.1f}" + ("" if cell.low is None else f" ({cell.low:+.1f} to {cell.high:+.1f})")
    return NOT_RUN if cell is None else str(round(cell, 2)) if isinstance(cell, float) else str(cell)
