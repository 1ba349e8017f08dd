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
TEMPORARY_FILE = ".temporary"  # Marks a checkpoint that nobody asked for.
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
    if unknown := _users_files(checkpoint):
        raise CheckpointError(
            f"{checkpoint / unknown[0]} was not written by demo-trainer, and training would remove its "
            f"folder. Move it, or choose another {setting('output_dir')}."
        )
    is_empty = all(name.startswith(".") for name in _names_in(checkpoint))
    if not (may_replace or is_ours(checkpoint) or is_empty):
        raise checkpoints.refuse_to_overwrite(checkpoint.parent, "the checkpoints of another run")


def remove_temporary_checkpoints(folder: Path) -> None:
    """Remove those that only served to resume, unless they hold a file of the user's."""
    for checkpoint in checkpoints.checkpoints_in(folder):
        is_temporary = (checkpoint / TEMPORARY_FILE).is_file() and not checkpoint.is_symlink()
        if is_temporary and not _users_files(checkpoint):
            shutil.rmtree(checkpoint)


def _names_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in checkpoints.files_in(folder, ("**/*",))]


def _users_files(checkpoint: Path) -> list[str]:
    return [name for name in _names_in(checkpoint) if not checkpoints.matches(name, _IN_CHECKPOINTS)]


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
