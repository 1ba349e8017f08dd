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
from .outputs import check_output

if TYPE_CHECKING:
    from ..data.inputs import Input
    from ..data.report import ReadReport

_INPUT_FORMATS = {
    ".jsonl": "jsonl",
    ".json": "table",
    ".csv": "table",
    ".tsv": "table",
    ".xlsx": "table",
    ".parquet": "table",
}
_READ_AHEAD = 512


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog, description="Label texts from arguments, a file or standard input.", allow_abbrev=False
    )
    add_model_options(parser)
    add = parser.add_argument
    add("texts", nargs="*", metavar="TEXT", help="For pairs, two arguments make one input.")
    add("--file", type=Path, help="Read the texts from there. Without it or any TEXT, from standard input.")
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
    add_output_options(parser)
    add("--color", choices=("auto", "always", "never"), default="auto", help="auto: in a terminal.")
    args = parser.parse_intermixed_args(argv)
    if args.texts and args.file:
        parser.error("give texts or --file, not both")
    if args.file and (args.file.is_dir() or not args.file.exists()):
        raise DemoTrainerError(f"{args.file} is not a file. Check the path.")
    check_output(args.output_file, args.file)
    if args.threshold is not None and not 0 <= args.threshold <= 1:
        raise DemoTrainerError("--threshold takes a probability from 0 to 1.")

    from ..data.inputs import as_they_arrive, field_names
    from ..data.report import ReadReport
    from .predictions import write_predictions

    model = load_model(args)
    columns = text_columns(args, model)
    report = ReadReport()
    inputs: Iterable[Input] = _inputs(args, columns, report)
    fields: Sequence[str] = ()
    if output_format(args) == "csv" and _input_format(args) in ("jsonl", "table"):
        # The header needs every record's fields. A file is read twice for that, and anything else is kept.
        if _input_format(args) == "jsonl" and args.file and args.file.is_file():
            fields = field_names(_inputs(args, columns, ReadReport()))
        else:
            inputs = list(inputs)
            fields = field_names(inputs)
    in_terminal = not args.output_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    colour = args.color == "always" or (args.color == "auto" and in_terminal)
    write_predictions(args, model, as_they_arrive(inputs, _READ_AHEAD), fields, args.threshold, colour)
    report.warn()


def _input_format(args: argparse.Namespace) -> str:
    if args.input_format:
        return args.input_format
    if not args.file:
        return "jsonl" if args.text_columns else "lines"
    suffix = Path(args.file.name.removesuffix(".gz")).suffix.lower()
    return _INPUT_FORMATS.get(suffix, "table" if args.text_columns else "lines")


def _inputs(args: argparse.Namespace, fields: Sequence[str], report: "ReadReport") -> Iterator["Input"]:
    from ..data import inputs
    from ..data.files import stream_lines

    if args.texts:
        if len(args.texts) % len(fields):
            raise DemoTrainerError("This model takes pairs. Give two texts for each input.")
        starts = range(0, len(args.texts), len(fields))
        return (inputs.Input.of(*args.texts[at : at + len(fields)]) for at in starts)
    kind = _input_format(args)
    name = str(args.file or "standard input")
    if (kind == "table" and not args.file) or (kind == "document" and len(fields) == 2):
        raise DemoTrainerError(
            "A table needs --file, and a model for pairs cannot read a document. Choose lines or jsonl."
        )
    if kind == "table":
        return inputs.from_table(args.file, fields, args.encoding, report)
    # A file of its own: Python aborts at exit if a thread still waits on sys.stdin.
    file = open(args.file or sys.stdin.fileno(), "rb", closefd=bool(args.file))  # noqa: SIM115
    if kind == "document":
        return inputs.as_document(file, name, args.encoding, report)
    lines = stream_lines(file, name, args.encoding, report)
    return (
        inputs.from_json_lines(lines, name, fields) if kind == "jsonl" else inputs.from_lines(lines, fields)
    )
