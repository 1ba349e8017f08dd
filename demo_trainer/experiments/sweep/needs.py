"""What a sweep needs besides its models, checked before its first run."""

import difflib
import logging
from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...errors import DemoTrainerError
from ...prompting.augmentation import AUGMENTATIONS, Augmenter
from . import corpora
from .execution import Workplace, setting_names
from .records import Run

logger = logging.getLogger(__name__)


def check_needs(runs: Sequence[Run], place: Workplace) -> None:
    """A missing package or a misspelt setting stops the sweep.

    A missing corpus, which may need a licence, fails only its runs.
    """
    for run in runs:
        _check_names(run)
        if (view := run.settings.get("second_view")) in AUGMENTATIONS:
            Augmenter(view, rate=0)
        if run.kind == "setfit" and find_spec("setfit") is None:
            raise DemoTrainerError("This comparison needs SetFit: pip install 'demo-trainer[setfit]'.")
    problems: Counter[str] = Counter()
    for run in runs:
        try:
            _check_data(run, place)
        except DemoTrainerError as error:
            problems[str(error)] += 1
    for problem, count in problems.items():
        logger.warning("%d runs will fail: %s", count, problem)


def _check_names(run: Run) -> None:
    known = setting_names(run.kind)
    for name in sorted(run.settings.keys() - known):
        close = difflib.get_close_matches(name, known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "docs/reference/settings.md lists them."
        raise DemoTrainerError(f"{name!r} is not a setting of a {run.kind} run. {advice}")


def _check_data(run: Run, place: Workplace) -> None:
    files = [Path(value) for name, value in place.settings(run).items() if name.endswith("_file") and value]
    if "name_bias" in run.outputs:
        files += [corpora.bias_file(name, place.data_dir) for name in corpora.BIAS_SETS]
    if missing := [path for path in files if not path.exists()]:
        raise DemoTrainerError(f"{missing[0]} does not exist. Build it with `demo-trainer prepare-data`.")
