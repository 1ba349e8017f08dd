"""`reproduce`: from the names of experiments to their tables and plots."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import DemoTrainerError
from .sweep.catalogue import Experiment, wanted_outputs
from .sweep.records import Run
from .sweep.runner import Sweep


def open_sweep(output_dir: Path, scale: str) -> Sweep:
    """Smoke runs have a folder of their own, so that their records never pass for real ones."""
    return Sweep(output_dir / "smoke" if scale == "smoke" else output_dir)


def select_runs(
    experiments: Sequence[Experiment], scale: str, only: Mapping[str, Sequence[str]]
) -> list[Run]:
    """Each run once. `only` keeps those whose settings, where they have them, are among the values given."""
    every = [run for experiment in experiments for run in experiment.every_run(scale)]
    for name, values in only.items():
        present = sorted({_value(run, name) for run in every} - {""})
        if not set(values) <= set(present):
            raise DemoTrainerError(f"No run has {name}={','.join(values)}. Its values here are: {present}.")
    runs: dict[str, Run] = {}
    for run in every:
        if all(_value(run, name) in ("", *values) for name, values in only.items()):
            outputs = {*run.outputs, *runs.get(run.name, run).outputs}
            runs[run.name] = replace(run, outputs=tuple(sorted(outputs)))
    return list(runs.values())


def _value(run: Run, name: str) -> str:
    return run.variant if name == "variant" else str((run.asked | run.settings).get(name, ""))


def reproduce(
    experiments: Sequence[Experiment],
    runs: Sequence[Run],
    scale: str,
    output_dir: Path,
    data_dir: str | None = None,
    is_main: bool = True,
) -> list[Path]:
    """Do those of `runs` that have no record. The main process then writes the reports, and returns them."""
    from .process import quiet_libraries
    from .reports.results import Results
    from .reports.writing import write_report
    from .sweep.execution import Workplace, execute
    from .sweep.needs import check_needs
    from .sweep.smoke import prepare_smoke

    sweep, wanted = open_sweep(output_dir, scale), wanted_outputs(scale)
    place = Workplace(sweep.folder, data_dir)
    try:
        sweep.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        advice = "Choose another --output_dir."
        raise DemoTrainerError(f"{output_dir} cannot be written ({error}). {advice}") from error
    if scale == "smoke":
        with quiet_libraries():
            model, data = prepare_smoke(sweep.folder / "inputs")
        place = Workplace(sweep.folder, str(data), {"model_name_or_path": str(model)}, is_stand_in=True)
    check_needs(sweep.pending(runs), place)
    sweep.work(runs, lambda run, scratch: execute(run, place, scratch, wanted.get(run.name, ())))
    if not is_main:
        return []
    failed = sweep.wait(runs)
    found = (Results(one, scale, sweep.records, place) for one in experiments)
    reports = [write_report(results, sweep.folder / results.name) for results in found]
    if failed:
        raise DemoTrainerError(
            f"{len(failed)} of {len(runs)} runs have no record; see {sweep.failure_log(failed[0]).parent}. "
            f"The reports in {sweep.folder} cover the others. Repeat the command to try those runs again."
        )
    return reports
