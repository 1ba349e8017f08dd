"""The folders that a trainer writes: resuming from them, and never destroying another run's work."""

import logging
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object

from ..errors import CheckpointError, DataError
from ..hub import checkpoints
from ..hub.run_record import RUN_FILE, RunRecord
from .config import RunConfig

logger = logging.getLogger(__name__)


def check_same_in_all_processes(run: RunRecord, demonstration: Any) -> None:
    if len(set(gather_object([(run.data_sha256, demonstration)]))) > 1:
        raise DataError(
            "The processes have different support sets or demonstrations. "
            "Give all of them the same files and seeds."
        )


def check_same_run(checkpoint: Path, run: RunRecord, demonstration: Any) -> None:
    """Refuse a folder that was trained on other data, or with another demonstration."""
    advice = "Resume with the original data and settings, or start a new run in another output_dir."
    if RunRecord.load(checkpoint / RUN_FILE).data_sha256 != run.data_sha256:
        raise CheckpointError(f"Cannot resume: {checkpoint} was trained on other data. {advice}")
    stored = vars(type(demonstration).from_pretrained(checkpoint))
    stored["decoding"] = getattr(demonstration, "decoding", None)  # Training does not depend on it.
    if changed := [name for name, value in vars(demonstration).items() if stored[name] != value]:
        raise CheckpointError(
            f"Cannot resume: {checkpoint} has another demonstration "
            f"(it differs in {', '.join(changed)}). {advice}"
        )


class OwnFolders:
    """The folders that one trainer may write into again."""

    def __init__(self) -> None:
        self._folders: set[Path] = set()

    def claim_for_saving(self, folder: Path, may_replace: bool) -> None:
        if not (may_replace or folder.resolve() in self._folders) and checkpoints.holds_model(folder):
            raise checkpoints.refuse_to_overwrite(folder, "a finished model")
        self._folders.add(folder.resolve())
        PartialState().wait_for_everyone()

    def claim_for_training(self, args: RunConfig, resumed: Path | None) -> None:
        folder = Path(args.output_dir)
        continues = resumed is not None and resumed.resolve().parent == folder.resolve()
        may_replace = continues or args.overwrite_output_dir or folder.resolve() in self._folders
        earlier = checkpoints.checkpoints_in(folder)
        is_unfinished = any((one / checkpoints.STATE_FILE).exists() for one in earlier)
        if is_unfinished and not may_replace and not checkpoints.holds_model(folder):
            raise checkpoints.refuse_to_overwrite(folder, "the checkpoints of another run")
        self.claim_for_saving(folder, may_replace)
        for one in earlier if args.should_save and not continues else ():
            if resumed is None or one.resolve() != resumed.resolve():
                logger.warning("Removing %s, so that it is not taken for part of this run.", one)
                shutil.rmtree(one)
        PartialState().wait_for_everyone()
