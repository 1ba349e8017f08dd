"""`demo-trainer predict`."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import DemoTrainerError
from .options import (
    add_model_options,
    add_output_options,
    add_text_columns,
    load_model,
    output_format,
    text_columns,
)
from .outputs import check_output, check_output_folder

if TYPE_CHECKING:
    from ..data.inputs import Input
    from ..data.report import ReadReport

_READ_AHEAD = 512
_FILES_AHEAD = 16


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog,
        description="Label texts from arguments, a file, a folder or standard input.",
        allow_abbrev=False,
    )
    add_model_options(parser)
    add = parser.add_argument
    add("texts", nargs="*", metavar="TEXT", help="For pairs, two arguments make one input.")
    file_help = "A file of texts, or a folder of text files. Without it or any TEXT, standard input is read."
    add("--file", type=Path, help=file_help)
    add(
        "--input_format",
        choices=("lines", "document", "jsonl", "table"),
        help=(
            "lines: a text per line. document: one text. jsonl, table (CSV, TSV, Excel, JSON): a field "
            "`text`. By default the file's ending decides."
        ),
    )
    add_text_columns(parser)
    add("--threshold", type=float, help="Leave out entities and labels that score below it, from 0 to 1.")
    add("--encoding", help="The input's, such as cp1252; by default it is detected.")
    add_output_options(parser, "redacted")
    add("--output_dir", type=Path, help="For a folder and --format redacted: a new folder for the copies.")
    add("--color", choices=("auto", "always", "never"), default="auto", help="auto: in a terminal.")
    args = parser.parse_intermixed_args(argv)
    if args.texts and args.file:
        parser.error("give texts or --file, not both")
    is_folder = args.file is not None and args.file.is_dir()
    if args.file and not args.file.exists():
        raise DemoTrainerError(f"{args.file} is not a file or a folder. Check the path.")
    if args.output_dir and (args.output_file or not is_folder or args.format != "redacted"):
        parser.error("--output_dir takes the place of --output_file, for --file FOLDER --format redacted")
    check_output(args.output_file, args.file)
    check_output_folder(args.output_dir, args.file)
    if args.threshold is not None and not 0 <= args.threshold <= 1:
        raise DemoTrainerError("--threshold takes a probability from 0 to 1.")

    from ..data.inputs import as_they_arrive, field_names
    from ..data.report import ReadReport
    from .predictions import write_predictions, write_redacted

    kind = _input_format(args)
    if args.output_dir and kind != "document":
        raise DemoTrainerError(f"--output_dir takes copies of documents, and {args.file} is read as {kind}.")
    model = load_model(args)
    columns = text_columns(args, model)
    report = ReadReport()
    inputs: Iterable[Input] = _inputs(args, columns, report)
    fields: Sequence[str] = ["path"] if is_folder else []
    if output_format(args) == "csv" and kind in ("jsonl", "table"):
        # The header needs every record's fields. A file is read twice for that, and anything else is kept.
        if kind == "jsonl" and args.file and args.file.is_file():
            fields = field_names(_inputs(args, columns, ReadReport()))
        else:
            inputs = list(inputs)
            fields = field_names(inputs)
    batches = as_they_arrive(inputs, _FILES_AHEAD if kind == "document" else _READ_AHEAD)
    if args.format == "redacted":
        write_redacted(args, model, batches)
    else:
        in_terminal = not args.output_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        colour = args.color == "always" or (args.color == "auto" and in_terminal)
        notes = bool(args.text_columns) or is_folder
        write_predictions(args, model, batches, fields, args.threshold, colour, notes)
    report.warn()


def _input_format(args: argparse.Namespace) -> str:
    from ..data.inputs import input_format

    usual = input_format(args.file, bool(args.text_columns))
    if args.format == "redacted" and args.file and usual == "lines":
        usual = "document"  # Line by line, a part of a name that crosses a line end could be left standing.
    return args.input_format or usual


def _inputs(args: argparse.Namespace, columns: Sequence[str], report: "ReadReport") -> Iterator["Input"]:
    from ..data.inputs import Input, read_inputs

    if not args.texts:
        return read_inputs(args.file, columns, _input_format(args), args.encoding, report)
    if len(args.texts) % len(columns):
        raise DemoTrainerError("This model takes pairs. Give two texts for each input.")
    starts = range(0, len(args.texts), len(columns))
    return (Input.of(*args.texts[at : at + len(columns)]) for at in starts)
