"""Pushing a saved model, at the end of a training or during it."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from accelerate import PartialState
from huggingface_hub import CommitInfo
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.trainer_utils import HubStrategy

from ..checkpoints.card_files import CARD_FILE, was_edited
from ..errors import PushError

logger = logging.getLogger(__name__)


class PushCheckpoints(TrainerCallback):
    """Follows `hub_strategy`. `push` takes a folder, a commit message, and a folder to resume from."""

    def __init__(
        self, push: Callable[[Path, str, str | None], CommitInfo | None], strategy: HubStrategy
    ) -> None:
        self._push, self._strategy = push, strategy

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if state.is_hyper_param_search:
            return
        card = Path(args.output_dir, CARD_FILE)
        checkpoint = Path(args.output_dir, f"checkpoint-{state.global_step}")
        PartialState().wait_for_everyone()  # Each process writes its own random state.
        if state.is_world_process_zero and was_edited(card):
            shutil.copy(card, checkpoint / CARD_FILE)
        copies = {HubStrategy.CHECKPOINT: "last-checkpoint", HubStrategy.ALL_CHECKPOINTS: checkpoint.name}
        message = f"Training in progress, step {state.global_step}"
        try:
            self._push(checkpoint, message, copies.get(self._strategy))
        except PushError as error:
            logger.warning("%s\nTraining goes on, and the next save pushes again.", error)
