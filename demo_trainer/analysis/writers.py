"""Writing predictions one at a time, for people and for other tools."""

import csv
import json
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any, TypeAlias

from ..data.cells import TypedCell
from ..data.formats.inline import write_inline
from ..data.inputs import FIELDS, Input
from ..data.schemes import Span, spans_to_tags
from ..data.spreadsheets import csv_text, spelled_out
from ..data.words import repair_surrogates, split_words
from ..terminal import UNSAFE, printable
from . import pages

# A tagger's list of entities, a classifier's label and score, or a list of those.
Prediction: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]

_COLOURS = (34, 32, 35, 33, 36, 31)


def _listed(found: Prediction) -> Sequence[Mapping[str, Any]]:
    return [found] if isinstance(found, Mapping) else found


def character_spans(entities: Prediction) -> list[Span]:
    return [Span(one["start"], one["end"], one["entity_group"]) for one in _listed(entities)]


def to_json(value: object) -> str:
    """One line in which letters stay readable, and nothing acts on a terminal or ends the line."""
    text = (
        json.dumps(value, ensure_ascii=False, default=str)
        .replace("\u2028", "\\u2028")
        .replace("\u2029", "\\u2029")
    )
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


@dataclass
class Writer:
    """Gives the text of each prediction.

    Attributes:
        format: `text`, `jsonl`, `conll`, `html`, `label-studio` or `csv`.
        types: The model's types or classes.
        word_pattern: How a tagger splits words; None for a classifier.
        texts: The number of texts in an input.
        colour: Whether `text` is coloured for a terminal.
        notes: Whether `text` and `conll` show the input's other fields, for which they have no place.
        fields: The names of all fields that any input has. `csv` needs them for its header.
        count: The predictions that have been written.
    """

    format: str
    types: Sequence[str]
    word_pattern: str | None
    texts: int = 1
    colour: bool = False
    notes: bool = False
    fields: Sequence[str] = ()
    count: int = 0

    def start(self) -> str:
        if self.format != "csv":
            return {"html": pages.head("Predictions"), "label-studio": "["}.get(self.format, "")
        own = ["type", "entity", "start", "end"] if self.word_pattern else [*FIELDS[self.texts], "label"]
        header = ["input", *own, "score"]
        return csv_lines([[*header, *free_names(self._others(self.fields), header)]])

    def end(self) -> str:
        return {"html": pages.END, "label-studio": "\n]\n"}.get(self.format, "")

    def write(self, one: Input, found: Prediction) -> str:
        self.count += 1
        if self.format in ("jsonl", "label-studio"):
            return self._record(one, found)
        texts = [repair_surrogates(text) for text in one.texts]
        names = self._others(self.fields if self.format == "csv" else one.fields)
        others = {name: one.fields.get(name) for name in names}
        if self.word_pattern is None:
            return self._label(texts, found, others)
        if self.format == "text" and one.layout.kind == "folder":
            return heading(one) + self._entities(texts[0], found, self.word_pattern, {})
        return self._entities(texts[0], found, self.word_pattern, others)

    def _others(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in FIELDS[self.texts]]

    def _record(self, one: Input, found: Prediction) -> str:
        tags = self.word_pattern is not None
        texts = dict(zip(FIELDS[self.texts], one.texts, strict=True))
        added: Mapping[str, object] = {}
        if self.format == "jsonl":
            added = found if isinstance(found, Mapping) else {"entities" if tags else "labels": found}
        displaced = [name for name in texts if one.fields.get(name) not in (None, texts[name])]
        names = free_names(one.fields, [*added, *displaced])
        record = dict(zip(names, one.fields.values(), strict=True)) | texts
        if self.format == "jsonl":
            return to_json({**record, **added}) + "\n"
        task = {"data": record, "predictions": [label_studio_prediction(found, tags, f"e{self.count}-")]}
        return ("\n" if self.count == 1 else ",\n") + to_json(task)

    def _label(self, texts: list[str], found: Prediction, others: Mapping[str, object]) -> str:
        chosen = chosen_labels(found)
        scores = [found["score"]] if isinstance(found, Mapping) else list(chosen.values())
        if self.format == "csv":
            score = scores[0] if len(scores) == 1 else ";".join(f"{one:.3f}" for one in scores)
            return csv_lines([[self.count, *texts, ";".join(chosen), score, *map(as_cell, others.values())]])
        if self.format == "html":
            marks = (pages.mark(one, f"{chosen[one]:.2f}", pages.hue(self.types, one)) for one in chosen)
            lines = "".join(f"<p>{line}</p>" for line in (" ".join(marks), *map(pages.escape, texts)))
            return f"<article>{_note(others)}{lines}</article>\n"
        labels = ";".join(self._coloured(one, one) for one in chosen) or "(none)"
        shown = (printable(text).replace("\n", "\\n") for text in texts)
        cells = [labels, ";".join(f"{one:.2f}" for one in scores), *shown, *self._notes(others)]
        return "\t".join(cells) + "\n"

    def _entities(self, text: str, found: Prediction, word_pattern: str, others: Mapping[str, object]) -> str:
        spans = character_spans(found)
        if self.format == "csv":
            keys = ("entity_group", "word", "start", "end", "score")
            rows = [[one[key] for key in keys] for one in _listed(found)] or [[""] * len(keys)] * bool(others)
            return csv_lines([self.count, *row, *map(as_cell, others.values())] for row in rows)
        if self.format == "html":
            marked = pages.marked_text(text, ((span, pages.hue(self.types, span.type)) for span in spans))
            return f"<article>{_note(others)}<p>{marked}</p></article>\n" if text.strip() or others else ""
        if self.format == "conll":
            lines = (f"{word}\t{tag}\n" for word, tag in _tagged_words(text, spans, word_pattern))
            block = "".join(f"# {note}\n" for note in self._notes(others)) + printable("".join(lines))
            return block + "\n" * bool(block)
        ending = "".join(f"\t{note}" for note in self._notes(others)) + "\n"
        if not self.colour:
            return _shown(write_inline(text, spans)) + ending
        parts = []
        position = 0
        for start, end, type_ in spans:
            parts += [_shown(text[position:start]), self._coloured(f"[{text[start:end]}]({type_})", type_)]
            position = end
        return "".join([*parts, _shown(text[position:]), ending])

    def _notes(self, others: Mapping[str, object]) -> list[str]:
        """Names and values are spelled as in JSON, so that none holds a tab or a line break."""
        return [f"{to_json(name)[1:-1]} = {to_json(value)}" for name, value in others.items() if self.notes]

    def _coloured(self, text: str, type_: str) -> str:
        code = _COLOURS[self.types.index(type_) % len(_COLOURS)]
        return f"\x1b[1;{code}m{_shown(text)}\x1b[0m" if self.colour else _shown(text)


