"""`demo-trainer inspect`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from .options import add_data_options, corpus_options, print_sections, text_options


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = (
        "Of data: its format, counts, problems and demonstration. Of a model: its labels and demonstration."
    )
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    parser.add_argument("source", help="A data file or folder, or a model's folder or Hub id.")
    parser.add_argument("--revision", help="The branch, tag or commit of a Hub model.")
    kind_help = "Read the data as this kind, where it could be either."
    parser.add_argument("--kind", choices=("tagging", "classification"), help=kind_help)
    lists_help = "Whether a text has a list of labels, where the file does not show that."
    parser.add_argument("--multi_label", nargs="?", const="true", choices=("true", "false"), help=lists_help)
    add_data_options(parser, split="train")
    args = parser.parse_args(argv)

    from ..analysis import inspection
    from ..data.corpus import read_corpus
    from ..data.kinds import data_kind
    from ..data.texts import read_examples

    if inspection.is_model(args.source):
        print_sections(inspection.describe_model(args.source, args.revision))
        return
    path = Path(args.source)
    kind = args.kind or _kind_of_flags(args) or data_kind(path, args.encoding, args.split, args.text_columns)
    if kind == "classification":
        multi_label = None if args.multi_label is None else args.multi_label == "true"
        examples, _, report = read_examples(path, multi_label=multi_label, **text_options(args))
        print_sections(inspection.describe_texts(examples, report))
    else:
        sentences, _, report = read_corpus(path, **corpus_options(args))
        print_sections(inspection.describe_corpus(sentences, report))


def _kind_of_flags(args: argparse.Namespace) -> str | None:
    if args.label_column or args.multi_label:
        return "classification"
    return "tagging" if args.format or args.tokens_column or args.tags_column or args.tag_names else None
