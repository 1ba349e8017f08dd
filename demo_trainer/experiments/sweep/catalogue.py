"""The experiments under recipes/experiments, and the runs that each needs at a scale."""

import itertools
import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ...data.files import read_text
from ...data.settings import read_yaml
from ...errors import DemoTrainerError, check_choice
from .records import Run

SCALES = ("paper", "cpu", "smoke")

# What a run that names neither gets, whatever today's defaults are: its record must keep its meaning.
PLAIN_TAGGER = {"warm_start": "none", "decoder": "argmax"}
# A setting with this value is left out, so that experiments which spell a run differently still share it.
NEUTRAL = {
    "demo_length_ratio": 1,
    "second_view": "both",
    "ensemble_size": 1,
    "k_shot": None,
    "score_in_training_precision": False,
    **PLAIN_TAGGER,
}

_PACKAGE = Path(__file__).parents[2]
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent / "recipes"


class _Loader(yaml.SafeLoader):
    """Reads 2e-5 as a number, as YAML 1.2 does."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\d+e-?\d+$"), list("0123456789"))


@cache
def _read(path: Path) -> dict[str, Any]:
    read_yaml(path)  # It explains what is wrong with a user's file, but leaves every value text.
    return yaml.load(read_text(path, None), _Loader) or {}


def experiment_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("experiments/*.yaml"))


@dataclass(frozen=True)
class Experiment:
    """A file of recipes/experiments. The README there explains its fields."""

    name: str
    title: str
    kind: str
    report: str
    runs: dict[str, Any]
    order: int = 100
    show: dict[str, Any] = field(default_factory=dict)
    claims: list[dict[str, Any]] = field(default_factory=list)
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)
    paper: list[dict[str, Any]] | None = None
    cpu: list[dict[str, Any]] | None = None
    smoke: list[dict[str, Any]] | None = None

    @classmethod
    def named(cls, name: str) -> "Experiment":
        check_choice("The experiment", name, experiment_names())
        return cls(name, **_read(RECIPES / "experiments" / f"{name}.yaml"))

    @property
    def is_papers(self) -> bool:
        return not self.variants

    def _parts(self, scale: str) -> list[list[dict[str, Any]]]:
        """The settings of every run, for each of the scale's grids."""
        check_choice("The scale", scale, SCALES)
        if self.is_papers:
            common = _read(RECIPES / "configs/scales.yaml")[self.kind][scale]
        elif scale == "paper":
            raise DemoTrainerError(f"{self.name} is from no paper. Run it with --scale cpu or smoke.")
        else:
            common = {"variant": list(self.variants)}
        return [_expand({**common, **self.runs, **part}) for part in getattr(self, scale) or [{}]]

    def every_run(self, scale: str) -> list[Run]:
        """Within a grid the seeds change slowest, so a sweep that is stopped early has whole comparisons."""
        return [self._run(**one) for part in self._parts(scale) for one in part]

    def plan(self, scale: str) -> list[Run]:
        """Each run once, though several variants or grids may ask for it."""
        return list({run.name: run for run in self.every_run(scale)}.values())

    def _run(self, variant: str = "", **settings: Any) -> Run:
        if self.variants:
            check_choice("The variant", variant, list(self.variants))
            settings |= self.variants[variant]
        kind, output, folder, _ = (settings.pop(key, None) for key in ("kind", "output", "folder", "title"))
        for name in ("label_words", "rules"):
            if settings.get(name) is True:
                settings[name] = json.dumps(read_yaml(RECIPES / name / f"{settings['dataset_name']}.yaml"))
        folder = folder and folder.format(variant=variant, **settings)
        outputs = (output,) if output else ()
        return Run(kind or self.kind, _canonical(settings), outputs, variant, folder, settings)

    def cuts(self, scale: str) -> list[str]:
        """How the scale differs from the paper's protocol: in all of its grids, and then in each."""
        if scale == "paper" or not self.is_papers:
            return []
        paper = [one for part in self._parts("paper") for one in part]
        grids = [_changes(part, paper) for part in self._parts(scale)]
        shared = [one for one in grids[0] if all(one in changes for changes in grids)]
        parts = [("Cuts", shared)]
        parts += [("Some runs", [one for one in changes if one not in shared]) for changes in grids]
        return [f"{title}: {'; '.join(changes)}" for title, changes in parts if changes]


# The paper's other settings are this package's defaults too.
_CUT_BY_DEFAULT = ("max_steps", "checkpoint_selection", "precision", "contrastive_learning_rate")


def _changes(part: list[dict[str, Any]], paper: list[dict[str, Any]]) -> list[str]:
    """The settings in which one grid's runs differ from the paper's runs on the same data."""
    subjects = {name: {one.get(name) for one in part} for name in ("task", "dataset_name")}
    alike = [one for one in paper if all(one.get(name) in own for name, own in subjects.items())]
    alike, changes = alike or paper, []  # The paper may not have this task.
    for name in dict.fromkeys(name for one in (*part, *paper) for name in one):
        ours, theirs = _values(part, name), _values(paper if name in subjects else alike, name)
        if sorted(ours) != sorted(theirs) and (ours != ["default"] or name in _CUT_BY_DEFAULT):
            was = "" if theirs == ["default"] else f" (paper: {', '.join(theirs)})"
            changes.append(f"{name} {', '.join(ours)}{was}")
    return changes


def _values(runs: list[dict[str, Any]], name: str) -> list[str]:
    values = (one.get(name, "default") for one in runs)
    return list(dict.fromkeys("all" if value is None else str(value) for value in values))


def _expand(grid: dict[str, Any]) -> list[dict[str, Any]]:
    config = grid.pop("config", None)
    base = (
        dict(_read(config if isinstance(config, Path) else RECIPES / f"configs/{config}.yaml"))
        if config
        else {}
    )
    per_task = base.pop("per_task", {})
    axes = {name: value if isinstance(value, list) else [value] for name, value in grid.items()}
    names = sorted(axes, key=lambda name: (name != "seed", name != "split_seed"))
    every = itertools.product(*(axes[name] for name in names))
    points = (dict(zip(names, values, strict=True)) for values in every)
    return [{**base, **per_task.get(point.get("task"), {}), **point} for point in points]


def _canonical(settings: dict[str, Any]) -> dict[str, Any]:
    unused = [name for name, value in NEUTRAL.items() if settings.get(name) == value]
    if settings.get("demo_length_ratio") == 0:
        settings = settings | {"demo_mode": "none"}
    if settings.get("demo_mode") == "none":
        unused += ["demo_attention", "demo_length_ratio"]
    if "method" in settings:
        unused += [] if settings["method"].endswith("_supcon") else ["second_view"]
        unused += ["demo_mode"] if settings.get("demo_mode") == "standard" else []
    if settings.get("k_shot", 1) in (None, 0):
        unused.append("split_seed")
    if "unlabeled_file" not in settings:
        unused.append("max_unlabeled_samples")
    return {name: value for name, value in settings.items() if name not in unused}


@cache
def wanted_outputs(scale: str) -> dict[str, tuple[str, ...]]:
    """For each run's name, what any experiment will want measured while its weights are at hand."""
    wanted: dict[str, tuple[str, ...]] = {}
    for experiment in map(Experiment.named, experiment_names()):
        for run in experiment.plan(scale) if "output" in experiment.runs else ():
            wanted[run.name] = tuple(sorted({*wanted.get(run.name, ()), *run.outputs}))
    return wanted
