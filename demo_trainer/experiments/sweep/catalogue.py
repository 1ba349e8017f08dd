"""The experiments under recipes/experiments, and the runs that each needs at a scale."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ...data.files import read_text
from ...data.settings import read_yaml
from ...errors import DemoTrainerError, check_choice
from .records import Run, Settings

SCALES = ("paper", "cpu", "smoke")

# What a run that names neither gets, whatever today's defaults are: its record must keep its meaning.
PLAIN_TAGGER = {"warm_start": "none", "decoder": "argmax", "tokenization": "words", "demo_share": 0.75}
# A setting with this value is left out, so that experiments which spell a run differently still share it.
NEUTRAL = {
    "dataset_name": None,
    "demo_length_ratio": 1,
    "second_view": "both",
    "ensemble_size": 1,
    "k_shot": None,
    "score_in_training_precision": False,
    **PLAIN_TAGGER,
}

# The settings that name a row of a report, and for which a file may have grids of their own.
_SUBJECTS = ("dataset_name", "task", "variant")
# A paper's report has titles and published scores only for the paper's values of these.
_FIXED_BY_PAPER = ("dataset_name", "method", "demo_mode")

_PACKAGE = Path(__file__).parents[2]
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent / "recipes"


class _Loader(yaml.SafeLoader):
    """Reads 2e-5 as a number, as YAML 1.2 does."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\d+e-?\d+$"), list("0123456789"))


@cache
def _read(path: Path) -> Settings:
    read_yaml(path)  # It explains what is wrong with a user's file, but leaves every value text.
    return yaml.load(read_text(path, None), _Loader) or {}


def parse_values(text: str) -> list[object]:
    """An axis of a grid, written as in an experiment's file. Its brackets may be left out.

    Example:
        >>> parse_values("11,42"), parse_values("[2e-5, null]"), parse_values("{PER: [man, woman]}")
        ([11, 42], [2e-05, None], ['{"PER": ["man", "woman"]}'])
    """
    listed = text if text.startswith("[") else f"[{text}]"
    try:
        values = yaml.load(listed, _Loader)
    except yaml.YAMLError as error:
        raise DemoTrainerError(f"{text!r} cannot be read as YAML. Put text in quotes.") from error
    if not values:
        raise DemoTrainerError("A setting has no value. Write null for none.")
    # Label words and rules are given as JSON.
    return [json.dumps(value) if isinstance(value, dict) else value for value in values]


def experiment_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("experiments/*.yaml"))


@dataclass(frozen=True)
class Experiment:
    """A file of recipes/experiments. The README there explains its fields."""

    name: str
    title: str
    kind: str
    report: str
    runs: Settings
    order: int = 100
    show: Settings = field(default_factory=dict)
    claims: list[Settings] = field(default_factory=list)
    variants: dict[str, Settings] = field(default_factory=dict)
    paper: list[Settings] | None = None
    cpu: list[Settings] | None = None
    smoke: list[Settings] | None = None
    changes: dict[str, list[object]] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> "Experiment":
        check_choice("The experiment", name, experiment_names())
        return cls(name, **_read(RECIPES / "experiments" / f"{name}.yaml"))

    @property
    def is_papers(self) -> bool:
        return not self.variants

    def changed(self, scale: str, changes: Mapping[str, list[object]]) -> "Experiment":
        """The experiment with other values for some settings, in all of the scale's grids and variants.

        A corpus, task or variant keeps the grids that have it. One that no grid has starts from `runs`.
        """
        if not changes:
            return self
        self._check_changes(changes)
        subjects = {name: changes[name] for name in _SUBJECTS if name in changes}
        grids = []
        for subject in _points(subjects):
            own = [grid for grid in self._grids(scale) if _has(grid, subject)]
            grids += [{**grid, **changes, **subject} for grid in own or [{}]]
        variants = {
            variant: {name: value for name, value in settings.items() if name not in changes}
            for variant, settings in self.variants.items()
        }
        by_scale: Settings = {scale: grids}
        return replace(self, variants=variants, changes=dict(changes), **by_scale)

    def split_seeds(self, count: int) -> list[int]:
        """The first `count` of the paper's split seeds and then of 1, 2, 3 and so on."""
        scales = _read(RECIPES / "configs/scales.yaml").get(self.kind, {})
        papers = scales.get("paper", {}).get("split_seed")
        if not papers:
            raise DemoTrainerError(f"{self.name} takes no --splits. Choose them with --set split_seed=11,42.")
        if count < 1:
            raise DemoTrainerError(f"--splits is {count}. Ask for at least 1.")
        return list(dict.fromkeys([*papers, *range(1, count + 1)]))[:count]

    def _check_changes(self, changes: Mapping[str, list[object]]) -> None:
        if not self.is_papers:
            return
        if "variant" in changes:
            raise DemoTrainerError(f"{self.name} has no variants. Choose its runs with --only.")
        paper = [one for part in self._parts("paper") for one in part]
        for name in _FIXED_BY_PAPER:
            for value in changes.get(name, ()):
                check_choice(f"In {self.name}, {name}", value, _values(paper, name))

    def _grids(self, scale: str) -> list[Settings]:
        """Each grid of the scale, with the settings that it inherits."""
        check_choice("The scale", scale, SCALES)
        if self.is_papers:
            common = _read(RECIPES / "configs/scales.yaml")[self.kind][scale]
        elif scale == "paper":
            raise DemoTrainerError(f"{self.name} is from no paper. Run it with --scale cpu or smoke.")
        else:
            common = {"variant": list(self.variants)}
        return [{**common, **self.runs, **grid} for grid in getattr(self, scale) or [{}]]

    def _parts(self, scale: str) -> list[list[Settings]]:
        """The settings of every run, for each of the scale's grids."""
        return [_expand(grid) for grid in self._grids(scale)]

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
                settings[name] = _packaged(name, settings.get("dataset_name"))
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


