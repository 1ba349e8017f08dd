"""Reading CoNLL column files and JSON Lines into rows that remember their line."""

import codecs
import gzip
import json
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import DataError, check_choice
from .schemes import is_outside, looks_like_tag

logger = logging.getLogger(__name__)

FORMATS = ("conll", "jsonl")

_COMMENT = re.compile(r"# ?[\w.-]+( [\w.-]+)? = |# new(doc|par)\b")


class Row(NamedTuple):
    """One sentence as it was stored, and where: the place goes into error messages."""

    place: str
    fields: Any


def read_rows(path: Path, format: str | None = None, encoding: str | None = None) -> list[Row]:
    """Read a plain or gzipped file. Without `format`, its content decides."""
    lines = read_lines(path, encoding)
    if format is None:
        first = next((line.strip() for line in lines if line.strip()), "")
        is_json = re.match(r'\{\s*"|\[\s*\{', first) or {".jsonl", ".json"} & set(path.suffixes)
        format = "jsonl" if is_json else "conll"
    check_choice("format", format, FORMATS)
    return list(read_jsonl(path, lines) if format == "jsonl" else _read_conll(path, lines))


def read_lines(path: Path, encoding: str | None) -> list[str]:
    # Not splitlines(): that also breaks at U+2028 and U+0085, which occur inside words.
    return re.split(r"\r\n|\r|\n", read_text(path, encoding))


def read_text(path: Path, encoding: str | None) -> str:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(
            f"{path}: cannot be read ({error}). Check the path, and that the file is whole."
        ) from error
    if encoding is None:
        encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise DataError(f"{encoding!r} is not an encoding. Try 'utf-8' or 'cp1252'.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"{path}, line {line}: this is not {encoding} text. Save the file as UTF-8, "
            "or name its encoding, for example encoding='cp1252'."
        ) from error


def read_jsonl(path: Path, lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            yield Row(place, json.loads(line))
        except (ValueError, RecursionError) as error:
            raise DataError(f"{place}: not valid JSON ({error}). Write one whole object per line.") from error


def _split_columns(line: str) -> list[str]:
    # Only tabs and ASCII spaces separate: a no-break or ideographic space can be a word.
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]


def _conll_sentences(lines: list[str]) -> list[list[tuple[int, list[str]]]]:
    sentences: list[list[tuple[int, list[str]]]] = [[]]
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("-DOCSTART-"):
            sentences.append([])
        elif sentences[-1] or not _COMMENT.match(line):
            sentences[-1].append((number, _split_columns(line)))
    return [sentence for sentence in sentences if sentence]


def _read_conll(path: Path, lines: list[str]) -> Iterator[Row]:
    sentences = _conll_sentences(lines)
    entries = [entry for sentence in sentences for entry in sentence]
    if not entries:
        return
    width = max(2, Counter(len(cells) for _, cells in entries).most_common(1)[0][0])
    for number, cells in entries:
        if len(cells) != width:
            raise DataError(
                f"{path}, line {number}: expected {width} columns, found {len(cells)}: "
                f"{lines[number - 1][:80]!r}. Write one word per line with its tag last, separated by "
                "a tab if either holds a space, and leave a blank line between sentences."
            )
    word, tag = _word_and_tag_columns(path, entries)
    if not any(cells[word] for _, cells in entries):
        raise DataError(f"{path}, line {entries[0][0]}: the column of words is empty. Remove it.")
    _warn_of_cut_entities(path, [[(number, cells[tag]) for number, cells in one] for one in sentences])
    for sentence in sentences:
        words, tags = [cells[word] for _, cells in sentence], [cells[tag] for _, cells in sentence]
        yield Row(f"{path}, line {sentence[0][0]}", {"tokens": words, "ner_tags": tags})


def _warn_of_cut_entities(path: Path, sentences: list[list[tuple[int, str]]]) -> None:
    """In BIO no sentence starts with I-, so one that does follows a stray blank line."""
    tags = [[tag for _, tag in one] for one in sentences]
    if any(is_outside(a) and b.startswith("I-") for one in tags for a, b in pairwise(one)):
        return  # IO or IOB1.
    lines = [
        after[0][0]
        for before, after in pairwise(sentences)
        if after[0][1].startswith("I-") and before[-1][1][2:] == after[0][1][2:]
    ]
    if lines and any(tag.startswith("B-") for one in tags for tag in one):
        logger.warning(
            "%s, line %d: an entity goes on after a blank line, and is read as two (%d such places). "
            "Remove the blank line, or start the sentence with B-.",
            *(path, lines[0], len(lines)),
        )


def _word_and_tag_columns(path: Path, entries: list[tuple[int, list[str]]]) -> tuple[int, int]:
    first, last = {cells[0] for _, cells in entries}, {cells[-1] for _, cells in entries}
    number, cells = entries[0]
    if len(cells) > 2 and all(cell.isdigit() for cell in first):
        raise DataError(
            f"{path}, line {number}: the first column holds numbers, not words. "
            "Remove it, so that the word comes first and the tag last."
        )
    if all(map(looks_like_tag, last)) or all(cell.isdigit() for cell in last):
        return 0, -1
    if all(map(looks_like_tag, first)):
        return -1, 0
    if any(cell.startswith("B-") for cell in last) or not any(map(is_outside, last)):
        number, cells = next(entry for entry in entries if not looks_like_tag(entry[1][-1]))
        raise DataError(
            f"{path}, line {number}: {cells[-1]!r} is not a tag. The last column must hold tags such as "
            "O, B-PER and I-PER; remove header lines and any column after the tag."
        )
    return 0, -1
