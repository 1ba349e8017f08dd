"""The labels of a classification set: one per row, or a list, however the file writes those."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import TypeAlias

from ..errors import DataError, setting
from .files import Row, parse_literal
from .report import ReadReport
from .tables import UnclearSheet
from .words import repair_surrogates

Label: TypeAlias = str | tuple[str, ...]  # A tuple in a set whose rows may have several labels, or none.

_SEPARATORS = ";|,#"
_ALSO_IN_NAMES = ",#"
_YES = ("1", "1.0", "true", "yes", "y", "x", "✓")
_NO = ("", "0", "0.0", "false", "no", "n", "none")


def as_tuple(label: Label | None) -> tuple[str, ...]:
    return (label,) if isinstance(label, str) else label or ()


def flag_columns(rows: Sequence[Mapping[str, object]], without: Sequence[str]) -> list[str]:
    """The columns of a table that has one per label: each cell says yes or no."""
    names = [name for name in rows[0] if name and name not in without]
    cells = {name: {str(row.get(name, "")).strip().lower() for row in rows} for name in names}
    found = [name for name in names if cells[name] <= {*_YES, *_NO} and cells[name] != {""}]
    return found if found[1:] else []


def read_labels(
    cells: Sequence[Row], names: Sequence[str] | None, multi_label: bool | None, report: ReadReport
) -> list[Label]:
    """Each cell's label, or for all of them a sorted tuple. By default the cells decide which."""
    values = [_unpacked(value) for _, value in cells]
    if multi_label is not False:
        texts = {value: place for (place, _), value in zip(cells, values, strict=True) if type(value) is str}
        if separator := _separator(texts, multi_label, report):
            values = [value.split(separator) if isinstance(value, str) else value for value in values]
    if multi_label is None:
        multi_label = any(isinstance(value, list) and len(value) > 1 for value in values)
    labels: list[Label] = []
    for (place, _), value in zip(cells, values, strict=True):
        own = [one for one in (value if isinstance(value, list) else [value]) if not _is_blank(one)]
        if multi_label:
            report.note("no_label", place, not own)
            labels.append(tuple(sorted({_name(one, names, place) for one in own})))
        elif len(own) == 1:
            labels.append(_name(own[0], names, place))
        else:
            raise DataError(
                f"{place}: the label is {value!r:.60}. Give each row one label, as text or an integer. "
                f"If rows may have several labels or none, set {setting('multi_label')}."
            )
    return labels


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _unpacked(value: object) -> object:
    """Lists and mappings become lists of names, also where a table holds them as text."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) and re.fullmatch(r"(?s)\s*(\[\s*(['\"].*|[\d,\s]*)\]|\{.*\})\s*", value):
        value = parse_literal(value)
    if isinstance(value, Mapping):
        if "choices" in value:  # Label Studio's short export.
            return value["choices"]
        return [name for name, mark in value.items() if _says_yes(mark)]
    if isinstance(value, list | tuple):  # `predict` writes each label with its score.
        return [
            one.get("label", one) if isinstance(one, Mapping) and "score" in one else one for one in value
        ]
    return value


def _says_yes(mark: object) -> bool:
    return float(mark) >= 0.5 if isinstance(mark, Real) else str(mark).strip().lower() in _YES


def _separator(cells: Mapping[str, str], multi_label: bool | None, report: ReadReport) -> str | None:
    """Cells are lists if most have a part that also stands alone, or at another place in another cell.

    `Books, fiction` and `Books, poetry` have no such part.
    """
    present = [sign for sign in _SEPARATORS if any(sign in cell.strip(sign) for cell in cells)]
    for sign in present:
        lists = [[part.strip() for part in cell.split(sign) if part.strip()] for cell in cells]
        places = defaultdict(set)
        for parts in lists:
            for at, part in enumerate(parts):
                places[part].add(at if parts[1:] else None)
        shown = [any(len(places[part]) > 1 for part in parts) for parts in lists if parts[1:]]
        if 2 * sum(shown) > len(shown):
            if sign in _ALSO_IN_NAMES and not multi_label:
                _check_all_parts_recur(cells, lists, sign)
            return sign
    if multi_label:
        return next(iter(present), None)
    for cell, place in cells.items():
        report.note("not_a_list", place, ";" in cell or "|" in cell)
    return None


def _check_all_parts_recur(cells: Mapping[str, str], lists: Sequence[Sequence[str]], sign: str) -> None:
    """Beside `Billing`, `Billing, refunds` may be one class, unless `refunds` occurs elsewhere too."""
    counts = Counter(part for parts in lists for part in set(parts))
    divided = {cell: parts for cell, parts in zip(cells, lists, strict=True) if parts[1:]}
    unclear = [cell for cell, parts in divided.items() if any(counts[part] == 1 for part in parts)]
    if 2 * len(unclear) > len(divided):
        raise UnclearSheet(
            f"{cells[unclear[0]]}: it is unclear whether the {'comma' if sign == ',' else sign} in "
            f"{unclear[0]!r:.60} separates labels. Set {setting('multi_label')} to true if it does, "
            "and to false if not."
        )


def _name(value: object, names: Sequence[str] | None, place: str) -> str:
    if not isinstance(value, str | Integral):
        raise DataError(f"{place}: the label is {value!r:.60}. Write each label as text or an integer.")
    text = repair_surrogates(str(value).strip())
    is_id = re.fullmatch(r"-?\d{1,9}", text) and not (isinstance(value, str) and text in (names or ()))
    if not names or not is_id:
        return text
    if not 0 <= int(text) < len(names):
        raise DataError(
            f"{place}: label {text} is outside the {len(names)} label names. Remove unlabelled rows."
        )
    return names[int(text)]
