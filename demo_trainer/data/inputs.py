"""Unlabelled inputs, read as a stream."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import IO, Any, NamedTuple, TypeVar

from ..errors import DataError
from .files import Row, check_record_size, read_json, stream_lines
from .report import ReadReport
from .sources import Source, lower_keys

FIELDS = {1: ("text",), 2: ("text_a", "text_b")}

Item = TypeVar("Item")


class Input(NamedTuple):
    """`fields` is the whole record, with its id and whatever else it has."""

    texts: tuple[str, ...]
    fields: dict[str, Any]

    @classmethod
    def of(cls, *texts: str) -> "Input":
        return cls(texts, dict(zip(FIELDS[len(texts)], texts, strict=True)))


def from_lines(lines: Iterable[Row], fields: Sequence[str]) -> Iterator[Input]:
    """Each line is a text, or two with a tab between them."""
    for place, line in lines:
        texts = line.split("\t") if len(fields) == 2 else [line]
        if len(texts) != len(fields):
            raise DataError(f"{place}: this model takes pairs. Write two texts with one tab between them.")
        yield Input.of(*texts)


def as_document(file: IO[bytes], name: str, encoding: str | None, report: ReadReport) -> Iterator[Input]:
    """With its own line ends, so that offsets count the file's characters."""
    parts = []
    size = 0
    for _, line in stream_lines(file, name, encoding, report, keep_ends=True):
        parts.append(line)
        size += len(line)
        check_record_size(name, size)
    yield Input.of("".join(parts).removesuffix("\n").removesuffix("\r"))


def from_json_lines(lines: Iterable[Row], name: str, fields: Sequence[str]) -> Iterator[Input]:
    for number, (_, line) in enumerate(lines, 1):
        yield from with_texts(read_json(name, line, number), fields)


def from_table(
    path: Path, fields: Sequence[str], encoding: str | None, report: ReadReport
) -> Iterator[Input]:
    """A CSV, TSV, Excel or JSON file, which is read whole."""
    source = Source(path, encoding, report)
    if source.container in ("parquet", "datasets"):
        return with_texts(source.rows_of(source.dataset("train")), fields)
    if source.container == "json":
        return with_texts(source.records(), fields)
    wanted = {name.lower() for name in fields}
    rows = source.table_rows(lambda names: wanted <= {name.lower() for name in names}, split="")
    if rows is None:
        advice = "Name yours with --text_columns, or pass --input_format lines."
        raise DataError(f"{path}: has no header with the columns {list(fields)}. {advice}")
    return with_texts(rows, fields)


def with_texts(rows: Iterable[Row], fields: Sequence[str]) -> Iterator[Input]:
    """`fields` name the texts, in any letter case. An empty one is an empty text."""
    usual = {name for names in FIELDS.values() for name in names} & set(fields)
    for place, record in rows:
        items = record.items() if isinstance(record, dict) else ()
        named = {key.lower() if key.lower() in usual else key: value for key, value in items}
        texts = [lower_keys(named).get(name.lower(), False) for name in fields]
        if not all(isinstance(text, str | None) for text in texts):
            advice = "Add them, or name yours with --text_columns."
            raise DataError(f"{place}: expected an object with the text fields {list(fields)}. {advice}")
        yield Input(tuple(str(text or "") for text in texts), named)


def field_names(inputs: Iterable[Input]) -> list[str]:
    """In the order in which they first occur."""
    return list(dict.fromkeys(name for one in inputs for name in one.fields))


def refuse_table(texts: object) -> None:
    """Looping over a `DataFrame` gives the names of its columns, which a model would take for the texts."""
    names = getattr(texts, "column_names", getattr(texts, "columns", None))
    if names is not None:
        raise DataError(
            f"Expected texts, and got a table with the columns {list(names)}. "
            "Pass its column of texts, as in table['text']."
        )


def as_they_arrive(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """Batches of whatever is there already: full ones from a file, and single lines from a slow pipe."""
    queue: Queue[tuple[bool, Any]] = Queue(most)

    def read() -> None:
        try:
            for item in items:
                queue.put((True, item))
            queue.put((False, None))
        except Exception as error:
            queue.put((False, error))

    Thread(target=read, daemon=True).start()
    while True:
        entries = [queue.get()]
        while entries[-1][0] and len(entries) < most and not queue.empty():
            entries.append(queue.get())
        if batch := [item for is_item, item in entries if is_item]:
            yield batch
        if not entries[-1][0]:
            if entries[-1][1] is not None:
                raise entries[-1][1]
            return
