"""Checkpoint folders: which files make a model, whether they are whole, and replacing them safely."""

import json
import logging
import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ..demonstrations.tokenization import FILE_NAME
from ..errors import CheckpointError, setting
from .onnx_files import ONNX_FILES
from .run_record import RUN_FILE

logger = logging.getLogger(__name__)

WEIGHT_FILES = ("model.safetensors", "model-?????-of-?????.safetensors", "adapter_model.safetensors")
CONFIG_FILES = ("config.json", "adapter_config.json")
MEMBER_FOLDER = "member-{:02d}"  # Of an ensemble.
_OWN_FILES = (
    *WEIGHT_FILES,
    *CONFIG_FILES,
    *(name + suffix for name in ONNX_FILES.values() for suffix in ("", ".data")),
    "model.safetensors.index.json",
    "tokenizer.json",
    "tokenizer_config.json",
    FILE_NAME,
    RUN_FILE,
)
# The only files that are ever published, apart from the card and the state for resuming.
MODEL_FILES = (*_OWN_FILES, *(f"member-??/{name}" for name in _OWN_FILES))
# Other libraries save a tokenizer as these too. Beside ours, they would change its vocabulary.
OTHER_TOKENIZER_FILES = (
    "added_tokens.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "sentencepiece.bpe.model",
    "spiece.model",
    "spm.model",
    "tokenizer.model",
)
CONTRASTIVE_FILE = "contrastive.pt"
STATE_FILE = "trainer_state.json"
RESUME_FILES = (STATE_FILE, "optimizer.pt", "scheduler.pt", "scaler.pt", "rng_state*.pth", CONTRASTIVE_FILE)

_CHECKPOINT = re.compile(r"checkpoint-(\d+)")
_STAGING = ".saving"


def matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def files_in(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def holds_model(folder: Path) -> bool:
    return bool(files_in(folder, (*WEIGHT_FILES, "member-??/model*.safetensors", "pytorch_model*.bin")))


def checkpoints_in(folder: Path) -> list[Path]:
    """The `checkpoint-N` folders, oldest first."""
    named = (path for path in folder.glob("checkpoint-*") if _CHECKPOINT.fullmatch(path.name))
    return sorted(filter(Path.is_dir, named), key=lambda path: int(path.name.rpartition("-")[2]))


def why_not_resumable(checkpoint: Path) -> str | None:
    """What keeps training from going on exactly from this folder, or None."""
    try:
        # The Trainer writes this file last, and only then deletes older checkpoints.
        json.loads((checkpoint / STATE_FILE).read_text(encoding="utf-8"))
        processes = json.loads((checkpoint / RUN_FILE).read_text(encoding="utf-8"))["processes"]
    except (OSError, ValueError, KeyError):
        return f"{STATE_FILE} or {RUN_FILE} is missing or cut short"
    if not (files_in(checkpoint, WEIGHT_FILES) and files_in(checkpoint, CONFIG_FILES)):
        return "its weights are missing"
    for path in files_in(checkpoint, (*WEIGHT_FILES, *CONFIG_FILES, FILE_NAME)):
        try:
            json.loads(path.read_bytes()) if path.suffix == ".json" else safe_open(path, "numpy")
        except (OSError, ValueError, SafetensorError):
            return f"{path.name} is damaged or cut short"
    ranks = [f"_{rank}" for rank in range(processes)] if processes > 1 else [""]
    for name in ("optimizer.pt", "scheduler.pt", *(f"rng_state{rank}.pth" for rank in ranks)):
        if not zipfile.is_zipfile(checkpoint / name):  # A zip file's index comes last.
            return f"{name} is missing or cut short"
    return None


def last_whole_checkpoint(folder: Path) -> Path | None:
    for checkpoint in reversed(checkpoints_in(folder)):
        reason = why_not_resumable(checkpoint)
        if reason is None:
            return checkpoint
        logger.warning("Skipping %s: %s.", checkpoint, reason)
    return None


def is_resuming(request: str | Path | bool | None) -> bool:
    return str(request).lower() not in ("none", "false")


def resolve_checkpoint(request: str | Path | bool | None, output_dir: Path) -> Path | None:
    """The checkpoint that `resume_from_checkpoint` means. `auto` starts afresh if there is none."""
    word = str(request).lower()
    if not is_resuming(request):
        return None
    folder = output_dir if word in ("true", "last", "auto") else Path(str(request))
    if _CHECKPOINT.fullmatch(folder.name) or (folder != output_dir and not checkpoints_in(folder)):
        if reason := why_not_resumable(folder):
            raise CheckpointError(
                f"Cannot resume from {folder}: {reason}. "
                f"Pass {setting('resume_from_checkpoint', True)} to find the last "
                "whole checkpoint, or pass this folder as the model to start a new run from its weights."
            )
        return folder
    checkpoint = last_whole_checkpoint(folder)
    if checkpoint is None and word != "auto":
        advice = "Start the run without resuming."
        if holds_model(folder):
            advice = "Its model is finished. To train it further, pass the folder as the model of a new run."
        raise CheckpointError(f"{folder} holds no whole checkpoint to resume from. {advice}")
    return checkpoint


def refuse_to_overwrite(folder: Path, what: str) -> CheckpointError:
    resume = f"continue that run with {setting('resume_from_checkpoint')}, " if checkpoints_in(folder) else ""
    return CheckpointError(
        f"{folder} already holds {what}. Choose another {setting('output_dir')}, {resume}"
        f"or replace it with {setting('overwrite_output_dir')}."
    )


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Give a scratch folder, and move its files into `folder` once all are written.

    The config leaves first and arrives last, so a killed process never leaves a mix of two models
    that would load. Model files that the new model lacks, such as an export of the old one, are removed.
    If a file cannot be replaced, the old model is put back.
    """
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        _move_in(staging, folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_in(staging: Path, folder: Path) -> None:
    written = sorted(files_in(staging, ("**/*",)), key=lambda path: path.name in CONFIG_FILES)
    steps: list[tuple[Path, Path | None]] = [
        (path, None) for path in files_in(folder, (*CONFIG_FILES, "member-??/config.json"))
    ]
    # Unless another library's tokenizer is being replaced, a file such as vocab.txt is the user's own.
    has_other_tokenizer = (folder / "tokenizer_config.json").is_file() and not (folder / FILE_NAME).is_file()
    replaced = MODEL_FILES + OTHER_TOKENIZER_FILES if has_other_tokenizer else MODEL_FILES
    for path in files_in(folder, replaced):
        if not (staging / path.relative_to(folder)).exists() and path.name not in CONFIG_FILES:
            logger.warning("Removing %s, which belongs to the model that is being replaced.", path)
            steps.append((path, None))
    steps += [(folder / path.relative_to(staging), path) for path in written]
    done: list[tuple[Path, Path]] = []
    try:
        for number, (target, source) in enumerate(steps):
            target.parent.mkdir(exist_ok=True)
            _keep(target, old := staging / f"old-{number}")
            source.replace(target) if source else target.unlink()
            done.append((target, old))
    except BaseException:
        for target, old in reversed(done):
            old.replace(target) if old.exists() else target.unlink()
        raise


def _keep(path: Path, copy: Path) -> None:
    if path.exists():
        try:
            os.link(path, copy)
        except OSError:  # Not every file system has links.
            shutil.copy2(path, copy)
