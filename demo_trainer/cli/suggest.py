"""`demo-trainer suggest`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..errors import DemoTrainerError
from . import options
from .outputs import check_output


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = "Choose the texts to label next, and pre-annotate them."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    options.add_model_options(parser)
    add = parser.add_argument
    add("--unlabeled_file", "--file", type=Path, required=True, help="Plain text, or a corpus.")
    add("--count", type=options.positive, default=20, help="How many; by default 20.")
    exclude_help = "Leave out the sentences of these files, such as your training and test sets."
    add("--exclude", type=Path, nargs="+", default=[], metavar="FILE", help=exclude_help)
    sample_help = "Choose from a fixed random sample of this size; by default 5000."
    add("--max_unlabeled_samples", type=options.positive, default=5000, help=sample_help)
    add("--encoding", help="The files', such as cp1252; by default it is detected.")
    options.add_text_columns(parser)
    options.add_output_options(parser)
    args = parser.parse_args(argv)
    check_output(args.output_file, args.unlabeled_file, *args.exclude)
    if args.output_file and args.output_file.is_file() and args.output_file.stat().st_size:
        raise DemoTrainerError(f"{args.output_file} exists, and may hold your corrections. Name a new file.")

    from ..data.inputs import field_names
    from ..data.unlabeled import read_column
    from ..workflows.suggestion import read_candidates, suggest
    from .predictions import write_predictions

    candidates = read_candidates(args.unlabeled_file, args.text_columns, args.encoding)
    excluded = [text for path in args.exclude for text in read_column(path, args.text_columns, args.encoding)]
    model = options.load_model(args)
    if len(model.input_fields) == 2 or len(options.text_columns(args, model)) == 2:
        raise DemoTrainerError(f"{args.model} reads pairs. Name a tagger, or a classifier of single texts.")
    chosen = suggest(model, candidates, excluded, args.count, args.max_unlabeled_samples)
    write_predictions(args, model, [chosen], field_names(chosen), notes=bool(args.text_columns))
