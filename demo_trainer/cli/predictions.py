"""Writing the predictions of `predict` and `suggest`."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TextIO

from ..analysis.sheets import sheet_rows
from ..analysis.writers import Prediction, Writer, csv_lines
from ..data.inputs import Input
from ..data.spreadsheets import write_workbook
from ..errors import DemoTrainerError
from ..modeling.predictor import Predictor
from .options import output_format, text_columns
from .outputs import output_file


def write_predictions(
    args: argparse.Namespace,
    model: Predictor,
    batches: Iterable[Sequence[Input]],
    fields: Sequence[str] = (),
    threshold: float | None = None,
    colour: bool = False,
) -> None:
    """Each batch is written as soon as it is labelled. Only a sheet waits for the last.

    Args:
        args: The command's flags, which name the format, the output file and the columns of texts.
        model: What labels the inputs.
        batches: The inputs.
        fields: The names of all their fields, for the header of `csv`.
        threshold: Leave out what scores below it.
        colour: Whether to colour `text`.
    """
    format = output_format(args)
    tags = model.task == "tagging"
    is_workbook = args.output_file is not None and args.output_file.suffix.lower() == ".xlsx"
    if format == "conll" and not tags:
        raise DemoTrainerError("CoNLL has a tag per word, and this is a classifier. Choose jsonl or csv.")
    if is_workbook and format != "sheet":
        raise DemoTrainerError(f"An .xlsx file takes --format sheet. For {format}, choose another ending.")

    def labelled(batch: Sequence[Input]) -> Iterator[tuple[Input, Prediction]]:
        texts = [one.texts if one.texts[1:] else one.texts[0] for one in batch]
        return zip(batch, model.stream(texts, threshold=threshold), strict=True)

    if format == "sheet":
        results = chain.from_iterable(map(labelled, batches))
        rows = sheet_rows(results, model.types if tags else None, text_columns(args, model), not is_workbook)
        if is_workbook:
            with output_file(args.output_file) as path:
                write_workbook(path, rows)
            return
        with _opened(args, format) as out:
            out.write(csv_lines(rows))
        return
    notes = bool(args.text_columns)
    writer = Writer(format, model.types, model.word_pattern, len(model.input_fields), colour, notes, fields)
    with _opened(args, format) as out:
        out.write(writer.start())
        for batch in batches:
            out.writelines(writer.write(one, found) for one, found in labelled(batch))
            out.flush()
        out.write(writer.end())


@contextmanager
def _opened(args: argparse.Namespace, format: str) -> Iterator[TextIO]:
    if args.output_file:
        encoding = "utf-8-sig" if format in ("csv", "sheet") else "utf-8"  # The mark is for Excel.
        with output_file(args.output_file) as path, path.open("w", encoding=encoding) as file:
            yield file
        return
    if format != "text" and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    yield sys.stdout
