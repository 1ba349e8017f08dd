"""What reading a file found, and every place where a rule had to decide."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

# docs/reference/data-formats.md lists these too.
RULES = {
    "legacy_encoding": "not UTF-8, so read as Windows-1252; if it is not, repair it or name its encoding",
    "comment": "comment lines are skipped",
    "cut_entity": "an entity goes on after a blank line, and is read as two; remove that line",
    "undivided": "no empty row or sentence number divides the words, so they are read as one sentence",
    "similar_names": "names differ only in letter case or punctuation, and count as different",
    "other_layer": "spans of a second tag column are left out; choose the column with tags_column",
    "overlap": "a span overlaps a longer or earlier one, and is left out",
    "unknown_tag": "a word is tagged -, which means not known, so it is neither trained on nor scored",
    "dash_as_outside": "no word is tagged O, so the tag - is read as O",
    "prefixed_types": "types such as B-person and I-person are read as the tags of one type",
    "widened": "a span starts or ends inside a word, and is widened to the whole word",
    "word_split": "a span starts or ends at punctuation inside a word, which is split there",
    "blank_span": "a span holds no word, and is left out",
    "fragments": "a span has several fragments, and each becomes an entity",
    "rejected": "a rejected, ignored or cancelled record is left out",
    "unannotated": "a record that nobody has annotated is left out",
    "several_annotations": "a record has several annotations; the ground truth, or else the last, is taken",
    "no_span_field": "a record has no field of spans, and is read as having no entity",
    "blank_text": "a record has no word, and is left out",
    "not_markup": "brackets look like markup but are read as text; write [words](type) without a space",
    "no_label": "a text has no label, and is read as an example of none of them",
    "not_a_list": "a label looks like a list, but no part occurs elsewhere; to split it, set multi_label",
    "offset_unit": "the offsets cut words if they count characters, so they are read in this unit",
    "unsure_unit": "the offsets fit another unit as well; check the entities, or give each span its text",
    "no_span": "a record has no span, and is read as having no entity; remove it if nobody has labelled it",
    "joined": "a text has a record for each span, and those are read as one",
    "sheet_columns": "a column whose cells quote the text is a type; to choose others, name them as types",
    "relabelled": "a later file has the same text, and its labels are taken",
    "other_sheet": "only the first sheet with a fitting header is read",
}
_LEVELS = {"comment": logging.DEBUG, "relabelled": logging.INFO}


@dataclass
class ReadReport:
    format: str = "rows"
    counts: Counter[str] = field(default_factory=Counter)
    first_places: dict[str, str] = field(default_factory=dict)

    def note(self, rule: str, place: str, count: int = 1) -> None:
        if count:
            self.counts[rule] += count
            self.first_places.setdefault(rule, place)

    def note_similar(self, source: str, names: Collection[str]) -> None:
        plain = {name: unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in names}
        spellings = Counter(plain.values())
        similar = sorted(name for name in names if spellings[plain[name]] > 1)
        self.note("similar_names", f"{source}, {similar}", len(similar))

    def describe(self, rule: str) -> str:
        return f"{self.first_places[rule]}: {RULES[rule]} ({self.counts[rule]} in all)."

    def warn(self) -> None:
        for rule in self.counts:
            logger.log(_LEVELS.get(rule, logging.WARNING), "%s", self.describe(rule))
