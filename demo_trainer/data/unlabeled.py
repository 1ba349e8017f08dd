"""Unlabelled text, from plain files and from corpora whose tags are ignored."""

import logging
import os
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import DataError, DemoTrainerError
from .files import Row, endings, without_garbage_collection
from .folders import text_files
from .formats.conllu import looks_like_conllu
from .formats.detection import read_file
from .formats.dialects import plain_records
from .formats.inline import looks_like_inline, starts_or_ends_with_tags, without_markup
from .formats.joined import joining_sign
from .formats.rasa import is_rasa
from .formats.records import with_lists
from .formats.sheet_columns import TEXT_NAMES
from .formats.webanno import is_webanno
from .inputs import from_table
from .report import ReadReport
from .rows import TOKEN_COLUMNS, memory_rows, row_words
from .sentences import Sentence
from .sources import DataSource, Source, choose_split, first_of, lower_keys
from .words import repair_surrogates, split_words, unspaced

logger = logging.getLogger(__name__)

MAX_WORDS = 100

Item = TypeVar("Item")
Text = str | tuple[str, ...]  # Raw, or split into words already.

_STOP = re.compile(r"[.!?。！？]+|.*[a-z]{3}[.!?]")
_CLOSER = re.compile(r"[.!?。！？\"'”’)\]」』]+")


class Passage(NamedTuple):
    """One sentence as it was written, and its words."""

    text: str
    words: tuple[str, ...]


@without_garbage_collection()
def read_unlabeled(source: DataSource, encoding: str | None = None) -> list[Text]:
    """The texts of a file or folder, a dataset, or a list of strings, word lists or rows."""
    report = ReadReport()
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        texts = list(_from_path(Path(source).expanduser(), encoding, report))
    else:
        name = "The unlabelled data"
        rows = memory_rows(choose_split(source, "train"))
        texts = [_from_row(row) for row in rows]
    report.warn()
    if not (texts := [text for text in texts if "".join(text).strip()]):
        raise DataError(f"{name} holds no text. Add some, one sentence or paragraph per line.")
    return texts


def read_column(path: Path, columns: Sequence[str] | None, encoding: str | None) -> list[Text]:
    """The texts of that column. A file that lacks it is read as usual: one flag names it for all files."""
    with suppress(DataError):
        if columns:
            return [one.texts[0] for one in from_table(path, columns[:1], encoding, ReadReport())]
    return read_unlabeled(path, encoding)


def _from_path(path: Path, encoding: str | None, report: ReadReport) -> Iterator[Text]:
    source = Source(path, encoding, report)
    if source.container == "folder":
        for file in _documents(path, report):
            yield from _from_path(file, encoding, report)
    elif source.container in ("parquet", "datasets"):
        yield from map(_from_row, source.rows_of(source.dataset("train")))
    elif source.container == "json":
        yield from map(_from_row, plain_records(source.records(), report))
    elif source.container == "text" and (
        is_rasa(source.text) or is_webanno(source.text) or joining_sign(source.head)
    ):
        yield from map(_from_row, read_file(source, None, "train", None, None)[0])
    elif source.container == "text" and looks_like_conllu(source.lines):
        rows = ([line.split("\t") for line in block] for block in _blocks(source.lines))
        yield from (tuple(row[1] for row in one if row[0].isdecimal() and row[1:]) for one in rows)
    elif _has_a_tag_per_row(source):
        yield from map(_from_row, read_file(source, None, "train", None, None)[0])
    elif not _is_prose(source) and (table := source.table_rows(_has_text_column)) is not None:
        yield from map(_from_row, with_lists(table))
    elif source.container == "excel" or {".csv", ".tsv"} & endings(path):
        raise DataError(f"{path}: has no header with a column `text`. Add one as its first row.")
    elif _has_a_word_per_line(source.lines):
        yield from map(tuple, _blocks(source.lines))
    else:
        yield from (
            map(without_markup, source.lines) if looks_like_inline(source.head, source.text) else source.lines
        )


def _documents(folder: Path, report: ReadReport) -> list[Path]:
    """Beside .txt files, others tend to describe or annotate them."""
    files = list(text_files(folder, report))
    plain = [file for file in files if file.suffix.lower() == ".txt"]
    if not plain:
        return files
    for file in files:
        report.note("other_file", str(file), file.suffix.lower() not in (".txt", ".ann"))
    return plain


def _is_prose(source: Source) -> bool:
    """In a .txt file, a line such as `Images, text, and sound` is no header."""
    return source.container == "text" and ".txt" in endings(source.path) and "\t" not in source.lines[0]


def _has_text_column(names: Sequence[str]) -> bool:
    return any(name.strip().lower() in (*TEXT_NAMES, *TOKEN_COLUMNS) for name in names)


def _has_a_tag_per_row(source: Source) -> bool:
    if source.container == "text":
        return starts_or_ends_with_tags(source.head)
    tables = source.tables(lambda names: any(name.lower() in ("tag", "ner_tag") for name in names))
    return starts_or_ends_with_tags([" ".join(row) for table in tables for _, row in table.cells])


