"""Files with one word per row: CoNLL columns, and tables with or without a header."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from ...errors import DataError, setting
from ..cells import LINES_ABOVE_HEADER, Cells
from ..files import Row
from ..report import ReadReport
from ..schemes import OUTSIDE, UNKNOWN, TagReader, is_outside, looks_like_tag, unstacked
from ..tables import quoted_cells, quotes_are_text, split_cells

_WORD_NAMES = ("word", "words", "token", "tokens", "form", "text")
_TAG_NAMES = ("ner_tag", "ner_tags", "ner", "ne", "entity", "tag", "tags", "label", "labels", "bio", "iob")
_SENTENCE_NAME = re.compile(r"(sentence|sent)[ _.-]?(#|id|idx|index|no\.?|nr|num|number)?")
_DOCUMENT_MARKER = re.compile(r"-DOCSTART-|#(begin|end) document", re.IGNORECASE)
_TAG = re.compile(r"[Oo]|[A-Za-z][-_]\S+")
_Tagged = list[tuple[int, str]]  # Each word's line and tag.
_NO_TAG = ("_", "-")
_LABEL_STUDIO = re.compile(r"(\S+) (-X-) (_) (\S.*)")  # Its types may hold spaces.


@dataclass
class _Layout:
    """What the first part of a file shows, and the other parts follow."""

    header: list[str] = field(default_factory=list)
    named: tuple[int, int] | None = None
    width: int = 0
    columns: tuple[int, int] | None = None
    tags: set[str] = field(default_factory=set)


def named_columns(
    header: Sequence[str], tokens_column: str | None, tags_column: str | None
) -> tuple[int, int] | None:
    """Where a header has the words and the tags."""
    names = [name.strip().lower() for name in header]

    def find(given: str | None, usual: Sequence[str]) -> int | None:
        wanted = [given.lower()] if given and not given.isdecimal() else usual
        return next((names.index(name) for name in wanted if name in names), None)

    word, tag = find(tokens_column, _WORD_NAMES), find(tags_column, _TAG_NAMES)
    return None if word is None or tag is None else (word, tag)


def split_columns(path: Path, lines: list[str], above: int = 0) -> Cells:
    """By tabs or spaces; or by commas or semicolons, if the tags stand behind those."""
    sample = [line.strip() for line in lines[:200] if line.strip(" \t,;")]
    for delimiter in ",;":
        rows = (line.split(delimiter) for line in sample if delimiter in line and "\t" not in line)
        tagged = sum(any(_TAG.fullmatch(cell.strip('" ')) for cell in (row[0], *row[-2:])) for row in rows)
        if 2 * tagged > len(sample):
            return split_cells(path, lines, delimiter, above=above)
    cells = [(number, split_line(line)) for number, line in enumerate(lines, above + 1)]
    # Some programs quote every cell, and a spreadsheet writes the word " as """".
    all_quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for _, row in cells[:3] for cell in row)
    has_quoted_quote = any('""""' in row for _, row in cells) and not quotes_are_text(cells)
    if has_quoted_quote or (all_quoted and any('"O"' in row for _, row in cells)):
        return list(quoted_cells(path, lines, 0, "\t", above))
    return cells


def split_line(line: str) -> list[str]:
    # Only tabs and ASCII spaces separate: a no-break or ideographic space can be a word.
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    if match := _LABEL_STUDIO.fullmatch(line):
        return list(match.groups())
    return [cell for cell in line.split(" ") if cell]


def read_columns(
    path: Path | str,
    parts: Iterable[Cells],
    report: ReadReport,
    tokens_column: str | None,
    tags_column: str | None,
) -> Iterator[Row]:
    """`tokens_column` and `tags_column` are names in the header, or numbers from 1.

    Cells take many times the memory of their text, so a long file comes in `parts` of whole sentences.
    """
    layout = _Layout()
    for cells in parts:
        yield from _read_part(path, cells, layout, report, tokens_column, tags_column)


