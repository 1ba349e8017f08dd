"""brat's standoff format: a .txt file and its .ann file, or a folder of such pairs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from ...errors import DataError
from ..files import Row, check_record_size, read_text, split_lines
from ..offsets import tagged_row
from ..report import ReadReport
from ..schemes import Span

_ENTITY = re.compile(r"T\S*\s+(\S+)\s+(\d{1,12} +\d{1,12}(?:;\d{1,12} +\d{1,12})*+)\s(.*)")
_OTHER = re.compile(r"[AMRENn#*]\S*\s")  # Attributes, relations, events, links and notes.


def is_brat(path: Path) -> bool:
    return path.suffix == ".ann" or (path.suffix == ".txt" and path.with_suffix(".ann").is_file())


def read_brat(path: Path, encoding: str | None, report: ReadReport) -> Iterator[Row]:
    """Each line of a text is a sentence, unless an entity runs over its end."""
    files = sorted(path.rglob("*.ann")) if path.is_dir() else [path.with_suffix(".ann")]
    if not files:
        advice = "Name a file in it."
        raise DataError(f"{path}: is a folder with no .ann file of brat and no saved dataset. {advice}")
    for text in sorted(path.rglob("*.txt")) if path.is_dir() else ():
        report.note("unannotated", str(text), not text.with_suffix(".ann").exists())
    for file in files:
        yield from _sentences(file.with_suffix(".txt"), *_read_pair(file, encoding, report), report)


def _read_pair(path: Path, encoding: str | None, report: ReadReport) -> tuple[str, list[Span]]:
    entities = []
    for number, line in enumerate(split_lines(path, read_text(path, encoding, report)), 1):
        place = f"{path}, line {number}"
        if match := _ENTITY.fullmatch(line.lstrip()):
            pairs = (pair.split() for pair in match[2].split(";"))
            fragments = [Span(int(start), int(end), match[1]) for start, end in pairs]
            report.note("fragments", place, len(fragments) > 1)
            entities.append((place, fragments, match[3].split()))
        elif line.strip() and not _OTHER.match(line.lstrip()):
            raise DataError(
                f"{place}: {line[:60]!r} is not an annotation. "
                f"Write: T1, a tab, TYPE START END, a tab, the words."
            )
    stored = read_text(path.with_suffix(".txt"), encoding, report)
    check_record_size(str(path.with_suffix(".txt")), len(stored))
    # An editor may have changed the line ends since the offsets were counted. The quoted words tell.
    plain = stored.replace("\r\n", "\n")
    misses = []
    trimmed = re.sub(r"(?m)(?<![ \t])[ \t]++$", "", plain)
    for text in (stored, plain, plain.replace("\n", "\r\n"), trimmed, f"\ufeff{stored}"):
        wrong = (one for one in entities if " ".join(text[a:b] for a, b, _ in one[1]).split() != one[2])
        if (miss := next(wrong, None)) is None:
            return text, [span for _, fragments, _ in entities for span in fragments]
        misses.append(miss)
    place, _, words = misses[0]
    raise DataError(
        f"{place}: the text does not have {' '.join(words)!r:.60} at these offsets. "
        f"Restore the .txt file that was annotated."
    )


def _sentences(path: Path, text: str, spans: list[Span], report: ReadReport) -> Iterator[Row]:
    ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    by_line: list[list[Span]] = [[] for _ in ends]
    for span in spans:
        by_line[min(bisect_right(ends, span.start), len(ends) - 1)].append(span)
    start, first, reach = 0, 1, 0
    own: list[Span] = []
    for number, (end, starting) in enumerate(zip(ends, by_line, strict=True), 1):
        own += starting
        reach = max([reach, *(span.end for span in starting)])
        if reach > end and number < len(ends):
            continue
        shifted = [Span(a - start, b - start, type_) for a, b, type_ in own]
        place = f"{path}, line {first}"
        line = text[start:end]
        if (own or line.strip()) and (row := tagged_row(place, line, shifted, report)):
            yield row
        start = end
        first = number + 1
        own = []
