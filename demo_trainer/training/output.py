"""The folders that a trainer writes: resuming from them, and never destroying another run's work."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol, Self

from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object

from ..checkpoints import checkpoints, ownership
from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.rules import read_rules
from ..errors import CheckpointError, DataError, setting
from .config import RunConfig

logger = logging.getLogger(__name__)


class Frozen(Protocol):
    """The record of how inputs are encoded: a tagger's `Demonstration`, or a classifier's `Prompt`."""

    @classmethod
    def from_pretrained(cls, source: Path, /) -> Self: ...


def check_same_in_all_processes(run: RunRecord, demonstration: Frozen) -> None:
    if len(set(gather_object([(run.data_sha256, demonstration)]))) > 1:
        raise DataError(
            "The processes have different support sets or demonstrations. "
            "Give all of them the same files and seeds."
        )


def check_same_run(checkpoint: Path, run: RunRecord, demonstration: Frozen) -> None:
    """Refuse a folder that was trained on other data, or with another demonstration."""
    advice = (
        f"Resume with the original data and settings, or start a new run in another {setting('output_dir')}."
    )
    if RunRecord.load(checkpoint / RUN_FILE).data_sha256 != run.data_sha256:
        raise CheckpointError(f"Cannot resume: {checkpoint} was trained on other data. {advice}")
    stored = vars(type(demonstration).from_pretrained(checkpoint))
    stored["decoding"] = getattr(demonstration, "decoding", None)  # Training does not depend on it.
    if stored.get("rules"):  # A checkpoint may hold its patterns as they were typed.
        stored["rules"] = read_rules(stored["rules"].to_dict())
    given = vars(demonstration)
    if given.get("rules"):
        given = {**given, "rules": read_rules(given["rules"].to_dict())}
    if changed := [name for name, value in given.items() if stored[name] != value]:
        raise CheckpointError(
            f"Cannot resume: {checkpoint} has another demonstration "
            f"(it differs in {', '.join(changed)}). {advice}"
        )


def optimizer_settings(args: RunConfig) -> dict[str, float | None]:
    """What an optimiser takes over from its checkpoint."""
    names = ("learning_rate", "contrastive_learning_rate", "weight_decay", "adam_beta1", "adam_beta2")
    return {name: getattr(args, name) for name in names if hasattr(args, name)}


def check_same_optimizer(checkpoint: Path, args: RunConfig) -> None:
    run = RunRecord.load(checkpoint / RUN_FILE)
    stored = {"learning_rate": run.learning_rate, **run.optimizer}
    for name, value in optimizer_settings(args).items():
        if stored.get(name, value) != value:
            raise CheckpointError(
                f"Cannot resume: {checkpoint} has {name} {stored[name]}, not {value}, and its optimiser "
                "would keep that. Resume with it, or pass that folder as the model of a new run."
            )


@contextmanager
def exclusive(args: RunConfig) -> Iterator[None]:
    """Lock `output_dir` for all processes of this training."""
    with ExitStack() as stack:
        refusal = None
        try:
            if args.process_index == 0:
                stack.enter_context(ownership.locked(Path(args.output_dir)))
        except CheckpointError as error:
            refusal = str(error)
        if refusal := broadcast_object_list([refusal])[0]:
            raise CheckpointError(refusal)
        yield


class OwnFolders:
    """The folders that one trainer may write into again, unless another has saved a model there since."""

    def __init__(self) -> None:
        self._folders: dict[Path, object] = {}

    def note(self, folder: Path) -> None:
        self._folders[folder.resolve()] = _saved_run(folder)

    def _has(self, folder: Path) -> bool:
        return folder.resolve() in self._folders and _saved_run(folder) in (
            None,
            self._folders[folder.resolve()],
        )

    def claim_for_saving(self, folder: Path, may_replace: bool) -> None:
        if not (may_replace or self._has(folder)):
            if checkpoints.holds_model(folder):
                raise checkpoints.refuse_to_overwrite(folder, "a finished model")
            ownership.check_no_foreign_files(folder)
        self.note(folder)
        PartialState().wait_for_everyone()

    def claim_for_training(self, args: RunConfig, resumed: Path | None) -> None:
        folder = Path(args.output_dir)
        continues = resumed is not None and resumed.resolve().parent == folder.resolve()
        may_replace = continues or args.overwrite_output_dir or self._has(folder)
        earlier = checkpoints.checkpoints_in(folder)
        is_unfinished = any((one / checkpoints.STATE_FILE).exists() for one in earlier)
        if is_unfinished and not may_replace and not checkpoints.holds_model(folder):
            raise checkpoints.refuse_to_overwrite(folder, "the checkpoints of another run")
        self.claim_for_saving(folder, may_replace)
        for one in earlier if not continues or args.save_total_limit else ():
            ownership.check_removable(one, may_replace)
        PartialState().wait_for_everyone()
        for one in earlier if args.should_save and not continues else ():
            if resumed is None or one.resolve() != resumed.resolve():
                logger.warning("Removing %s, so that it is not taken for part of this run.", one)
                shutil.rmtree(one)
        PartialState().wait_for_everyone()


def _saved_run(folder: Path) -> object:
    """What tells one saved model from another."""
    weights = checkpoints.files_in(folder, checkpoints.WEIGHT_FILES)
    return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in weights] or None