def _read_part(
    path: Path | str, cells: Cells, layout: _Layout, report: ReadReport, words: str | None, tags: str | None
) -> Iterator[Row]:
    cells = [(number, _trimmed(row)) for number, row in cells]
    for at, (_, row) in enumerate(() if layout.columns else cells[:LINES_ABOVE_HEADER]):
        if any(map(looks_like_tag, row)):
            break
        if named := named_columns(row, words, tags):
            layout.header = row
            layout.named = named
            cells = cells[at + 1 :]
            break
    header, named = layout.header, layout.named
    cells = [entry for entry in cells if entry[1] != header] if header else cells
    sentences = _skip_comments(path, _sentences(cells, header), report)
    entries = [entry for sentence in sentences for entry in sentence]
    if not entries:
        return
    needed = max(named) + 1 if named else 0
    width = layout.width = _check_width(path, entries, layout.width or len(header), needed)
    word, tag = named or (None, None)
    word = _numbered(path, words, width, word)
    tag = _numbered(path, tags, width, tag)
    if tag is None:
        tag = _tag_column(path, sentences, width, report, layout.columns and layout.columns[1])
    if layout.columns is None:
        word = _word_column(path, entries, width, tag) if word is None else word
        layout.columns = word, tag
    word, tag = layout.columns
    if not any(row[word] for _, row in entries):
        raise DataError(f"{path}, line {entries[0][0]}: the column of words is empty. Remove it.")
    if broken := next((number for number, row in entries if "\n" in row[word]), None):
        raise DataError(
            f'{path}, line {broken}: a word in quotes runs over several lines. Write the word " as """".'
        )
    if word > 0 and not header:
        sentences = _mend_by_index(sentences) if sentences[1:] else _split_by_number(entries)
    if len(sentences) == 1 and any(row[word] == "." for _, row in entries[:-1]):
        report.note("undivided", f"{path}, line {entries[0][0]}")
    layout.tags.update(row[tag] for _, row in entries)
    _check_tags(path, [(number, row[tag]) for number, row in entries], layout.tags)
    # Some corpora write - for O. spaCy, for which it means "not known", has O or BILOU's tags beside it.
    is_spacy = any(is_outside(one) or one == "0" or one[:2] in ("U-", "L-") for one in layout.tags)
    outside = ("_",) if is_spacy else _NO_TAG
    if not is_spacy:
        dashes = sum(row[tag] == UNKNOWN for _, row in entries)
        report.note("dash_as_outside", f"{path}, line {entries[0][0]}", dashes)
    tagged = [[(at, OUTSIDE if row[tag] in outside else row[tag]) for at, row in one] for one in sentences]
    words_by_line = {at: row[word] for at, row in entries}
    for sentence in _with_cut_entities_joined(path, tagged, report):
        tokens = tuple(sys.intern(words_by_line[at]) for at, _ in sentence)
        fields = {"tokens": tokens, "ner_tags": tuple(sys.intern(name) for _, name in sentence)}
        yield Row(f"{path}, line {sentence[0][0]}", fields)


def _split_by_number(entries: Cells) -> list[Cells]:
    """Without empty rows, a first column of numbers that repeat numbers the sentences."""
    groups = [list(group) for _, group in groupby(entries, key=lambda entry: entry[1][0])]
    is_numbered = all(row[0].isdecimal() for _, row in entries) and 2 * len(groups) <= len(entries)
    return groups if is_numbered else [entries]


def _trimmed(row: list[str]) -> list[str]:
    row = [cell.strip(" \t") for cell in row]
    while row and not row[-1]:
        row.pop()
    return row if any(cell.strip() for cell in row) else []