def _tagged_words(text: str, spans: Sequence[Span], word_pattern: str) -> Iterable[tuple[str, str]]:
    """A word is cut where an entity begins or ends inside it, so that the tags cover the entities exactly."""
    edges = sorted({edge for start, end, _ in spans for edge in (start, end)})
    words: list[tuple[int, int]] = []
    for start, end in split_words(text, word_pattern):
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        words += pairwise([start, *inner, end])
    starts = [start for start, _ in words]
    covered = (Span(bisect_left(starts, a), bisect_left(starts, b), type_) for a, b, type_ in spans)
    tags = spans_to_tags(covered, len(words))
    return zip((text[start:end] for start, end in words), tags, strict=True)


def _shown(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))


def heading(one: Input) -> str:
    """The line above the text of a folder's file, as `head` prints it."""
    path = printable(one.fields["path"]).replace("\n", "\\n")
    return f"==> {path} <==\n"


def label_studio_prediction(
    found: Prediction,
    tags: bool,
    id_prefix: str,
    from_name: str = "label",
    to_name: str = "text",
    version: str = "demo-trainer",
) -> dict[str, Any]:
    """Its score is that of its least sure part, so that a project can be sorted by doubt."""
    place = {"from_name": from_name, "to_name": to_name}
    results: list[dict[str, Any]] = []
    for number, one in enumerate(_listed(found) if tags else ()):
        value = {
            "start": one["start"],
            "end": one["end"],
            "text": one["word"],
            "labels": [one["entity_group"]],
        }
        results.append(
            {**place, "id": f"{id_prefix}{number}", "type": "labels", "value": value, "score": one["score"]}
        )
    if not tags and (chosen := chosen_labels(found)):
        results.append(
            {**place, "type": "choices", "value": {"choices": list(chosen)}, "score": min(chosen.values())}
        )
    score = min((one["score"] for one in results), default=float(tags))
    return {"model_version": version, "score": score, "result": results}


def free_names(names: Iterable[str], taken: Sequence[str]) -> list[str]:
    """An input's own `label` becomes `input_label` beside the model's."""
    given = list(names)
    reserved = {name.lower() for name in taken}
    used = reserved | {name.lower() for name in given}
    renamed = []
    for name in given:
        if name.lower() in reserved:
            while name.lower() in used:
                name = f"input_{name}"
            used.add(name.lower())
        renamed.append(name)
    return renamed


def as_cell(value: object) -> object:
    """Numbers, dates and truth values stay such, as far as a spreadsheet keeps their digits."""
    if isinstance(value, TypedCell) or (type(value) is int and abs(value) < 10**15):
        return value
    if value is None or isinstance(value, str):
        return repair_surrogates(value or "")
    text = to_json(value).strip('"')
    is_number = isinstance(value, bool) or (isinstance(value, float) and math.isfinite(value))
    has_zone = isinstance(value, datetime | time) and value.tzinfo is not None
    is_date = isinstance(value, date | time) and not has_zone
    return TypedCell(text, value) if is_number or is_date else text


def _note(others: Mapping[str, object]) -> str:
    shown = ", ".join(f"{name}: {as_cell(value)}" for name, value in others.items())
    return f'<span class="note">{pages.escape(shown)}</span>' if others else ""


def chosen_labels(found: Prediction) -> dict[str, float]:
    """The labels that a classifier has given, with their scores."""
    return {one["label"]: one["score"] for one in _listed(found) if one["label"] is not None}


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    cells = (map(spelled_out, row) for row in rows)
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a text either.
    return csv_text(cells, quoting=csv.QUOTE_NONNUMERIC)
