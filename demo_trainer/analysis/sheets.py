"""Predictions as a table with a row per text."""

from collections.abc import Iterable, Mapping, Sequence

from ..data.formats.mentions import SEPARATOR, sheet_cells
from ..data.inputs import FIELDS, Input, field_names
from ..data.legend import Legend
from ..data.rows import find_column
from ..data.words import repair_surrogates
from .writers import Prediction, as_cell, character_spans, chosen_labels, free_names


def sheet_rows(
    results: Iterable[tuple[Input, Prediction]],
    types: Sequence[str] | None,
    text_columns: Sequence[str] = ("text",),
    escaped: bool = False,
) -> list[list[object]]:
    """The header and the rows: the input's own columns, the model's, and an empty one that names them all.

    Args:
        results: Each input with its prediction.
        types: A tagger's types, each of which gets a column. None for a classifier's `label` and `score`.
        text_columns: The input's column of texts, or the two of a pair.
        escaped: Whether the cells will be written as CSV.
    """
    results = list(results)
    given = field_names(one for one, _ in results) or list(text_columns)
    added = ["label", "score"] if types is None else list(types)
    renamed = dict(zip(given, free_names(given, added), strict=True))
    pairs = zip(text_columns, FIELDS[len(text_columns)], strict=True)
    texts = tuple(renamed[find_column(given, [name.lower()]) or usual] for name, usual in pairs)
    own = tuple(name for name in renamed.values() if name not in texts)
    if types is not None:
        legend = Legend(text=texts, type=tuple(types), own=own, escaped=escaped)
    elif any(isinstance(found, list) for _, found in results):
        legend = Legend(text=texts, labels=("label",), own=(*own, "score"), escaped=escaped)
    else:
        legend = Legend(text=texts, label=("label",), own=(*own, "score"), escaped=escaped)
    rows: list[list[object]] = [[*renamed.values(), *added, str(legend)]]
    for one, found in results:
        text = repair_surrogates(one.texts[0])
        cells = (
            _label_cells(text, found) if types is None else sheet_cells(text, character_spans(found), types)
        )
        rows.append([*(as_cell(one.fields.get(name)) for name in given), *cells, ""])
    return rows


def _label_cells(text: str, found: Prediction) -> list[object]:
    if not text.strip():
        return ["", ""]
    labels = chosen_labels(found)
    score = found["score"] if isinstance(found, Mapping) else min(labels.values(), default=None)
    return [SEPARATOR.join(labels), "" if score is None else round(score, 3)]
