"""The records of other tools, rewritten as a text with spans or as words with tags."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...errors import DataError
from ..files import Row, refusing
from ..report import ReadReport
from ..rows import TAG_COLUMNS
from ..schemes import Span, are_tags, spans_to_tags, without_overlaps
from ..sources import first_of, lower_keys
from .mentions import occurrences

_ASSIGNMENT = re.compile(r"\s*(?:#[^\n]*\s+)*+\w+ *= *(?=\[\s*[(\[{])")


def is_python(text: str) -> bool:
    return _ASSIGNMENT.match(text) is not None


def read_python(path: Path, text: str) -> list[Row]:
    """`TRAIN_DATA = [...]`, as in spaCy's examples. Nothing is run."""
    advice = "Keep only the list, or write it with json.dump."
    with refusing(f"{path}: is Python source, and more than one list of plain values", advice):
        items = ast.literal_eval(_ASSIGNMENT.sub("", text, count=1).strip())
        return [Row(f"{path}, record {number}", one) for number, one in enumerate(items, 1)]


def plain_records(rows: Iterable[Row], report: ReadReport) -> Iterator[Row]:
    for place, stored in rows:
        if isinstance(stored, dict) and stored.keys() == {"classes", "annotations"}:  # NER Annotator.
            for number, one in enumerate(_listed(place, stored["annotations"]), 1):
                report.note("unannotated", f"{place}, text {number}", one is None)
                yield from plain_records([Row(f"{place}, text {number}", one)] * (one is not None), report)
            continue
        if isinstance(stored, list | tuple) and len(stored) == 2 and isinstance(stored[1], dict):  # spaCy.
            stored = {"text": stored[0], "entities": [], **stored[1]}
        fields = lower_keys(stored)
        if "tokenized_text" in fields and "ner" in fields:
            stored = _from_gliner(place, fields, report)
        elif isinstance(fields.get("content"), str) and "annotation" in fields:
            stored = {"text": fields["content"], "spans": _from_dataturks(place, fields["annotation"] or [])}
        elif isinstance(fields.get("entities"), list) and fields["entities"] and are_tags(fields["entities"]):
            stored = {**stored, "ner_tags": fields["entities"]}
        elif (record := _from_mentions(place, fields)) is not None:
            stored = record
        elif words := _spaced_words(fields):
            stored = {**stored, **words}
        yield Row(place, stored)


def _spaced_words(fields: dict[str, Any]) -> dict[str, Any] | None:
    """A sentence whose words, and perhaps its tags, are separated by spaces."""
    text = first_of(fields, ("tokens", "words", "text", "sentence"))
    tags = first_of(fields, (*TAG_COLUMNS, "label", "tag"))
    tags = tags.replace(",", " ").split() if isinstance(tags, str) else tags
    if isinstance(text, str) and isinstance(tags, list) and are_tags(tags):
        return {"tokens": text.split(), "ner_tags": tags}
    return None


def _from_mentions(place: str, fields: dict[str, Any]) -> dict[str, Any] | None:
    """Entities without offsets, as GLiNER2 and language models list them. Every occurrence counts."""
    text = first_of(fields, ("text", "input", "sentence", "content"))
    listed = first_of(
        {**fields, **lower_keys(fields.get("output"))}, ("entities", "mentions", "label", "labels")
    )
    mentions = _mention_pairs(listed)
    if (
        not isinstance(text, str)
        or mentions is None
        or (not mentions and listed == [] and "input" not in fields)
    ):
        return None
    places = occurrences(text, (words for words, _ in mentions))
    for words, type_ in mentions:
        if not places[words]:
            advice = "Copy the words from the text."
            raise DataError(f"{place}: the text does not have the {type_!r:.40} {words!r:.60}. {advice}")
    unique = dict.fromkeys(mentions)
    spans = [
        {"span": own, "label": type_, "text": text[slice(*own)]}
        for words, type_ in unique
        for own in places[words]
    ]
    return {"text": text, "spans": spans}


def _mention_pairs(listed: object) -> list[tuple[str, str]] | None:
    """Words and type, from `{type: [words]}`, `[[words, type]]` or `[{"text": words, "type": type}]`."""
    pairs: list[Any]
    if (
        isinstance(listed, dict)
        and "choices" not in listed
        and all(isinstance(one, list) for one in listed.values())
    ):
        pairs = [(words, type_) for type_, own in listed.items() for words in own]
    elif isinstance(listed, list):
        pairs = [_mention_pair(one) if isinstance(one, dict) else one for one in listed]
    else:
        return None
    are_pairs = all(isinstance(one, list | tuple) and [*map(type, one)] == [str, str] for one in pairs)
    return [(words, type_) for words, type_ in pairs] if are_pairs else None


def _mention_pair(entity: dict[str, Any]) -> tuple[object, object] | None:
    fields = lower_keys(entity)
    if any(re.search("start|end|begin|span|offset|position", name) for name in fields):
        return None
    words = first_of(fields, ("text", "word", "mention", "name", "entity"))
    return words, first_of(fields, ("type", "label", "entity_type"))


def _listed(place: str, value: object) -> list[Any]:
    if not isinstance(value, list):
        raise DataError(f"{place}: expected a list, found {value!r:.60}. Export the file again.")
    return value


def _from_gliner(place: str, fields: dict[str, Any], report: ReadReport) -> dict[str, Any]:
    """Its spans count words, and include their end."""
    words = _listed(place, fields["tokenized_text"])
    for one in _listed(place, fields["ner"]):
        is_span = isinstance(one, list) and [*map(type, one)] == [int, int, str]
        if not (is_span and 0 <= one[0] <= one[1] < len(words)):
            advice = "Give its first word, its last word and its type."
            raise DataError(f"{place}: {one!r:.60} is not a span of the {len(words)} words. {advice}")
    given = [Span(first, last + 1, type_) for first, last, type_ in fields["ner"]]
    spans = without_overlaps(given, len(words), place, report)
    return {"tokens": words, "ner_tags": spans_to_tags(spans, len(words))}


def _from_dataturks(place: str, annotations: Any) -> list[dict[str, Any]]:
    """Its spans include their end."""
    with refusing(f"{place}: is not what Dataturks writes", "Export it again.", (KeyError, TypeError)):
        return [
            {**point, "end": point["end"] + 1, "label": one["label"]}
            for one in annotations
            for point in one["points"]
        ]
