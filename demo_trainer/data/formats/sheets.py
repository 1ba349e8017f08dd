"""Sheets: a row per text, and for each type a column that lists its mentions.

`predict` writes them, people correct them, and `train` finds each mention in its text again.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import DataError
from ..files import Row
from ..offsets import tagged_row
from ..report import ReadReport
from ..schemes import Span, are_tags
from ..sentences import LABELLED_COLUMN, find_column
from ..sources import Source
from ..spreadsheets import without_apostrophe
from ..tables import Cells, table_rows
from ..units import is_inside_word

SEPARATOR = "; "
TEXT_NAMES = ("text", "sentence", "content", "body", "message")

_NUMBERED = re.compile(r"(?s)(.*\S)\s*\(#(\d{1,6})\)")
_NO_TYPES = ("label", "labels", "tag", "tags", "entities", "spans", "score", "id")

Place = tuple[int, int]


def sheet_cells(text: str, spans: Sequence[Span], types: Sequence[str]) -> list[str]:
    """A mention that the text has more often than it is listed gets the number of its occurrence.

    Example:
        >>> sheet_cells("Paris met Bo in Paris.", [Span(10, 12, "PER"), Span(16, 21, "LOC")], ["LOC", "PER"])
        ['Paris (#2)', 'Bo']
    """
    cells: dict[str, list[str]] = {type_: [] for type_ in types}
    for start, end, type_ in spans:
        words = " ".join(text[start:end].split())
        places = _occurrences(text, words)
        is_plain = all(Span(*place, type_) in spans for place in places) and not _NUMBERED.fullmatch(words)
        number = "" if is_plain or (start, end) not in places else f" (#{places.index((start, end)) + 1})"
        cells[type_].append(words.replace(";", r"\;") + number)
    return [SEPARATOR.join(own) for own in cells.values()]


def _occurrences(text: str, words: str) -> list[Place]:
    """As whole words if there are any, and else in another letter case or inside words."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    for flags in (re.NOFLAG, re.IGNORECASE):
        places = [one.span(1) for one in re.finditer(f"(?=({pattern}))", text, flags)]
        if whole := [place for place in places if not any(is_inside_word(text, at) for at in place)]:
            return whole
    return places


def _mentions(text: str, cell: str) -> list[tuple[str, int | None]]:
    """The words and the number of each. A comma divides only if the text does not have the whole."""

    def parsed(part: str) -> tuple[str, int | None]:
        match = _NUMBERED.fullmatch(part := part.strip().replace(r"\;", ";"))
        return (match[1], int(match[2])) if match else (part, None)

    def is_found(part: str) -> bool:
        return bool(_occurrences(text, parsed(part)[0]))

    found: list[str] = []
    for part in filter(str.strip, re.split(r"[\r\n]|(?<!\\);(?=\s|\Z)", without_apostrophe(cell))):
        pieces = [one for one in re.split("[;,]", part) if one.strip()]
        found += pieces if not is_found(part) and all(map(is_found, pieces)) else [part]
    return [parsed(part) for part in found]


def sheet_table(source: Source, text_column: str | None) -> Cells | None:
    """The cells from the header on, unless they have a tag for each word."""
    wanted = {text_column.lower()} if text_column else set(TEXT_NAMES)
    with suppress(DataError):
        cells = source.table(lambda names: bool(names[1:] and wanted & {name.lower() for name in names}))
        if cells is None and text_column is None:
            cells = source.table(lambda names: len(names) > 1 and all(names))
        if cells and not are_tags([row[-1] for _, row in cells if row]) and table_rows(source.path, cells):
            return cells
    return None


def sheet_columns(rows: Sequence[Row], text_column: str | None) -> tuple[str, list[str]] | None:
    """The column of texts, and the columns whose cells mostly quote it: behind it, or else before it."""
    names = [name for name in rows[0].fields if name] if rows else []
    column = find_column(names, [text_column.lower()] if text_column else TEXT_NAMES)
    if column is None and text_column is None and names:
        column = max(names, key=lambda name: sum(len(one.fields[name]) for one in rows))
    texts = [text for _, one in rows if column and (text := one[column].strip())]
    if column is None or 2 * sum(" " in text or len(text) > 15 for text in texts) < len(texts):
        return None  # A word per row, perhaps beside its lemma.

    def quoted(name: str) -> list[bool]:
        filled = [(one[column], one[name]) for _, one in rows if one[name].strip()][:200]
        return [
            any(_occurrences(text, words) and words != text.strip() for words, _ in _mentions(text, cell))
            for text, cell in filled
        ]

    at = names.index(column)
    for side in (names[at + 1 :], names[:at]):
        evidence = {name: quoted(name) for name in side if name.lower() not in _NO_TYPES}
        if types := [name for name, own in evidence.items() if 2 * sum(own) >= len(own) > 0]:
            return column, types
    return None


def read_sheet(
    path: Path, cells: Cells, text_column: str | None, types: Sequence[str] | None, report: ReadReport
) -> list[Row] | None:
    """None if the table is no sheet. `types` names the columns of types, in place of the evidence."""
    rows = table_rows(path, cells)
    if (found := sheet_columns(rows, text_column)) is None:
        return None
    column, guessed, names = *found, list(rows[0].fields)
    report.format, chosen = "sheet", [name for name in names if name in (types or guessed)]
    if not types:
        behind = names[names.index(column) + 1 :]
        others = [name for name in behind if name not in chosen and any(one[name].strip() for _, one in rows)]
        report.note("sheet_columns", f"{path}, types {chosen}, other columns {others}")
    return list(_tagged(rows, column, chosen, report))


def _tagged(rows: Sequence[Row], column: str, types: Sequence[str], report: ReadReport) -> Iterator[Row]:
    for place, fields in rows:
        text = without_apostrophe(fields[column])
        listed = Counter((*mention, type_) for type_ in types for mention in _mentions(text, fields[type_]))
        spans: list[Span] = []
        # Numbered and longer mentions take their places first.
        for (words, number, type_), count in sorted(
            listed.items(), key=lambda one: (not one[0][1], -len(one[0][0]))
        ):
            places = _occurrences(text, words)
            places = places if number is None else places[number - 1 : number]
            free = [(a, b) for a, b in places if all(b <= one.start or one.end <= a for one in spans)]
            if not free or len(free) > count:
                raise DataError(f"{place}, column {type_!r}: {_problem(words, len(places), len(free))}")
            spans += [Span(a, b, type_) for a, b in free]
        if row := tagged_row(place, text, spans, report):
            yield Row(place, {**row.fields, LABELLED_COLUMN: types})


def _problem(words: str, places: int, free: int) -> str:
    if not places:
        return f"the text does not have {words!r:.60} there. Copy the words from the text."
    if not free:
        return f"{words!r:.60} is listed under another type too, or inside another mention. Remove one."
    advice = f"List it that often, or say which, as in '{words:.60} (#2)'."
    return f"the text has {words!r:.60} {free} times. {advice}"
