"""`demo-trainer train`."""

from collections.abc import Sequence

from ..experiments.process import tune_process
from ..experiments.report import run_report
from ..experiments.tagging_run import run_tagging
from .arguments import parse_training


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    tune_process()
    job, args = parse_training(argv, prog)
    trainer, results = run_tagging(job, args)
    if trainer.is_world_process_zero():
        print(run_report(job, trainer, results))
    trainer.accelerator.end_training()
