"""`demo-trainer evaluate`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import options
from .outputs import check_output, output_file


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = "Score a tagger or a classifier on labelled data."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    options.add_model_options(parser)
    parser.add_argument("data", type=Path, help="A file or folder, in any format that `train` reads.")
    parser.add_argument("--report", type=Path, help="Write an HTML page with the confusion and the mistakes.")
    parser.add_argument("--output_file", type=Path, help="Write the scores as JSON.")
    parser.add_argument("--max_samples", type=options.positive, help="Score a fixed random sample.")
    options.add_data_options(parser, split="test")
    args = parser.parse_args(argv)
    if args.report and args.output_file and args.report.resolve() == args.output_file.resolve():
        parser.error("--report and --output_file name the same file")
    for path in (args.report, args.output_file):
        check_output(path, args.data)

    from ..analysis.evaluation import evaluate_classifier, evaluate_tagger
    from ..analysis.inspection import aligned
    from ..analysis.report import html_report
    from ..data.corpus import load_corpus
    from ..data.sampling import fixed_sample
    from ..data.texts import load_texts

    model: Any = options.load_model(args)
    if model.task == "tagging":
        rows = load_corpus(args.data, **options.corpus_options(args))
        evaluation = evaluate_tagger(model, fixed_sample(rows, args.max_samples))
    else:
        rows = load_texts(args.data, multi_label=model.multi_label, **options.text_options(args))
        evaluation = evaluate_classifier(model, fixed_sample(rows, args.max_samples))
    options.print_sections({evaluation.summary: aligned(evaluation.per_type())})
    if args.output_file:
        with output_file(args.output_file) as path:
            path.write_text(json.dumps(evaluation.scores, indent=2) + "\n", encoding="utf-8")
    if args.report:
        title = f"{Path(args.model).name} on {args.data.name}"
        with output_file(args.report) as path:
            path.write_text(html_report(evaluation, title), encoding="utf-8")
        options.print_sections({f"\nThe report is in {args.report}": []})
