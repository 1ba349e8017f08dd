"""Inline markup: `[Ada Lovelace](person) was born in [London](place).`"""

import re
from collections.abc import Iterable, Iterator

from ...errors import DataError
from ..files import Row, parse_literal
from ..offsets import tagged_row
from ..report import ReadReport
from ..schemes import Span, are_tags, is_outside, looks_like_tag

# What a Markdown link has in the place of a type: an address, an anchor, or the path of a file.
ADDRESS = (
    r"\s*<?(?:\w+://|mailto:|tel:|data:|www\.|#|\.\.?/"
    r"|[\w/.%-]{1,200}\.(?:html?|md|php|pdf|txt|png|jpe?g|gif|svg|com|org|net|io)(?![\w.-]))"
)
_LINK = re.compile(rf"(?<!\\)\]\({ADDRESS}")


def _markup(link: str) -> re.Pattern[str]:
    """An escaped bracket, an entity, or the middle of one that is not whole."""
    middle = rf"\]\((?!{link})"
    return re.compile(rf"\\([\\\[\]()])|\[((?:\\.|[^\\\[\]])++){middle}((?:\\.|[^\\()\[\]])++)\)|{middle}")


_MARKUP = _markup(ADDRESS)
_MARKUP_WITHOUT_PATHS = _markup(f"/|{ADDRESS}")
_ESCAPED = re.compile(r"\\([\\\[\]()])")
_SPACED = re.compile(r"(?<!\\)(\[[^\[\]]++(?<!\\)\]) +(\((\w+)\))")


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
    """One sentence per line. A backslash makes a bracket text, and so is a Markdown link."""
    lines = list(lines)
    # `/person/artist` is a type if all types are spelled so. Beside others, it is the path of a link.
    types = {one[3] for _, line in lines for one in _MARKUP_WITHOUT_PATHS.finditer(line) if one[3]}
    markup = _MARKUP_WITHOUT_PATHS if types else _MARKUP
    for place, typed in lines:
        line = _SPACED.sub(lambda match: match[1] + match[2] if match[3] in types else match[0], typed)
        if not line.strip():
            continue
        if line.lstrip().startswith("{") and isinstance(parse_literal(line), dict):
            advice = "Put the JSON lines into a file of their own, and give both files."
            raise DataError(f"{place}: this line is JSON, and others have inline markup. {advice}")
        parts, spans = [], []
        position = length = 0
        for match in markup.finditer(line):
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
        report.note("link", place, len(_LINK.findall(line)))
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
