"""Tag schemes. Every scheme is read into spans, and spans are written as BIO or IO."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from .report import ReadReport

OUTSIDE = "O"
UNKNOWN = "-"  # spaCy's tag for a word whose label is not known.
TAG_SCHEMES = ("bio", "io")
UNTYPED = "ENTITY"

_PREFIXED = re.compile(r"([BIESLUM])[-_](.+)", re.IGNORECASE | re.DOTALL)
_STACKED = re.compile(r"\s*[|+,;]\s*")
_OPENS = frozenset("BSU")
_CLOSES = frozenset("ELSU")


class Span(NamedTuple):
    """The words `start` to `end` (exclusive) of a sentence, and their type."""

    start: int
    end: int
    type: str


def is_outside(tag: str) -> bool:
    return tag in ("O", "o")


def is_type_name(name: object) -> bool:
    return (
        isinstance(name, str) and name.isprintable() and name == name.strip() != "" and not is_outside(name)
    )


def looks_like_tag(text: str) -> bool:
    """Whether `text` is `O` or has a scheme prefix."""
    return is_outside(text) or _PREFIXED.fullmatch(text) is not None


def are_tags(values: Sequence[object]) -> bool:
    """Whether most are tags. Every scheme has O or B-, so `e-mail` and `e-commerce` alone are not."""
    tags = [one for one in values if isinstance(one, str) and looks_like_tag(one)]
    return 2 * len(tags) > len(values) and any(
        tag == OUTSIDE or tag[:2] in ("B-", "I-", "U-") for tag in tags
    )


class TagReader:
    """Reads BIO, IOB1, IO, IOE, BIOES, BILOU, BMES and tags without a prefix.

    It needs all the tags in use, because one tag alone is ambiguous: `E-MAIL` ends a `MAIL` span
    in BIOES, and is the type `E-MAIL` beside bare tags such as `PHONE`.

    Example:
        >>> TagReader(["O", "B-PER", "L-PER"]).spans(["B-PER", "L-PER", "O"])
        [Span(start=0, end=2, type='PER')]
    """

    def __init__(self, inventory: Iterable[str]) -> None:
        tags = {tag for tag in inventory if not is_outside(tag)}
        matches = {tag: match for tag in tags if (match := _PREFIXED.fullmatch(tag))}
        self._parts = {tag: ("I", tag) for tag in tags}
        if "B" in tags and tags <= set("BIESLUM"):
            self._parts = {tag: (tag, UNTYPED) for tag in tags}
        elif len(matches) == len(tags) or any(match[1] in "BI" for match in matches.values()):
            self._parts.update({tag: (match[1].upper(), match[2]) for tag, match in matches.items()})

    @property
    def types(self) -> list[str]:
        return sorted({type_ for _, type_ in self._parts.values()})

    @property
    def scheme(self) -> str:
        """`bio` if the tags can separate two touching spans of one type, else `io`."""
        return "io" if all(prefix == "I" for prefix, _ in self._parts.values()) else "bio"

    def parts(self, tag: str) -> tuple[str, str]:
        """The prefix and the type of a tag other than `O`."""
        return self._parts[tag]

    def spans(self, tags: Iterable[str]) -> list[Span]:
        """A tag that continues nothing starts a span, as in conlleval and the stock pipeline."""
        spans: list[Span] = []
        open_type = None
        for index, tag in enumerate(tags):
            if is_outside(tag):
                open_type = None
                continue
            prefix, type_ = self._parts[tag]
            if type_ == open_type and prefix not in _OPENS:
                spans[-1] = Span(spans[-1].start, index + 1, type_)
            else:
                spans.append(Span(index, index + 1, type_))
            open_type = None if prefix in _CLOSES else type_
        return spans

    def nested_spans(self, stacks: Iterable[Sequence[str]]) -> list[Span]:
        """The spans of words that have several tags each. The tags of a word may come in any order."""
        spans: list[Span] = []
        still_open: list[int] = []
        for index, stack in enumerate(stacks):
            before, still_open = still_open, []
            for prefix, type_ in (self._parts[tag] for tag in stack if not is_outside(tag)):
                continued = next((at for at in before if spans[at].type == type_), None)
                if continued is None or prefix in _OPENS:
                    continued = len(spans)
                    spans.append(Span(index, index + 1, type_))
                else:
                    before.remove(continued)
                    spans[continued] = spans[continued]._replace(end=index + 1)
                if prefix not in _CLOSES:
                    still_open.append(continued)
        return spans


def unstacked(tag: str) -> list[str]:
    """The tags of a word in nested entities, as in `B-TEAM|B-LOC`. Any other tag stands alone."""
    parts = _STACKED.split(tag)
    return parts if all(map(looks_like_tag, parts)) else [tag]


def unknown_ranges(tags: Sequence[str]) -> list[tuple[int, int]]:
    """The start and end of each run of words that are tagged `-`."""
    ranges, start = [], 0
    for tag, run in groupby(tags):
        end = start + len(list(run))
        if tag == UNKNOWN:
            ranges.append((start, end))
        start = end
    return ranges


def prefixed_types(types: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The prefix and the name of the types that are really tags, as typed into a tool that marks spans.

    `B-cell` beside `protein` is a type. Beside `I-cell` or `cell`, or among prefixed types, it is a tag.
    """
    names = [name for name in types if not is_outside(name)]
    matches = filter(None, map(_PREFIXED.fullmatch, names))
    parts = {match[0]: (match[1].upper(), match[2]) for match in matches}
    begun = {name for prefix, name in parts.values() if prefix == "B"}
    continued = {name for prefix, name in parts.values() if prefix != "B"}
    if begun & {*continued, *names} or (begun and len(parts) == len(names)):
        known = {*begun, *names}
        return {
            tag: (prefix, name) for tag, (prefix, name) in parts.items() if name in known or prefix in "IU"
        }
    return {}


