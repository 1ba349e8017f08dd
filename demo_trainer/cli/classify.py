"""Training a classifier from a shell."""

from collections.abc import Sequence

from accelerate import PartialState

from ..experiments.classification_run import run_classification
from ..experiments.process import tune_process
from ..experiments.report import classification_report
from .arguments import parse_classification


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    tune_process()
    job, args = parse_classification(argv, prog)
    classifier, results = run_classification(job, args)
    if args.process_index == 0:
        print(classification_report(job, args, classifier, results))
    PartialState().destroy_process_group()
