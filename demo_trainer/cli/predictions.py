"""Writing the predictions of `predict` and `suggest`."""

import argparse
import csv
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from ..analysis.sheets import sheet_rows
from ..analysis.writers import Writer
from ..data.inputs import Input
from ..data.spreadsheets import csv_text, write_workbook
from ..errors import DemoTrainerError
from ..modeling.predictor import Predictor
from ..terminal import printable
from .options import output_format
from .outputs import output_file


def write_predictions(
    args: argparse.Namespace,
    model: Predictor,
    batches: Iterable[Sequence[Input]],
    threshold: float | None = None,
    colour: bool = False,
) -> None:
    """Each batch is written as soon as it is labelled. Only a sheet waits for the last."""
    format, tags = output_format(args), model.task == "tagging"
    is_workbook = args.output_file is not None and args.output_file.suffix.lower() == ".xlsx"
    if format == "conll" and not tags:
        raise DemoTrainerError("CoNLL has a tag per word, and this is a classifier. Choose jsonl or csv.")
    if is_workbook and format != "sheet":
        raise DemoTrainerError(f"An .xlsx file takes --format sheet. For {format}, choose another ending.")

    def labelled(batch: Sequence[Input]) -> Iterator[tuple[Input, Any]]:
        texts = [one.texts if one.texts[1:] else one.texts[0] for one in batch]
        return zip(batch, model.stream(texts, threshold=threshold), strict=True)

    if format == "sheet":
        rows = sheet_rows(chain.from_iterable(map(labelled, batches)), model.types, tags)
        if is_workbook:
            with output_file(args.output_file) as path:
                write_workbook(path, rows)
            return
        with _opened(args, format) as out:
            cells = ([_safe(cell) for cell in row] for row in rows)
            out.write(csv_text(cells, quoting=csv.QUOTE_NONNUMERIC))
        return
    texts, notes = len(model.input_fields), bool(args.text_columns)
    writer = Writer(format, model.types, model.word_pattern, texts, colour, notes)
    with _opened(args, format) as out:
        first = next(rest := iter(batches), ())
        out.write(writer.start(first))
        for batch in chain([first], rest):
            out.writelines(writer.write(one, found) for one, found in labelled(batch))
            out.flush()
        out.write(writer.end())


def _safe(cell: Any) -> Any:
    return printable(cell.replace("\r\n", "\n")) if isinstance(cell, str) else cell


@contextmanager
def _opened(args: argparse.Namespace, format: str) -> Iterator[Any]:
    if args.output_file:
        encoding = "utf-8-sig" if format in ("csv", "sheet") else "utf-8"  # The mark is for Excel.
        with output_file(args.output_file) as path, path.open("w", encoding=encoding) as file:
            yield file
        return
    if format != "text" and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    yield sys.stdout
