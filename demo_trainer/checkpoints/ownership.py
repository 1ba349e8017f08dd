"""Whose an output folder is: a user's files stay, and one training at a time writes there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..demonstrations.tokenization import FILE_NAME
from ..errors import CheckpointError, setting
from . import checkpoints
from .card_files import CARD_FILE, SPARE_CARD_FILE
from .run_record import RUN_FILE

LOCK_FILE = ".training.lock"
RESULT_FILES = ("test_results.json", "cv_results.json")

_IN_CHECKPOINTS = (
    *checkpoints.MODEL_FILES,
    *checkpoints.RESUME_FILES,
    *(CARD_FILE, SPARE_CARD_FILE, "training_args.bin", "generation_config.json", "chat_template.jinja"),
    *(".*", "*/.*", "global_step*", "pytorch_model_fsdp*", "optimizer*", "latest", "zero_to_fp32.py"),
)


def is_ours(folder: Path) -> bool:
    return (folder / RUN_FILE).is_file() or (folder / FILE_NAME).is_file()


def check_no_foreign_files(folder: Path) -> None:
    """Refuse files that saving a model would replace or remove, unless this package wrote them."""
    found = checkpoints.files_in(folder, (*checkpoints.MODEL_FILES, *RESULT_FILES))
    if foreign := [path for path in found if not (is_ours(folder) or is_ours(path.parent))]:
        raise CheckpointError(
            f"{foreign[0]} was not written by demo-trainer, and saving would replace it. "
            f"Choose another {setting('output_dir')}, or allow that with {setting('overwrite_output_dir')}."
        )


def check_removable(checkpoint: Path, may_replace: bool) -> None:
    """No flag allows removing a file that no training writes."""
    names = [path.relative_to(checkpoint).as_posix() for path in checkpoints.files_in(checkpoint, ("**/*",))]
    if unknown := [name for name in names if not checkpoints.matches(name, _IN_CHECKPOINTS)]:
        raise CheckpointError(
            f"{checkpoint / unknown[0]} was not written by demo-trainer, and training would remove its "
            f"folder. Move it, or choose another {setting('output_dir')}."
        )
    if not (may_replace or is_ours(checkpoint) or all(name.startswith(".") for name in names)):
        raise checkpoints.refuse_to_overwrite(checkpoint.parent, "the checkpoints of another run")


def check_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise CheckpointError(
            f"The model takes {size / 1e6:,.0f} MB, and the disk of {folder} has {free / 1e6:,.0f} MB free. "
            f"Make room, or choose another {setting('output_dir')}."
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other trainings out. A thread may take its own lock again, and a killed process's is free."""
    path = folder.resolve() / LOCK_FILE
    lock = FileLock(path, blocking=False, is_singleton=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        advice = f"Wait for its end, or choose another {setting('output_dir')}."
        raise CheckpointError(f"Another training is writing into {folder}. {advice}") from error
    except OSError as error:
        advice = f"Choose another {setting('output_dir')}."
        raise CheckpointError(f"{folder} cannot be written ({error.strerror}). {advice}") from error
    try:
        yield
    finally:
        lock.release()
        if not lock.is_locked:
            with suppress(OSError):
                path.unlink()
