"""Runs, and the JSON records that they leave. docs/reference/experiments.md describes the format."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...data.writing import write_fields
from ...errors import DataError

FORMAT_VERSION = 1

# Both come from YAML or JSON files, and each name has a type of its own.
Settings = dict[str, Any]
Record = dict[str, Any]

_NAMED = ("dataset_name", "task", "method", "demo_mode", "split_seed")
_REQUIRED = {"kind": str, "settings": dict, "scores": dict, "outputs": dict}


@dataclass(frozen=True)
class Run:
    """Equal settings mean the same run, whichever experiment asks for it.

    `outputs` names what is to be measured besides the scores, while the weights are at hand.
    `folder` is where the model is kept, beside the records; without one, it is deleted.
    `asked` is the settings as the experiment spells them, with those that `settings` leaves out.
    """

    kind: str
    settings: Settings
    outputs: tuple[str, ...] = ()
    variant: str = ""
    folder: str | None = None
    asked: Settings = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        digest = hashlib.sha256(json.dumps([self.kind, self.settings], sort_keys=True).encode()).hexdigest()
        words = [self.kind, *(str(self.settings[key]) for key in _NAMED if key in self.settings), digest[:10]]
        return re.sub(r"[^\w-]", "_", "-".join(words))


class Records:
    """A folder of records, one file per run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, run: Run) -> Record | None:
        """The run's record, if it has one with all of its outputs."""
        path = self.folder / f"{run.name}.json"
        if not path.is_file():
            return _read_summary(self.folder.parent / f"{run.folder}.json", run) if run.folder else None
        record = _read(path)
        return record if set(run.outputs) <= set(record["outputs"]) else None

    def put(self, run: Run, measured: Record) -> None:
        """Write it in one step, so that a killed process leaves all of a record or nothing."""
        record = {"format_version": FORMAT_VERSION, "kind": run.kind, "settings": run.settings, "outputs": {}}
        write_fields(self.folder / f"{run.name}.json", {**record, **measured})


def to_record(results: dict[str, Any], **training: object) -> Record:
    """Sort what a job writes to `test_results.json`, and more facts of the training, into a record."""
    measured = {key: value for key, value in results.items() if not key.endswith(("_runtime", "_per_second"))}
    times = (key for key in results if key.endswith("_runtime"))
    return {
        "hardware": measured.pop("hardware"),
        "papers_split": measured.pop("papers_split", False),
        "seconds": {key.removesuffix("_runtime"): round(results[key], 1) for key in times},
        "training": {key: value for key, value in measured.items() if not key.startswith("test_")} | training,
        "scores": {key[5:]: round(value, 5) for key, value in measured.items() if key.startswith("test_")},
    }


def _read_summary(path: Path, run: Run) -> Record | None:
    """What compare_attention.py wrote for a run before it kept records."""
    if not path.is_file():
        return None
    try:
        summary = json.loads(path.read_bytes())
        record = to_record(summary["test_results"], precision=summary["training_run"]["precision"])
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"{path} is not a whole record ({error!r}). Delete it to repeat its run.") from error
    return {**record, "settings": run.settings, "scores": record["scores"] | summary.get("pipeline", {})}


def _read(path: Path) -> Record:
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise DataError(f"{path} has a newer format than this demo-trainer reads. Upgrade demo-trainer.")
        if wrong := [name for name, kind in _REQUIRED.items() if not isinstance(record.get(name), kind)]:
            raise KeyError(wrong[0])
    except DataError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DataError(f"{path} is not a whole record ({error!r}). Delete it to repeat its run.") from error
    return record
