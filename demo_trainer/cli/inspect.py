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
    add_data_options(parser, split="train")
    args = parser.parse_args(argv)

    from ..analysis import inspection
    from ..data.corpus import read_corpus
    from ..data.kinds import data_kind
    from ..data.texts import read_examples

    path = Path(args.source)
    is_tagging = args.format or args.tokens_column or args.tags_column or args.tag_names
    if inspection.is_model(args.source):
        print_sections(inspection.describe_model(args.source, args.revision))
    elif args.label_column or (
        not is_tagging and data_kind(path, args.encoding, args.split, args.text_columns) == "classification"
    ):
        examples, _, report = read_examples(path, **text_options(args))
        print_sections(inspection.describe_texts(examples, report))
    else:
        sentences, _, report = read_corpus(path, **corpus_options(args))
        print_sections(inspection.describe_corpus(sentences, report))
