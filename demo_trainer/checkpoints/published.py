"""Saving and pushing a loaded model, whatever its task."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from huggingface_hub import CommitInfo, ModelCard

from ..demonstrations.record import find_file
from .card_files import CARD_FILE, was_edited, write_card
from .checkpoints import staged
from .onnx_files import ONNX_FILES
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

    def export(self, folder: Path, dtypes: Sequence[str] = tuple(ONNX_FILES)) -> list[Path]:
        raise NotImplementedError

    def _check_exportable(self) -> None:
        """Refuse ONNX for a model that it cannot run, before anything is written."""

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

    def save_pretrained(self, save_directory: str | os.PathLike[str], *, onnx: bool = False) -> None:
        """Write weights, tokenizer, record and card into a folder, in place of any model there.

        Args:
            save_directory: The folder.
            onnx: Whether to write the float32 and int8 exports too.
        """
        if onnx:
            self._check_exportable()
        self._save(Path(save_directory))
        if onnx:
            self.export(Path(save_directory))

    def push_to_hub(
        self,
        repo_id: str,
        *,
        commit_message: str = "Upload model",
        onnx: bool = False,
        private: bool | None = None,
        revision: str | None = None,
        token: str | bool | None = None,
    ) -> CommitInfo:
        """Publish the model in one commit. Its record holds training sentences, and any known names.

        Args:
            repo_id: Such as `user/model`.
            commit_message: The commit's title.
            onnx: Whether to publish the exports too.
            private: A new repository is private unless this is False.
            revision: The branch.
            token: One that may write; by default the one you are logged in with.
        """
        if onnx:
            self._check_exportable()
        destination = Destination(repo_id, token, private, revision)
        advice = "No local file has changed. To retry, call push_to_hub again."
        destination.create(advice)
        with TemporaryDirectory() as folder:
            self._save(Path(folder), destination.repo_id)
            if onnx:
                self.export(Path(folder))
            return destination.upload(Path(folder), commit_message, advice)
