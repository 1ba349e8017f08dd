"""Inline markup: `[Ada Lovelace](person) was born in [London](place).`"""

import re
from collections.abc import Iterable, Iterator

from ...errors import DataError
from ..files import Row, parse_literal
from ..offsets import tagged_row
from ..report import ReadReport
from ..schemes import Span, are_tags, is_outside, looks_like_tag

_MARKUP = re.compile(r"\\([\\\[\]()])|\[((?:\\.|[^\\\[\]])++)\]\(((?:\\.|[^\\()\[\]])++)\)|\]\(")
_ESCAPED = re.compile(r"\\([\\\[\]()])")
_SPACED = re.compile(r"\[[^\[\]]++\] +\(\w+\)")


def starts_or_ends_with_tags(lines: list[str]) -> bool:
    sample = [words for line in lines[:200] if (words := re.split(r"[\s,;]+", line.strip())) != [""]]
    starts = [words[0] for words in sample]
    # Portuguese sentences start with O too.
    is_tag_first = are_tags(starts) and any(looks_like_tag(one) and not is_outside(one) for one in starts)
    return is_tag_first or 2 * sum(looks_like_tag(words[-1]) for words in sample) > len(sample)


def looks_like_inline(head: list[str], text: str) -> bool:
    """A CoNLL file's words may hold such markup too, but its lines end or start with tags."""
    return not starts_or_ends_with_tags(head) and "](" in text


def without_markup(line: str) -> str:
    return _MARKUP.sub(lambda match: match[1] or _ESCAPED.sub(r"\1", match[2] or match[0]), line)


def read_inline(lines: Iterable[Row], report: ReadReport) -> Iterator[Row]:
    """One sentence per line. A backslash makes a bracket text."""
    for place, line in lines:
        if not line.strip():
            continue
        if line.lstrip().startswith("{") and isinstance(parse_literal(line), dict):
            advice = "Put the JSON lines into a file of their own, and give both files."
            raise DataError(f"{place}: this line is JSON, and others have inline markup. {advice}")
        parts, spans, position, length = [], [], 0, 0
        for match in _MARKUP.finditer(line):
            words, type_ = (_ESCAPED.sub(r"\1", match[group] or "") for group in (2, 3))
            if not match[1] and not (words.strip() and type_.strip()):
                raise DataError(
                    f"{place}: the markup at {line[max(0, match.start() - 20) : match.end() + 20]!r} "
                    f"is not whole. "
                    r"Write [words](type), without nesting; write a bracket that is text as \]."
                )
            parts += [line[position : match.start()], match[1] or words]
            length += len(parts[-2]) + len(parts[-1])
            if not match[1]:
                spans.append(Span(length - len(words), length, type_.strip()))
            position = match.end()
        report.note("not_markup", place, len(_SPACED.findall(line)))
        if row := tagged_row(place, "".join([*parts, line[position:]]), spans, report):
            yield row


def write_inline(text: str, spans: Iterable[Span]) -> str:
    """What `read_inline` reads back; `spans` count characters.

    Example:
        >>> print(write_inline("Ada wrote [1].", [Span(0, 3, "person")]))
        [Ada](person) wrote \\[1\\].
    """

    def escaped(part: str, signs: str = r"[\\\[\]]") -> str:
        return re.sub(signs, r"\\\g<0>", part)

    parts, position = [], 0
    for start, end, type_ in spans:
        name = escaped(type_, r"[\\\[\]()]")
        words = escaped(" ".join(text[start:end].splitlines()))
        parts += [escaped(text[position:start]), f"[{words}]({name})"]
        position = end
    return "".join([*parts, escaped(text[position:])])
