"""`demo-trainer suggest`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import DemoTrainerError
from . import options
from .outputs import check_output


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = "Choose the sentences to label next, and pre-annotate them."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    options.add_model_options(parser)
    add = parser.add_argument
    add("--unlabeled_file", "--file", type=Path, required=True, help="Plain text, or a corpus.")
    add("--count", type=options.positive, default=20, help="How many sentences; by default 20.")
    exclude_help = "Leave out the sentences of these files, such as your training and test sets."
    add("--exclude", type=Path, nargs="+", default=[], metavar="FILE", help=exclude_help)
    sample_help = "Choose from a fixed random sample of this size; by default 5000."
    add("--max_unlabeled_samples", type=options.positive, default=5000, help=sample_help)
    add("--encoding", help="The files', if it is not UTF-8, UTF-16 or Windows-1252.")
    options.add_output_options(parser)
    args = parser.parse_args(argv)
    check_output(args.output_file, args.unlabeled_file, *args.exclude)
    if args.output_file and args.output_file.is_file() and args.output_file.stat().st_size:
        raise DemoTrainerError(f"{args.output_file} exists, and may hold your corrections. Name a new file.")

    from ..analysis.writers import Writer
    from ..data.unlabeled import read_unlabeled, whole_texts
    from ..jobs.suggestion import suggest, suggest_texts

    texts = read_unlabeled(args.unlabeled_file, args.encoding)
    excluded = [text for path in args.exclude for text in read_unlabeled(path, args.encoding)]
    model: Any = options.load_model(args)
    if model.task == "tagging":
        chosen = suggest(model, texts, excluded, args.count, args.max_unlabeled_samples)
    elif len(model.input_fields) == 1:
        pool = whole_texts(texts, map("".join, excluded), args.max_unlabeled_samples)
        chosen = suggest_texts(model, pool, args.count)
    else:
        raise DemoTrainerError(f"{args.model} reads pairs. Name a tagger, or a classifier of single texts.")
    writer = Writer(options.output_format(args), model.types, model.word_pattern)
    with options.open_output(args) as out:
        out.write(writer.start())
        for text, found in zip(chosen, model(chosen), strict=True):
            out.write(writer.write({"text": text}, found))
        out.write(writer.end())