def without_prefixes(spans: Sequence[Span], prefixed: dict[str, tuple[str, str]]) -> list[Span]:
    """A span of the type `I-person` goes on with the `B-person` before it. One of the type `O` is none."""
    joined: list[Span] = []
    for start, end, tag in spans:
        prefix, type_ = prefixed.get(tag, ("B", tag))
        if joined and prefix not in _OPENS and joined[-1][1:] == (start, type_):
            joined[-1] = joined[-1]._replace(end=end)
        elif not is_outside(type_):
            joined.append(Span(start, end, type_))
    return joined


def without_overlaps(spans: Iterable[Span], length: int, place: str, report: ReadReport) -> list[Span]:
    """Of spans that overlap, the longest is kept, and among equals the first. They come in order."""
    taken = bytearray(length)
    kept = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        # Those that are taken are at least as long, so any overlap covers one of this span's ends.
        if taken[span.start] or taken[span.end - 1]:
            report.note("overlap", place)
        else:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept)


def spans_to_tags(spans: Iterable[Span], length: int, scheme: str = "bio") -> list[str]:
    """One tag per word. IO cannot mark where two neighbouring spans of one type meet."""
    tags = [OUTSIDE] * length
    for start, end, type_ in spans:
        tags[start:end] = [f"I-{type_}"] * (end - start)
        if scheme == "bio":
            tags[start] = f"B-{type_}"
    return tags


def merge_neighbours(spans: Sequence[Span]) -> list[Span]:
    """The spans that are left after tagging with IO."""
    merged: list[Span] = []
    for span in spans:
        if merged and merged[-1].end == span.start and merged[-1].type == span.type:
            merged[-1] = merged[-1]._replace(end=span.end)
        else:
            merged.append(span)
    return merged


def scheme_labels(types: Iterable[str], scheme: str = "bio") -> list[str]:
    """`O`, then the tags of each type in sorted order."""
    prefixes = "BI" if scheme == "bio" else "I"
    return [OUTSIDE, *(f"{prefix}-{type_}" for type_ in sorted(set(types)) for prefix in prefixes)]
