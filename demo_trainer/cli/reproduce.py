"""`demo-trainer reproduce`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..experiments.reproduction import open_sweep, reproduce, select_runs
from ..experiments.sweep.catalogue import SCALES, Experiment, experiment_names
from ..experiments.sweep.launcher import become_worker
from ..terminal import printable


def _condition(text: str) -> tuple[str, list[str]]:
    name, is_pair, values = text.partition("=")
    if not is_pair:
        raise argparse.ArgumentTypeError(f"write {text!r} as SETTING=VALUE or SETTING=VALUE,VALUE")
    return name, values.split(",")


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog, description="Run the papers' experiments, and write their tables and plots.", allow_abbrev=False
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="Experiments, or `all`.")
    add("--list", action="store_true", help="Show the experiments.")
    add(
        "--scale",
        choices=SCALES,
        default="cpu",
        help="paper: the exact protocol. cpu (default): cut down. smoke: seconds.",
    )
    add(
        "--output_dir",
        type=Path,
        default=Path("outputs/experiments"),
        help="For records and reports; a stopped sweep resumes there.",
    )
    add("--data_dir", help="A folder from `demo-trainer prepare-data`; by default $DEMO_TRAINER_DATA.")
    add(
        "--only",
        type=_condition,
        action="append",
        default=[],
        metavar="SETTING=VALUES",
        help="Do a part, such as task=sst2,trec.",
    )
    add("--dry_run", action="store_true", help="Count the runs, and do none.")
    add("--report_only", action="store_true", help="Write the reports from the records that there are.")
    add(
        "--page",
        type=Path,
        help="Also write one Markdown page with every claim's verdict, without corpus text.",
    )
    args = parser.parse_args(argv)
    if args.list:
        for name in experiment_names():
            print(f"{name:18} {Experiment.named(name).title}")
        return
    if not args.names:
        parser.error("name an experiment, or `all`; --list shows them")

    experiments = [
        Experiment.named(name) for name in (experiment_names() if "all" in args.names else args.names)
    ]
    runs, sweep = (
        select_runs(experiments, args.scale, dict(args.only)),
        open_sweep(args.output_dir, args.scale),
    )
    if args.dry_run:
        for one in experiments:
            own = {run.name for run in one.plan(args.scale)}
            chosen = [run for run in runs if run.name in own]
            print(f"{one.name:18} {len(chosen):5} runs, {len(sweep.pending(chosen)):5} to do")
        print(f"{'together':18} {len(runs):5} runs, {len(sweep.pending(runs)):5} to do")
        return
    is_main = become_worker()
    for report in reproduce(
        experiments, [] if args.report_only else runs, args.scale, args.output_dir, args.data_dir, is_main
    ):
        print(
            printable(report.read_text(encoding="utf-8")) if len(experiments) == 1 else "",
            f"Written to {report}",
            sep="",
        )
    if args.page and is_main:
        from ..experiments.reports.writing import write_page

        write_page(experiments, args.scale, sweep.records, args.page)
