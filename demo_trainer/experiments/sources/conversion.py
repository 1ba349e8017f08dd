"""From the sources' formats to those of a data folder."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...errors import DataError


def convert_columns(files: Sequence[tuple[str, bytes]]) -> str:
    """A word, a tab and the last tag on each line."""
    [(_, data)] = files
    sentences: list[list[str]] = [[]]
    for line in data.decode().split("\n"):
        cells = line.split()
        if not cells or cells[0] == "-DOCSTART-":
            sentences.append([])
        elif len(cells) > 1:  # NRB has one line with a tag and no word.
            sentences[-1].append(f"{cells[0]}\t{cells[-1]}\n")
    return _joined(sentences)


def _joined(sentences: Iterable[list[str]]) -> str:
    return "".join("".join(lines) + "\n" for lines in sentences if lines)


def convert_ontonotes(files: Sequence[Path]) -> str:
    """CoNLL-2012 files have the word in column 4, and entities in brackets in column 11."""
    sentences: list[list[str]] = []
    for path in files:
        sentences.append([])
        open_type = None
        for number, line in enumerate(path.read_text(encoding="utf-8", errors="replace").split("\n"), 1):
            cells = line.split()
            if not cells or line.startswith("#"):
                sentences.append([])
                continue
            if len(cells) < 12 or cells[3] == "[WORD]":
                raise DataError(
                    f"{path}, line {number}: this is not a *_conll file with its words. "
                    f"Build those from the LDC's release."
                )
            tag = f"I-{open_type}" if open_type else "O"
            if cells[10].startswith("("):
                open_type = cells[10].strip("()*")
                tag = f"B-{open_type}"
            open_type = None if cells[10].endswith(")") else open_type
            sentences[-1].append(f"{cells[3]}\t{tag}\n")
    return _joined(sentences)


def convert_rows(files: Sequence[tuple[str, bytes]], layout: Mapping[str, Any]) -> str:
    """A TSV file without quoting, whose labels are names. Rows without a text or a label are dropped."""
    lines, width = [], 1
    for name, data in files:
        for *texts, label in _rows(name, data, layout):
            texts, label = ["" if text is None else str(text).strip() for text in texts], str(label).strip()
            if all(texts) and label not in ("-", "-1"):
                width = len(texts)
                lines.append("\t".join([*texts, layout["labels"][int(label)] if label.isdigit() else label]))
    return "\n".join(["text\tlabel" if width == 1 else "text_a\ttext_b\tlabel", *lines, ""])


def _rows(name: str, data: bytes, layout: Mapping[str, Any]) -> Iterator[Sequence[Any]]:
    suffix = name.rpartition(".")[2]
    if suffix == "csv":
        yield from (row[::-1] for row in csv.reader(io.StringIO(data.decode())) if row)
    elif suffix == "tsv":
        for line in data.decode().split("\n")[layout.get("header", True) :]:
            yield from [[line.split("\t")[at] for at in layout["columns"]]] if line.strip() else ()
    else:
        texts = len(layout.get("columns", "ab")) - 1
        for record in _records(suffix, data):
            values = [value for key, value in record.items() if key not in ("label", "idx")]
            yield [
                *(None if value != value else value for value in values[:texts]),
                record["label"],
            ]  # NaN is no text.


def _records(suffix: str, data: bytes) -> Iterable[dict[str, Any]]:
    from pyarrow import ipc, parquet

    if suffix == "json":
        return json.loads(data).values()
    if suffix == "jsonl":
        return map(json.loads, data.splitlines())
    return (
        parquet.read_table(io.BytesIO(data)) if suffix == "parquet" else ipc.open_stream(data).read_all()
    ).to_pylist()
