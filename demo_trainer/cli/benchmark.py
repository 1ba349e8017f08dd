"""`demo-trainer benchmark`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from ..experiments.benchmark.settings import PARTS, Settings
from .outputs import check_output, output_file


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog,
        description="Time every way of tagging and training on the same sentences, interleaved and repeated.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("test_file", help="Labelled sentences to tag.")
    add("--train_file", help="Where the support set is drawn from, if not from test_file.")
    add("--model_name_or_path", help="A base model, or a trained tagger, whose F1 is then reported too.")
    add("--k_shot", type=int, help="Mentions per type in the support set.")
    add("--split_seed", type=int, help="The seed of the support set.")
    add("--sentences", type=int, help="The size of the fixed random sample that is tagged.")
    add("--repeats", type=int, help="Rounds over all contenders.")
    add("--device", choices=("cpu", "cuda"), help="By default CUDA, if there is any.")
    add("--types", type=int, nargs="+", help="The numbers of types for which cost is measured.")
    add("--parts", nargs="+", choices=PARTS, help="What to measure.")
    add("--output_file", type=Path, help="Also write every measurement there, as JSON.")
    parser.set_defaults(**vars(Settings(test_file="")))
    values = vars(parser.parse_args(argv))
    output = values.pop("output_file")
    check_output(output, None)
    settings = Settings(**values)

    from ..experiments.benchmark.report import format_report
    from ..experiments.benchmark.run import run_benchmark
    from ..experiments.process import tune_process

    tune_process()
    results = run_benchmark(settings)
    print(format_report(results))
    if output:
        with output_file(output) as path:
            path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
