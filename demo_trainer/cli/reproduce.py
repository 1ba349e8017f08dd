"""`demo-trainer reproduce`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..errors import DemoTrainerError
from ..experiments.reproduction import open_sweep, reproduce, select_runs
from ..experiments.sweep.catalogue import SCALES, Experiment, experiment_names, parse_values
from ..experiments.sweep.launcher import become_worker
from ..terminal import printable
from .outputs import check_output


def _pair(text: str) -> tuple[str, str]:
    name, is_pair, values = text.partition("=")
    if not is_pair:
        raise argparse.ArgumentTypeError(f"write {text!r} as SETTING=VALUE or SETTING=VALUE,VALUE")
    return name, values


def _condition(text: str) -> tuple[str, list[str]]:
    name, values = _pair(text)
    return name, values.split(",")


def _change(text: str) -> tuple[str, list[object]]:
    name, values = _pair(text)
    try:
        return name, parse_values(values)
    except DemoTrainerError as error:
        raise argparse.ArgumentTypeError(f"{name}: {error}") from error


def _experiment(name: str, args: argparse.Namespace) -> Experiment:
    experiment, changes = Experiment.named(name), dict(args.set)
    if args.splits is not None:
        if "split_seed" in changes:
            raise DemoTrainerError("--splits and --set split_seed both choose the splits. Drop one.")
        changes["split_seed"] = experiment.split_seeds(args.splits)
    return experiment.changed(args.scale, changes)


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    description = "Run experiments, and write their tables and plots."
    parser = argparse.ArgumentParser(prog, description=description, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="Experiments, or `all` for those of the papers.")
    add("--list", action="store_true", help="Show the experiments.")
    scale_help = "paper: the exact protocol. cpu (default): cut down. smoke: seconds."
    add("--scale", choices=SCALES, default="cpu", help=scale_help)
    output_help = "For records and reports; a stopped sweep resumes there."
    add("--output_dir", type=Path, default=Path("outputs/experiments"), help=output_help)
    add("--data_dir", help="A folder from `demo-trainer prepare-data`; by default $DEMO_TRAINER_DATA.")
    only_help = "Do a part, such as task=sst2,trec."
    add("--only", type=_condition, action="append", default=[], metavar="SETTING=VALUES", help=only_help)
    set_help = "Give a setting other values than the experiment's, such as split_seed=11,42."
    add("--set", type=_change, action="append", default=[], metavar="SETTING=VALUES", help=set_help)
    add(
        "--splits", type=int, metavar="N", help="Use N support sets: the paper's five, and then further ones."
    )
    add("--dry_run", action="store_true", help="Count the runs, and do none.")
    add("--report_only", action="store_true", help="Write the reports from the records that there are.")
    page_help = "Also write one Markdown page with every claim's verdict, without corpus text."
    add("--page", type=Path, help=page_help)
    args = parser.parse_args(argv)
    if args.list:
        for name in experiment_names():
            print(f"{name:20} {Experiment.named(name).title}")
        return
    if not args.names:
        parser.error("name an experiment, or `all`; --list shows them")

    check_output(args.page)
    papers = [name for name in experiment_names() if "all" in args.names and Experiment.named(name).is_papers]
    names = dict.fromkeys([*papers, *(name for name in args.names if name != "all")])
    experiments = [_experiment(name, args) for name in names]
    runs = select_runs(experiments, args.scale, dict(args.only))
    sweep = open_sweep(args.output_dir, args.scale)
    if args.dry_run:
        for one in experiments:
            own = {run.name for run in one.plan(args.scale)}
            chosen = [run for run in runs if run.name in own]
            print(f"{one.name:20} {len(chosen):5} runs, {len(sweep.pending(chosen)):5} to do")
        print(f"{'together':20} {len(runs):5} runs, {len(sweep.pending(runs)):5} to do")
        return
    is_main = become_worker()
    to_run = [] if args.report_only else runs
    for report in reproduce(experiments, to_run, args.scale, args.output_dir, args.data_dir, is_main):
        shown = printable(report.read_text(encoding="utf-8")) if len(experiments) == 1 else ""
        print(f"{shown}Written to {report}")
    if args.page and is_main:
        from ..experiments.reports.writing import write_page

        write_page(experiments, args.scale, sweep.records, args.page)
