"""An answer, and its row in the output file."""

import hashlib
import json
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from ..data.alignment import trimmed
from ..data.schemes import Span
from ..data.words import repair_surrogates
from ..errors import DataError
from .pool import Item

Kind = Literal["spans", "class", "classes"]  # What a text gets: entities, one class, or any number of them.

Types = dict[str, list[str]]  # Each type or class, with its label words.

_FLAGS = {"spans": "--types", "class": "--classes", "classes": "--classes and --multi_label"}


class Answer(NamedTuple):
    """What the user has accepted for a text.

    Attributes:
        item: The text.
        spans: In characters. A class is a span over the whole text.
        types: Those that the user was looking for. The answer says nothing about any other.
    """

    item: Item
    spans: tuple[Span, ...]
    types: tuple[str, ...]

    @property
    def version(self) -> str:
        """It differs after any change, so that an edit can say which answer it started from."""
        return hashlib.blake2b(repr((self.spans, self.types)).encode(), digest_size=8).hexdigest()


def checked_answer(kind: Kind, item: Item, spans: Iterable[Span], types: Collection[str]) -> Answer:
    """With its spans in order, and without blanks at their edges."""
    kept = set()
    for start, end, type_ in spans:
        if type_ not in types:
            raise DataError(f"{type_!r:.60} is not among the types {sorted(types)}.")
        if kind != "spans":
            kept.add(Span(0, len(item.text), type_))
        elif 0 <= start < end <= len(item.text) and item.text[start:end].strip():
            kept.add(Span(*trimmed(item.text, start, end), type_))
        else:
            raise DataError(f"The span {start} to {end} is blank, or is not within the text.")
    ordered = tuple(sorted(kept))
    if kind == "spans" and any(left.end > right.start for left, right in pairwise(ordered)):
        raise DataError("Two spans overlap.")
    if kind == "class" and len(ordered) != 1:
        raise DataError("A text takes exactly one class.")
    return Answer(item, ordered, tuple(sorted(types)))


def to_line(kind: Kind, answer: Answer) -> bytes:
    """The input's columns stand apart, since `train` would take one named `label` or `tokens` for labels."""
    item, spans, types = answer
    row: dict[str, object] = {"id": item.id, "text": item.text}
    if kind == "spans":
        row["spans"] = [
            {"start": start, "end": end, "label": type_, "text": item.text[start:end]}
            for start, end, type_ in spans
        ]
    else:
        row["label"] = spans[0].type if kind == "class" else [span.type for span in spans]
    row["labelled_types"] = types
    if item.offset is not None:
        row["offset"] = item.offset
    if item.columns:
        row["columns"] = item.columns
    line = json.dumps(row, ensure_ascii=False, separators=(",", ":"), default=str)
    return line.encode(errors="backslashreplace")  # Half a surrogate pair becomes JSON's own escape.


def from_line(kind: Kind, line: bytes, place: str) -> Answer:
    try:
        row = json.loads(line)
        item = Item(
            repair_surrogates(row["text"]), str(row.get("id", "")), row.get("columns"), row.get("offset")
        )
        found, spans = _spans(row)
        if not all(isinstance(name, str) for name in [*row["labelled_types"], *(one.type for one in spans)]):
            raise TypeError
    except (ValueError, LookupError, TypeError, RecursionError):
        raise DataError(
            f"{place}: this is not an answer that `demo-trainer label` wrote. Nothing was changed. "
            "Name another --output_file, or repair the line."
        ) from None
    if found != kind:
        raise DataError(
            f"{place}: this was labelled with {_FLAGS[found]}. Do so again, or name another file."
        )
    try:
        return checked_answer(kind, item, spans, {*row["labelled_types"], *(one.type for one in spans)})
    except DataError as error:
        raise DataError(f"{place}: {error} Repair the line, or remove it.") from None


def _spans(row: dict) -> tuple[Kind, list[Span]]:
    if "spans" in row:
        return "spans", [Span(int(one["start"]), int(one["end"]), one["label"]) for one in row["spans"]]
    if isinstance(row["label"], list):
        return "classes", [Span(0, 0, name) for name in row["label"]]
    return "class", [Span(0, 0, row["label"])]