def _sentences(cells: Cells, header: list[str]) -> list[Cells]:
    """A column of sentence numbers, which may be filled in on first words only, overrules empty rows."""
    column = next((at for at, name in enumerate(header) if _SENTENCE_NAME.fullmatch(name.lower())), None)
    sentences: list[Cells] = [[]]
    current = None
    for number, row in cells:
        if column is not None and row[column : column + 1] not in ([], [""], [current]):
            current = row[column]
            sentences.append([])
        if any(map(_DOCUMENT_MARKER.match, [" ".join(row[:2]), *row[1:2]])) or (not row and column is None):
            sentences.append([])
        elif row:
            sentences[-1].append((number, row))
    return [sentence for sentence in sentences if sentence]


def _skip_comments(path: Path | str, sentences: list[Cells], report: ReadReport) -> list[Cells]:
    """A comment stands above a sentence's words, starts with `#`, and has no tag where words have theirs."""
    rows = [row for sentence in sentences for _, row in sentence if not row[0].startswith("#")]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 2
    last_cells = {row[-1] for row in rows}

    def is_comment(row: list[str]) -> bool:
        has_tag = row[-1] in last_cells or any(map(looks_like_tag, row[1:]))
        is_word = len(row) == width and has_tag and "=" not in row[1:]
        return row[0].startswith("#") and not is_word and (len(row) > 1 or not row[0][1:].isalnum())

    kept = []
    for sentence in sentences:
        count = next((at for at, (_, row) in enumerate(sentence) if not is_comment(row)), len(sentence))
        report.note("comment", f"{path}, line {sentence[0][0]}", count)
        kept += [sentence[count:]] if sentence[count:] else []
    return kept


def _check_width(path: Path | str, entries: Cells, named: int, needed: int) -> int:
    """Under a header, the cells behind the word and the tag may be empty."""
    width = named or max(2, Counter(len(row) for _, row in entries).most_common(1)[0][0])
    for number, row in entries:
        if not (needed or width) <= len(row) <= width:
            raise DataError(
                f"{path}, line {number}: expected {width} columns, found {len(row)}: {' '.join(row)[:80]!r}. "
                "Write one word per line with its tag, separated by a tab if either holds a space, and leave "
                "a blank line between sentences. Or write sentences such as: [Ada](person) wrote."
            )
        row += [""] * (width - len(row))
    return width


def _numbered(path: Path | str, given: str | None, width: int, found: int | None) -> int | None:
    if given is None or (found is not None and not given.isdecimal()):
        return found
    if given not in map(str, range(1, width + 1)):
        advice = f"Give a name of its header, or a number from 1 to {width}."
        raise DataError(f"{path}: there is no column {given!r}. {advice}")
    return int(given) - 1


def _tag_column(
    path: Path | str, sentences: list[Cells], width: int, report: ReadReport, known: int | None
) -> int:
    """The last column of tags that is not of chunks; but of two nested layers, the outer one."""
    columns = [Counter(row[at] for sentence in sentences for _, row in sentence) for at in range(width)]

    def holds_tags(column: Counter[str]) -> bool:
        # Half will do: a column with a typing error must be refused, not passed over.
        tags = sum(count for cell, count in column.items() if looks_like_tag(cell))
        return tags > 0 and 2 * (tags + sum(column[cell] for cell in _NO_TAG)) > column.total()

    def types(at: int) -> set[str]:
        return {cell[2:] for cell in columns[at] if looks_like_tag(cell) and not is_outside(cell)}

    found = [at for at, column in enumerate(columns) if holds_tags(column)]
    last = width - 1
    if last not in found and not (found and "NP" not in types(found[-1])):
        is_bare = any(map(is_outside, columns[last])) or all(map(str.isdigit, columns[last]))
        return last if is_bare or not found else found[-1]
    layers = [at for at in found if "NP" not in types(at) and (at or len(found) == 1)] or found
    chosen = layers[-1]
    if len(layers) > 1 and (not types(chosen) or types(chosen) & types(layers[-2])):
        chosen = layers[-2]
    chosen = chosen if known is None else known
    for other in (at for at in layers if at != chosen):
        reader = TagReader(columns[other])
        for sentence in sentences:
            spans = reader.spans(OUTSIDE if row[other] in _NO_TAG else row[other] for _, row in sentence)
            report.note("other_layer", f"{path}, line {sentence[0][0]}", len(spans))
    return chosen


