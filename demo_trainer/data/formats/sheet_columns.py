"""Which of a sheet's columns hold the text, which the types, and which are the user's own.

A sheet that we write has a legend that says so. In any other, a type is a column whose cells quote the text.
Sheets from before the legend show it too: their types stand together, in alphabetical order.
"""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from ..rows import find_column
from ..spreadsheets import WORKSHEET_TITLE
from ..tables import Table, UnclearSheet
from ..units import is_inside_word
from .converted import is_date, is_number
from .mentions import Mention, read_cell

TEXT_NAMES = ("text", "sentence", "content", "body", "message")

# Alone beside the text, such a column belongs to another format.
_OTHER_FORMATS = ("label", "labels", "tag", "tags", "entities", "spans", "score")
_CELLS_TRIED = 50
_CHARACTERS_TRIED = 5000


class SheetColumns(NamedTuple):
    """`is_ours` if a tagger's `predict` seems to have written the sheet."""

    text: str
    types: list[str]
    is_ours: bool


class _Evidence(NamedTuple):
    """`share` of the filled cells quote their text, or nearly. Those of a `category` may do so by chance."""

    is_empty: bool
    has_gaps: bool
    share: float
    is_category: bool

    @property
    def fits(self) -> bool:
        return self.is_empty or self.share >= 0.5


def text_column(table: Table, wanted: str | None) -> str | None:
    """None if the table has no column of whole texts."""
    if table.legend and table.legend.text and not find_column(table.names, [(wanted or "").lower()]):
        return table.legend.text[0]
    column = find_column(table.names, [wanted.lower()] if wanted else TEXT_NAMES)
    if column is None and wanted is None:
        column = max(table.names, key=lambda name: sum(map(len, table.column(name))), default=None)
    if column is None or table.legend:
        return column
    texts = [text.strip() for text in table.column(column) if text.strip()]
    whole = sum(" " in text or len(text) > 15 for text in texts)
    return column if 2 * whole >= len(texts) else None  # Else a word per row, perhaps beside its lemma.


def sheet_columns(table: Table, text: str) -> SheetColumns:
    """A column with mistakes still counts as a type, so that reading it stops at the first of them."""
    legend = table.legend
    settled = {
        text,
        *(legend.text + legend.type + legend.label + legend.labels + legend.own if legend else ()),
    }
    candidates = [name for name in table.names if name not in settled and not _is_marked_own(name, table)]
    evidence = {name: _weigh(table.column(text), table.column(name)) for name in candidates}
    behind = table.names[table.names.index(text) + 1 :]
    types = [name for name in candidates if _is_type(name, evidence[name], name in behind)]
    if legend:
        return SheetColumns(text, [name for name in table.names if name in (*legend.type, *types)], True)
    run = _sorted_types([name for name in behind if name in evidence], evidence)
    has_empty = any(evidence[name].is_empty for name in run)
    is_long = len(run) >= 4 and has_empty  # Seldom by chance.
    is_certain = table.worksheet == WORKSHEET_TITLE or (table.is_quoted and (len(run) >= 3 or has_empty))
    if run and (is_certain or is_long or (table.is_quoted and run[1:])):
        earlier = [name for name in types if table.names.index(name) < table.names.index(run[0])]
        for name in earlier:
            # A type that someone has put among the others breaks their order, and leaves some before it.
            is_displaced = evidence[name].has_gaps and name in behind and name < run[min(1, len(run) - 1)]
            if evidence[name].share >= 0.5 and (is_displaced or not is_certain):
                raise UnclearSheet(
                    f"{table.name}: column {name!r} quotes the text, but stands before the types {run}. "
                    f"If it is a type, move it behind them. {own_column_advice(name)}"
                )
        later = [name for name in types if name not in earlier and name not in run]
        last = table.names.index(run[-1])
        return SheetColumns(text, run + [name for name in later if table.names.index(name) > last], True)
    if all(name.lower() in _OTHER_FORMATS for name in types):
        types = []
    return SheetColumns(text, types, False)


