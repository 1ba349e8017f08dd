"""Writing predictions one at a time, for people and for other tools."""

import csv
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..data.formats.inline import write_inline
from ..data.schemes import Span, spans_to_tags
from ..data.texts import FIELDS
from ..data.words import repair_surrogates, split_words
from ..terminal import UNSAFE, printable
from . import pages
from .tables import csv_text

_COLOURS = (34, 32, 35, 33, 36, 31)


def character_spans(entities: Iterable[Mapping[str, Any]]) -> list[Span]:
    return [Span(one["start"], one["end"], one["entity_group"]) for one in entities]


def to_json(value: Any) -> str:
    """One line in which letters stay readable, and nothing acts on a terminal or ends the line."""
    text = json.dumps(value, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


@dataclass
class Writer:
    """Gives the text of each prediction in a `format`.

    A prediction is a tagger's list of entities, a classifier's label and score, or a list of those.
    `word_pattern` is a tagger's, and None for a classifier.
    """

    format: str
    types: Sequence[str]
    word_pattern: str | None
    texts: int = 1
    colour: bool = False
    count: int = 0

    def start(self) -> str:
        if self.format != "csv":
            return {"html": pages.head("Predictions"), "label-studio": "["}.get(self.format, "")
        if self.word_pattern is None:
            return _csv([["input", *FIELDS[self.texts], "label", "score"]])
        return _csv([["input", "type", "entity", "start", "end", "score"]])

    def end(self) -> str:
        return {"html": pages.END, "label-studio": "\n]\n"}.get(self.format, "")

    def write(self, fields: Mapping[str, Any], found: Any) -> str:
        """`fields` holds the input's texts, and whatever else its record had."""
        self.count += 1
        texts = [repair_surrogates(fields[name]) for name in FIELDS[self.texts]]
        if self.format == "jsonl":
            key = "labels" if self.word_pattern is None else "entities"
            return to_json({**fields, **({key: found} if isinstance(found, list) else found)}) + "\n"
        if self.format == "label-studio":
            predictions = [{"model_version": "demo-trainer", "result": self._results(found)}]
            task = {"data": {**fields}, "predictions": predictions}
            return ("\n" if self.count == 1 else ",\n") + to_json(task)
        if self.word_pattern is None:
            return self._label(texts, found)
        return self._entities(texts[0], found, self.word_pattern)

    def _results(self, found: Any) -> list[dict[str, Any]]:
        place = {"from_name": "label", "to_name": "text"}
        if self.word_pattern is None:
            chosen = _chosen(found)
            value, score = {"choices": list(chosen)}, min(chosen.values(), default=0)
            return [{**place, "type": "choices", "value": value, "score": score}] if chosen else []
        results = []
        for number, one in enumerate(found):
            span = {"start": one["start"], "end": one["end"], "text": one["word"]}
            id_, value = f"e{self.count}-{number}", {**span, "labels": [one["entity_group"]]}
            results.append({**place, "id": id_, "type": "labels", "value": value, "score": one["score"]})
        return results

    def _label(self, texts: list[str], found: Any) -> str:
        chosen = _chosen(found)
        scores = list(chosen.values()) if isinstance(found, list) else [found["score"]]
        if self.format == "csv":
            score = scores[0] if len(scores) == 1 else ";".join(f"{one:.3f}" for one in scores)
            return _csv([[self.count, *texts, ";".join(chosen), score]])
        if self.format == "html":
            marks = (pages.mark(one, f"{chosen[one]:.2f}", pages.hue(self.types, one)) for one in chosen)
            lines = "".join(f"<p>{line}</p>" for line in (" ".join(marks), *map(pages.escape, texts)))
            return f"<article>{lines}</article>\n"
        labels = ";".join(self._coloured(one, one) for one in chosen) or "(none)"
        shown = (printable(text).replace("\n", "\\n") for text in texts)
        return "\t".join([labels, ";".join(f"{one:.2f}" for one in scores), *shown]) + "\n"

    def _entities(self, text: str, found: Any, word_pattern: str) -> str:
        spans = character_spans(found)
        if self.format == "csv":
            keys = ("entity_group", "word", "start", "end", "score")
            return _csv([self.count, *(one[key] for key in keys)] for one in found)
        if self.format == "html":
            marked = pages.marked_text(text, ((span, pages.hue(self.types, span.type)) for span in spans))
            return f"<article><p>{marked}</p></article>\n" if text.strip() else ""
        if self.format == "conll":
            words = split_words(text, word_pattern)
            starts, ends = ([pair[side] for pair in words] for side in (0, 1))
            # A rule's match may leave out punctuation at the edge of a word.
            covered = (Span(bisect_right(ends, a), bisect_left(starts, b), type_) for a, b, type_ in spans)
            tags = spans_to_tags(covered, len(words))
            lines = (f"{text[start:end]}\t{tag}\n" for (start, end), tag in zip(words, tags, strict=True))
            return printable("".join(lines)) + "\n" * bool(words)
        if not self.colour:
            return printable(write_inline(text, spans)) + "\n"
        parts, position = [], 0
        for start, end, type_ in spans:
            parts += [printable(text[position:start]), self._coloured(f"[{text[start:end]}]({type_})", type_)]
            position = end
        return "".join([*parts, printable(text[position:]), "\n"])

    def _coloured(self, text: str, type_: str) -> str:
        code = _COLOURS[self.types.index(type_) % len(_COLOURS)]
        return f"\x1b[1;{code}m{printable(text)}\x1b[0m" if self.colour else printable(text)


def _chosen(found: Any) -> dict[str, float]:
    """The labels that a classifier has given, with their scores."""
    listed = found if isinstance(found, list) else [found]
    return {one["label"]: one["score"] for one in listed if one["label"] is not None}


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    cells = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a text either.
    return csv_text(cells, quoting=csv.QUOTE_NONNUMERIC)
