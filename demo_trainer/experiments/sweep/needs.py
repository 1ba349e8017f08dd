"""What a sweep needs besides its models, checked before its first run."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...errors import DemoTrainerError
from ...prompting.augmentation import AUGMENTATIONS, Augmenter
from . import corpora
from .execution import Workplace
from .records import Run


def check_needs(runs: Sequence[Run], place: Workplace) -> None:
    problems: dict[str, None] = {}
    for run in runs:
        try:
            _check(run, place)
        except DemoTrainerError as error:
            problems[str(error)] = None
    if problems:
        raise DemoTrainerError("\n".join([*problems, "No run was started. --only can leave runs out."]))


def _check(run: Run, place: Workplace) -> None:
    if (view := run.settings.get("second_view")) in AUGMENTATIONS:
        Augmenter(view, rate=0)
    if run.kind == "setfit" and find_spec("setfit") is None:
        raise DemoTrainerError("This comparison needs SetFit: pip install 'demo-trainer[setfit]'.")
    files = [Path(value) for name, value in place.settings(run).items() if name.endswith("_file") and value]
    if "name_bias" in run.outputs:
        files += [corpora.bias_file(name, place.data_dir) for name in corpora.BIAS_SETS]
    if missing := [path for path in files if not path.exists()]:
        raise DemoTrainerError(f"{missing[0]} does not exist. Build it with `demo-trainer prepare-data`.")