def _word_column(path: Path | str, entries: Cells, width: int, tag: int) -> int:
    """The first that does not number the words or the sentences; the last, if the tag comes first."""
    others = [at for at in range(width) if at != tag][:: -1 if tag == 0 else 1]
    for at in others:
        cells = [row[at] for _, row in entries]
        holds_tags = at > tag > 0 and all(map(looks_like_tag, cells))
        if len(cells) == 1 or not (holds_tags or all(map(str.isdigit, cells))):
            return at
    advice = f"Add one, or name it with {setting('tokens_column')}."
    raise DataError(f"{path}, line {entries[0][0]}: no column holds words. {advice}")


def _mend_by_index(sentences: list[Cells]) -> list[Cells]:
    """Where the words are numbered anew in each sentence, an empty row within that count ends nothing."""
    starts = [sentence[0][1][0] for sentence in sentences]
    if starts.count("0") + starts.count("1") < 2:
        return sentences
    mended = sentences[:1]
    for sentence in sentences[1:]:
        numbers = [row[0] for _, row in (*mended[-1][-2:], *sentence[:2])]
        are_numbers = all(re.fullmatch(r"\d{1,9}", one) for one in numbers)
        if are_numbers and all(int(b) == int(a) + 1 for a, b in pairwise(numbers)):
            mended[-1] += sentence
        else:
            mended.append(sentence)
    return mended


def _check_tags(path: Path | str, entries: list[tuple[int, str]], seen: set[str]) -> None:
    tags = seen - {*_NO_TAG, "0"}
    if all(map(looks_like_tag, tags)) or all(map(str.isdigit, tags)):
        return
    if "" in tags or any(tag[:2].upper() == "B-" for tag in tags) or not any(map(is_outside, tags)):
        odd = (entry for entry in entries if entry[1] in tags and not looks_like_tag(entry[1]))
        number, tag = next(odd, entries[0])
        usual, count = Counter(tag for _, tag in entries).most_common(1)[0]
        if all(map(str.isidentifier, tags)) and 2 * count > len(entries) > 2 * len(tags):
            advice = f"If {usual!r:.60} stands for the words outside every entity, replace it with O."
            raise DataError(f"{path}, line {number}: no tag is O. {advice}")
        raise DataError(
            f"{path}, line {number}: {tag!r:.60} is not a tag. Write tags such as O, B-PER and I-PER, "
            f"or choose their column with {setting('tags_column')}. "
            "Or write sentences such as: [Ada](person) wrote."
        )


def _with_cut_entities_joined(
    path: Path | str, sentences: list[_Tagged], report: ReadReport
) -> list[_Tagged]:
    """In BIO no sentence starts with I-, so one that does follows a stray blank line."""
    tags = [[tag for _, tag in one] for one in sentences]
    is_io_or_iob1 = any(is_outside(a) and b.startswith("I-") for one in tags for a, b in pairwise(one))
    if is_io_or_iob1 or not any(tag.startswith("B-") for one in tags for tag in one):
        return sentences
    joined = sentences[:1]
    for sentence in sentences[1:]:
        (line, first), (_, last) = sentence[0], joined[-1][-1]
        begun = {tag[2:] for tag in unstacked(last) if tag[:2] in ("B-", "I-", "M-")}
        if any(tag[:2] in ("I-", "M-", "E-", "L-") and tag[2:] in begun for tag in unstacked(first)):
            report.note("cut_entity", f"{path}, line {line}")
            joined[-1] += sentence
        else:
            joined.append(sentence)
    return joined
