"""What reading a file found, and every place where a rule had to decide."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

# docs/reference/data-formats.md lists these too.
RULES = {
    "legacy_encoding": "not UTF-8, so its encoding is detected; if letters look wrong, name the right one",
    "comment": "comment lines are skipped",
    "cut_entity": "an entity goes on after a blank line, so that line ends no sentence",
    "undivided": "no empty row or sentence number divides the words, so they are read as one sentence",
    "similar_names": "names differ only in letter case or a full stop, and get the most frequent spelling",
    "other_layer": "spans of a second tag column are left out; choose the column with tags_column",
    "overlap": "a span overlaps a longer or earlier one, and is left out",
    "unknown_tag": "a word is tagged -, which means not known, so it is neither trained on nor scored",
    "dash_as_outside": "no word is tagged O, so the tag - is read as O",
    "prefixed_types": "types such as B-person and I-person are read as the tags of one type",
    "widened": "a span starts or ends inside a token of the file, and is widened to the whole token",
    "inside_word": "a span starts or ends between two letters, and is learned so; mend it if that is a slip",
    "blank_span": "a span holds no word, and is left out",
    "fragments": "a span has several fragments, and each becomes an entity",
    "rejected": "a rejected, ignored or cancelled record is left out",
    "unannotated": "a record that nobody has annotated is left out",
    "several_annotations": "a record has several annotations; the ground truth, or else the last, is taken",
    "no_span_field": "a record has no field of spans, and is read as having no entity",
    "blank_text": "a record has no word, and is left out",
    "not_markup": "brackets look like markup, but name no type that occurs elsewhere, and are read as text",
    "no_label": "a text has no label, and is read as an example of none of them",
    "not_a_list": "a label looks like a list, but no part occurs elsewhere; to split it, set multi_label",
    "offset_unit": "the offsets cut words if they count characters, so they are read in this unit",
    "unsure_unit": "the offsets fit another unit as well; check the entities, or give each span its text",
    "no_span": "a record has no span, and is read as having no entity; remove it if nobody has labelled it",
    "joined": "a text has a record for each span, and those are read as one",
    "sheet_columns": "a column whose cells quote the text is a type; to choose others, name them as types",
    "relabelled": "a later file has the same text, and its labels are taken",
    "other_sheet": "a worksheet is hidden, holds another split or has no fitting header, and is left out",
    "conflict": "a text occurs several times, with different labels",
    "other_file": "the folder has .txt files, so its others are left out; to read one, end its name in .txt",
    "not_text": "this is no text file, and is left out; save a PDF or a Word file as plain text",
    "link": "a Markdown link is read as text, and not as an entity",
}
_MOST_PLACES = 10
_LEVELS = {"comment": logging.DEBUG, "relabelled": logging.INFO}


def _listed(places: Sequence[str]) -> str:
    """With the file's name only once."""
    file = places[0].rpartition(", ")[0]
    return ", ".join([places[0], *(place.removeprefix(f"{file}, ") for place in places[1:])])


@dataclass
class ReadReport:
    """What reading found.

    Attributes:
        format: The format that the file was read as.
        counts: How often each of the `RULES` applied.
        first_places: Where each first did.
    """

    format: str = "rows"
    counts: Counter[str] = field(default_factory=Counter)
    first_places: dict[str, str] = field(default_factory=dict)

    def note(self, rule: str, place: str, count: int = 1) -> None:
        if count:
            self.counts[rule] += count
            self.first_places.setdefault(rule, place)

    def usual_spellings(self, source: str, names: Iterable[str]) -> dict[str, str]:
        """For each name that differs from a more frequent one only in case or a full stop, that one.

        Single letters stay apart: `a` and `A` may well be two grades.
        """
        usual: dict[str, str] = {}
        renamed = {}
        counts = Counter(names)
        plains = {name: unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in counts}
        for name in sorted(counts, key=lambda name: (-counts[name], name != plains[name])):
            plain = plains[name]
            if len(plain) > 1 and usual.setdefault(plain, name) != name:
                renamed[name] = usual[plain]
        self.note("similar_names", f"{source}, {renamed}", len(renamed))
        return renamed

    def note_conflicts(
        self, places: Sequence[str], texts: Sequence[Hashable], labels: Sequence[object]
    ) -> None:
        """Count the texts that are labelled in several ways, and say where the first few of them stand."""
        first: dict[Hashable, object] = {}
        disputed: dict[Hashable, list[str]] = {}
        for text, label in zip(texts, labels, strict=True):
            if first.setdefault(text, label) != label:
                disputed[text] = []
        for place, text in zip(places, texts, strict=True) if disputed else ():
            if text in disputed:
                disputed[text].append(place)
        groups = [_listed(own[:_MOST_PLACES]) for own in list(disputed.values())[:_MOST_PLACES]]
        self.note("conflict", "; ".join(groups), len(disputed))

    def describe(self, rule: str) -> str:
        return f"{self.first_places[rule]}: {RULES[rule]} ({self.counts[rule]} in all)."

    def warn(self) -> None:
        for rule in self.counts:
            logger.log(_LEVELS.get(rule, logging.WARNING), "%s", self.describe(rule))