def _packaged(name: str, corpus: str | None) -> str:
    """The corpus's label words or rules, as JSON."""
    path = RECIPES / name / f"{corpus}.yaml"
    if not path.is_file():
        raise DemoTrainerError(f"The package has no {name} for {corpus}. Add --set {name}=FILE.")
    return json.dumps(read_yaml(path))


# The paper's other settings are this package's defaults too.
_CUT_BY_DEFAULT = (
    "max_steps",
    "checkpoint_selection",
    "precision",
    "contrastive_learning_rate",
    "word_splitting",
)


def _changes(part: list[Settings], paper: list[Settings]) -> list[str]:
    """The settings in which one grid's runs differ from the paper's runs on the same data."""
    subjects = {name: {one.get(name) for one in part} for name in ("task", "dataset_name")}
    alike = [one for one in paper if all(one.get(name) in own for name, own in subjects.items())]
    alike, changes = alike or paper, []  # The paper may not have this task.
    for name in dict.fromkeys(name for one in (*part, *paper) for name in one):
        ours, theirs = _values(part, name), _values(paper if name in subjects else alike, name)
        if sorted(ours) != sorted(theirs) and (ours != ["default"] or name in _CUT_BY_DEFAULT):
            is_part = name in subjects and set(ours) < set(theirs)
            was = "" if is_part or theirs == ["default"] else f" (paper: {', '.join(theirs)})"
            changes.append(f"{name} {', '.join(ours)}{was}")
    return changes


def _values(runs: list[Settings], name: str) -> list[str]:
    values = (one.get(name, "default") for one in runs)
    return list(dict.fromkeys("all" if value is None else str(value) for value in values))


def _axis(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _has(grid: Settings, point: Settings) -> bool:
    return all(value in _axis(grid.get(name)) for name, value in point.items())


def _points(grid: Settings) -> Iterator[Settings]:
    names = sorted(grid, key=lambda name: (name != "seed", name != "split_seed"))
    for values in itertools.product(*(_axis(grid[name]) for name in names)):
        yield dict(zip(names, values, strict=True))


def _expand(grid: Settings) -> list[Settings]:
    """The grid's points, each on top of the settings of its `config` file."""
    expanded = []
    for point in _points(grid):
        base = _read_config(point.pop("config", None))
        per_task = base.pop("per_task", {}).get(point.get("task"), {})
        expanded.append({**base, **per_task, **point})
    return expanded


def _read_config(config: str | None) -> Settings:
    """`config` is the name of a file in recipes/configs, or a path with its suffix."""
    if config is None:
        return {}
    path = Path(config) if Path(config).suffix else RECIPES / "configs" / f"{config}.yaml"
    return dict(_read(path))


def _canonical(settings: Settings) -> Settings:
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
