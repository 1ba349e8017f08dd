"""Writing the predictions of `predict` and `suggest`."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from ..analysis.redaction import as_table, as_text, as_written, redacted_input
from ..analysis.sheets import sheet_rows
from ..analysis.writers import Prediction, Writer, csv_lines
from ..data.inputs import Input
from ..data.spreadsheets import write_workbook
from ..data.writing import write_whole
from ..errors import DemoTrainerError
from ..modeling.predictor import Predictor
from ..terminal import printable
from .options import output_format, text_columns
from .outputs import output_file


def write_predictions(
    args: argparse.Namespace,
    model: Predictor,
    batches: Iterable[Sequence[Input]],
    fields: Sequence[str] = (),
    threshold: float | None = None,
    colour: bool = False,
    notes: bool = False,
) -> None:
    """Each batch is written as soon as it is labelled. Only a sheet waits for the last.

    Args:
        args: The command's flags, which name the format, the output file and the columns of texts.
        model: What labels the inputs.
        batches: The inputs.
        fields: The names of all their fields, for the header of `csv`.
        threshold: Leave out what scores below it.
        colour: Whether to colour `text`.
        notes: Whether `text` and `conll` show the inputs' other fields.
    """
    format = output_format(args)
    tags = model.task == "tagging"
    is_workbook = _is_workbook(args)
    if format == "conll" and not tags:
        raise DemoTrainerError("CoNLL has a tag per word, and this is a classifier. Choose jsonl or csv.")
    if is_workbook and format != "sheet":
        raise DemoTrainerError(f"An .xlsx file takes --format sheet. For {format}, choose another ending.")

    if format == "sheet":
        results = (result for batch in batches for result in _labelled(model, batch, threshold))
        rows = sheet_rows(results, model.types if tags else None, text_columns(args, model), not is_workbook)
        if is_workbook:
            with output_file(args.output_file) as path:
                write_workbook(path, rows)
            return
        with _opened(args, format) as out:
            out.write(csv_lines(rows))
        return
    writer = Writer(format, model.types, model.word_pattern, len(model.input_fields), colour, notes, fields)
    with _opened(args, format) as out:
        out.write(writer.start())
        for batch in batches:
            out.writelines(writer.write(one, found) for one, found in _labelled(model, batch, threshold))
            out.flush()
        out.write(writer.end())


def write_redacted(args: argparse.Namespace, model: Predictor, batches: Iterable[Sequence[Input]]) -> None:
    """Each text goes back into a file like its own. Only a terminal gets control characters spelled out."""
    if model.task != "tagging":
        raise DemoTrainerError("Redacting replaces entities, and this is a classifier. Name a tagger.")
    results = (result for batch in batches for result in _labelled(model, batch, args.threshold))
    redacted = (redacted_input(one, found) for one, found in results)
    if args.output_dir:
        for one in redacted:
            write_whole(args.output_dir / one.id, as_text(one))
    elif _is_workbook(args):
        with output_file(args.output_file) as path:
            write_workbook(path, as_table(list(redacted)))
    else:
        with _opened(args, "redacted") as out:
            for part in as_written(redacted):
                out.write(printable(part.replace("\r\n", "\n")) if out.isatty() else part)
                out.flush()


def _labelled(
    model: Predictor, batch: Sequence[Input], threshold: float | None
) -> Iterator[tuple[Input, Prediction]]:
    texts = [one.texts if one.texts[1:] else one.texts[0] for one in batch]
    return zip(batch, model.stream(texts, threshold=threshold), strict=True)


def _is_workbook(args: argparse.Namespace) -> bool:
    return args.output_file is not None and args.output_file.suffix.lower() == ".xlsx"


@contextmanager
def _opened(args: argparse.Namespace, format: str) -> Iterator[TextIO]:
    newline = "" if format == "redacted" else None  # Its line ends are the input's, also on Windows.
    if args.output_file:
        encoding = "utf-8-sig" if format in ("csv", "sheet") else "utf-8"  # The mark is for Excel.
        with (
            output_file(args.output_file) as path,
            path.open("w", encoding=encoding, newline=newline) as file,
        ):
            yield file
        return
    if format != "text" and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline=newline)
    yield sys.stdout