def own_column_advice(name: str) -> str:
    return f"If the column is your own and no type, rename it '#{name}'."


def _is_marked_own(name: str, table: Table) -> bool:
    """By its user, or by `predict`, which renames the input's `city` beside a type of that name."""
    is_renamed = name.startswith("input_") and find_column(table.names, [name.removeprefix("input_").lower()])
    return name.startswith("#") or bool(is_renamed)


def _is_type(name: str, evidence: _Evidence, is_behind_text: bool) -> bool:
    if name.lower() in _OTHER_FORMATS:
        return evidence.share == 1
    if evidence.is_empty:
        return is_behind_text
    return evidence.share >= (0.25 if is_behind_text and not evidence.is_category else 0.5)


def _sorted_types(names: Sequence[str], evidence: dict[str, _Evidence]) -> list[str]:
    """The stretch of columns in alphabetical order that has the most types, without own ones at its ends."""
    runs: list[list[str]] = [[]]
    for name in names:
        if runs[-1] and name < runs[-1][-1]:
            runs.append([])
        runs[-1].append(name)
    run = max(reversed(runs), key=lambda run: sum(evidence[name].fits for name in run))

    def is_clear(name: str) -> bool:
        own = evidence[name]
        is_chance = not own.has_gaps and own.is_category and own.share < 1
        return own.fits and not is_chance and _is_type(name, own, True)

    clear = [at for at, name in enumerate(run) if is_clear(name)]
    last = max((at for at, name in enumerate(run) if _is_type(name, evidence[name], True)), default=0)
    return run[clear[0] : last + 1] if clear else []


def _weigh(texts: Sequence[str], cells: Sequence[str]) -> _Evidence:
    filled = [at for at, cell in enumerate(cells) if cell.strip()]
    has_gaps = any(text.strip() and not cell.strip() for text, cell in zip(texts, cells, strict=True))
    tried = filled[:_CELLS_TRIED]
    quoting = 0
    for at in tried:
        is_found = any(_is_meant(texts[at], one) for one in read_cell(texts[at], cells[at]))
        if has_gaps and not is_found:  # It may have been typed into the wrong row.
            neighbours = "\n".join(texts[max(0, at - 1) : at + 2])
            is_found = len(cells[at]) > 3 and cells[at] != texts[at] and cells[at] in neighbours
        quoting += is_found
    values = [cells[at] for at in tried]
    is_category = 2 * len(set(values)) <= len(values) or all(is_number(one) or is_date(one) for one in values)
    return _Evidence(not filled, has_gaps, quoting / max(1, len(tried)), is_category)


def _is_meant(text: str, mention: Mention) -> bool:
    """Whether the words stand in the text, or would without a typing error."""
    words = mention.words
    if words == text.strip():
        return False
    if any(
        not is_inside_word(text, start) and not is_inside_word(text, end) for start, end in mention.places
    ):
        return True
    if is_date(words):  # Its month may be in another language.
        days = {str(int(number)) for number in re.findall(r"\d+", words) if len(number) <= 2}
        return any(day in days for day in re.findall(r"\b(\d\d?)\.? (?:de )?[^\W\d]{3}", text))
    plain, plain_text = _plain(words), _plain(text[:_CHARACTERS_TRIED])
    joined = "".join(plain)
    if not 3 <= len(joined) <= 100:
        return False
    windows = {"".join(plain_text[at : at + len(plain)]) for at in range(len(plain_text))}
    is_similar = bool(get_close_matches(joined, windows, n=1, cutoff=0.75))
    return is_similar or (len(joined) > 3 and joined in "".join(plain_text))


def _plain(text: str) -> list[str]:
    """Its words, without case, accents and punctuation."""
    letters = (
        char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char)
    )
    return re.findall(r"[^\W_]+", "".join(letters))
