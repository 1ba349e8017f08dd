"""Saving and pushing a loaded model, whatever its task."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from huggingface_hub import CommitInfo, ModelCard

from ..demonstrations.record import find_file
from .card_files import CARD_FILE, was_edited, write_card
from .checkpoints import staged
from .push import Destination
from .run_record import RUN_FILE, RunRecord

if TYPE_CHECKING:
    import torch


def default_device() -> torch.device:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class PublishedModel:
    """Keeps the run's record and an edited card through loading, saving and pushing."""

    run: RunRecord | None = None
    _edited_card: bytes | None = None

    def _write_model(self, folder: Path) -> None:
        raise NotImplementedError

    def _card(self, model_id: str | None) -> ModelCard:
        raise NotImplementedError

    def _load_history(self, source: str | os.PathLike[str], **hub_kwargs: Any) -> None:
        run, card = (find_file(source, name, **hub_kwargs) for name in (RUN_FILE, CARD_FILE))
        self.run = RunRecord.load(run) if run else None
        self._edited_card = card.read_bytes() if card and was_edited(card) else None

    def _save(self, folder: Path, model_id: str | None = None) -> None:
        with staged(folder) as staging:
            self._write_model(staging)
            if self.run:
                self.run.save(staging)
        if self._edited_card and not was_edited(folder / CARD_FILE):
            (folder / CARD_FILE).write_bytes(self._edited_card)
        write_card(folder, str(self._card(model_id)))

    def _publish(
        self, destination: Destination, message: str, add_files: Callable[[Path], object] | None = None
    ) -> CommitInfo:
        advice = "No local file has changed. To retry, call push_to_hub again."
        destination.create(advice)
        with TemporaryDirectory() as folder:
            self._save(Path(folder), destination.repo_id)
            if add_files:
                add_files(Path(folder))
            return destination.upload(Path(folder), message, advice)