def _blocks(lines: Sequence[str]) -> list[list[str]]:
    text = "\n".join(line.strip() for line in lines)
    return [block.split("\n") for block in re.split(r"\n{2,}", text.strip())]


def _has_a_word_per_line(lines: Sequence[str]) -> bool:
    """Lines in scripts without spaces are single words too, but longer."""
    blocks = _blocks(lines[:1000])
    words = [word for block in blocks for word in block]
    is_short = sum(map(len, words)) < 10 * len(words)
    return 1 < len(blocks) <= len(words) / 3 and is_short and not any(" " in word for word in words)


def _from_row(row: Row) -> Text:
    if isinstance(row.fields, str):
        return row.fields
    if isinstance(row.fields, Sentence):
        return row.fields.words
    stored = row.fields
    if isinstance(stored, list | tuple):  # Words, or spaCy's pair of a text and its spans.
        is_pair = len(stored) == 2 and isinstance(stored[1], Mapping)
        stored = {"text": stored[0]} if is_pair else {"tokens": stored}
    fields = lower_keys(stored)
    fields = lower_keys(fields.get("data")) or fields  # Label Studio.
    words, text = (
        first_of(fields, TOKEN_COLUMNS),
        first_of(fields, (*TEXT_NAMES, "data", "full_text", "input")),
    )
    has_words = isinstance(words, list | tuple) and all(isinstance(word, str) for word in words)
    if words is not None and (has_words or not isinstance(text, str)):
        return row_words(Row(row.place, {"tokens": words}))
    if text is None and fields.keys() & set(TEXT_NAMES):
        return ""
    if not isinstance(text, str):
        raise DataError(f"{row.place}: expected a `text`, or a list of `tokens`. Add one of them.")
    return text


def split_passages(texts: Iterable[Text], word_pattern: str) -> Iterator[Passage]:
    """Raw text is cut at the ends of sentences and lines, and after `MAX_WORDS` words."""
    for text in texts:
        if not isinstance(text, str):
            yield Passage(" ".join(text), text)
            continue
        for line in repair_surrogates(text).split("\n"):
            offsets = split_words(line, word_pattern)
            words = tuple(line[start:end] for start, end in offsets)
            first, stopped = 0, False
            for at, word in enumerate(words, 1):
                stopped = stopped or _STOP.fullmatch(word) is not None
                is_last = at == len(words)
                closes = not is_last and offsets[at][0] == offsets[at - 1][1] and _CLOSER.fullmatch(words[at])
                if is_last or (stopped and not closes) or at - first == MAX_WORDS:
                    yield Passage(line[offsets[first][0] : offsets[at - 1][1]], words[first:at])
                    first, stopped = at, False


def build_pool(
    texts: Iterable[Text], word_pattern: str, without: Iterable[Sequence[str]] = (), size: int | None = None
) -> list[Passage]:
    """A fixed sample of the distinct sentences that are not among `without`, however they are spaced."""
    if size is not None and size < 1:
        raise DemoTrainerError(f"The number of unlabelled sentences is {size}. Ask for at least 1.")
    held = [tuple(words) for words in without]
    # A held-out text of several sentences must not come back in pieces.
    pieces = (one.words for one in split_passages(map(" ".join, held), word_pattern))
    seen = {unspaced(words) for words in (*held, *pieces)}
    pool, total = [], 0
    for total, passage in enumerate(split_passages(texts, word_pattern), 1):  # noqa: B007
        if (key := unspaced(passage.words)) not in seen:
            seen.add(key)
            pool.append(passage)
    if not pool:
        raise DataError("Every unlabelled sentence is also among the labelled ones. Give other text.")
    return _sample(pool, size, total, "sentences")


def whole_texts(source: DataSource, without: Iterable[str] = (), size: int | None = None) -> list[str]:
    """A fixed sample of the distinct texts that are not among `without`. None is cut into sentences."""
    if size is not None and size < 1:
        raise DemoTrainerError(f"The number of unlabelled texts is {size}. Ask for at least 1.")
    texts = [one if isinstance(one, str) else " ".join(one) for one in read_unlabeled(source)]
    seen = {unspaced([text]) for text in without}
    distinct = {unspaced([text]): repair_surrogates(text) for text in texts}
    if not (pool := [text for key, text in distinct.items() if key not in seen]):
        raise DataError("Every unlabelled text is also among the labelled ones. Give other text.")
    return _sample(pool, size, len(texts), "texts")


def _sample(pool: Sequence[Item], size: int | None, total: int, unit: str) -> list[Item]:
    used = sorted(random.Random(0).sample(range(len(pool)), min(len(pool), size or len(pool))))
    message = "Of %d unlabelled %s, %d are repeats or also labelled. Using %d of the other %d."
    logger.info(message, total, unit, total - len(pool), len(used), len(pool))
    return [pool[at] for at in used]
