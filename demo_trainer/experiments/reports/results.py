"""The records of one experiment, and picking scores out of them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from ...analysis.statistics import Difference, Summary, paired_difference, summarise
from ..sweep.catalogue import NEUTRAL, Experiment
from ..sweep.execution import Workplace
from ..sweep.records import Record, Records, Settings

# The name of a score, or a function of a record that gives points.
Score = str | Callable[[Record], float]
# The task or corpus, and the split. Runs of different units are independent.
Unit = tuple[str, str]

_WHEN_ABSENT = {**NEUTRAL, "demo_mode": "standard"}


def setting(settings: Settings, name: str) -> Any:
    if name == "demo_length_ratio" and settings.get("demo_mode") == "none":
        return 0
    return settings.get(name, _WHEN_ABSENT.get(name))


def subject(settings: Settings) -> str:
    """The task or corpus; a run on a user's own files has neither."""
    return settings.get("task") or settings.get("dataset_name") or ""


def split(settings: Settings) -> str:
    """Runs on a whole training set have no split, and differ in their seed alone."""
    return f"Split {settings['split_seed']}" if "split_seed" in settings else f"Seed {settings.get('seed')}"


class Results:
    """`place` is where a report may read a corpus; without it, the report shows no corpus text."""

    def __init__(
        self, experiment: Experiment, scale: str, stored: Records, place: Workplace | None = None
    ) -> None:
        self.experiment, self.scale, self.stored, self.place = experiment, scale, stored, place
        self.name, self.planned = experiment.name, experiment.plan(scale)
        self.records = [record for run in self.planned if (record := stored.get(run))]

    def values(self, name: str, **where: object) -> list[Any]:
        """The planned values of a setting, in the plan's order."""
        matching = (run.settings for run in self.planned if _matches(run.settings, where))
        return list(dict.fromkeys(setting(one, name) for one in matching))

    def select(self, **where: object) -> list[Record]:
        return [record for record in self.records if _matches(record["settings"], where)]

    def summary(self, score: str, **where: object) -> Summary | None:
        """In points from 0 to 100."""
        return summarise(100 * record["scores"][score] for record in self.select(**where))

    def by_split(self, score: Score, **where: object) -> dict[Unit, float]:
        """The mean over training seeds for each split: runs that share a support set are not independent."""
        groups = defaultdict(list)
        for record in self.select(**where):
            points = score(record) if callable(score) else 100 * record["scores"][score]
            groups[subject(record["settings"]), split(record["settings"])].append(points)
        return {unit: fmean(values) for unit, values in groups.items()}

    def difference(
        self, score: Score, name: str, of: object, over: object, **where: object
    ) -> Difference | None:
        """The score where the setting `name` is `of`, minus the score where it is `over`."""
        return paired_difference(*(self.by_split(score, **where, **{name: value}) for value in (of, over)))


def _matches(settings: Settings, where: Mapping[str, object]) -> bool:
    return all(setting(settings, name) == value for name, value in where.items())
