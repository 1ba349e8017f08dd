"""Predictions as a table with a row per text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..data.formats.sheets import sheet_cells
from ..data.inputs import Input
from ..data.words import repair_surrogates
from .writers import as_cell, character_spans, chosen_labels, free_names


def sheet_rows(results: Iterable[tuple[Input, Any]], types: Sequence[str], tags: bool) -> list[list[Any]]:
    """The header and the rows: the input's own columns, then one per type or a classifier's two."""
    results = list(results)
    own = list(dict.fromkeys(name for one, _ in results for name in one.fields)) or ["text"]
    added = list(types) if tags else ["label", "score"]
    rows: list[list[Any]] = [[*free_names(own, added), *added]]
    for one, found in results:
        text = repair_surrogates(one.texts[0])
        cells = sheet_cells(text, character_spans(found), types) if tags else _label_cells(text, found)
        rows.append([*(as_cell(one.fields.get(name)) for name in own), *cells])
    return rows


def _label_cells(text: str, found: Any) -> list[Any]:
    if not text.strip():
        return ["", ""]
    labels = chosen_labels(found)
    score = found["score"] if isinstance(found, Mapping) else min(labels.values(), default=None)
    return ["; ".join(labels), "" if score is None else round(score, 3)]
