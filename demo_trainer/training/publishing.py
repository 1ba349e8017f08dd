"""A trainer's card and its pushes to the Hub."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huggingface_hub import CommitInfo
from transformers import TrainerCallback
from transformers.trainer_utils import HubStrategy

from ..checkpoints.card_files import CARD_FILE, was_edited, write_card
from ..checkpoints.push import Destination
from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..errors import PushError

if TYPE_CHECKING:
    from .trainer import FewShotTrainer

logger = logging.getLogger(__name__)


class Publisher(TrainerCallback):
    """Pushes nothing but the model, and keeps the scores in its card those of the present weights."""

    def __init__(self, trainer: "FewShotTrainer", strategy: HubStrategy) -> None:
        self._trainer, self._strategy = trainer, strategy

    def write_card(self, folder: Path) -> None:
        trainer = self._trainer
        model_id = trainer.hub_model_id or trainer.args.hub_model_id
        write_card(folder, str(trainer.model_card(trainer.current_run(), model_id)))

    def destination(self, **overrides: Any) -> Destination:
        destination = self._trainer.args.destination(self._trainer.hub_model_id)
        return replace(destination, **{key: value for key, value in overrides.items() if value is not None})

    def push(
        self, folder: Path, message: str, resume_folder: str | None = None, **overrides: Any
    ) -> CommitInfo | None:
        trainer = self._trainer
        if not trainer.is_world_process_zero():
            return None
        trainer.callback_handler.on_push_begin(trainer.args, trainer.state, trainer.control)
        destination = self.destination(**overrides)
        advice = destination.retry_advice(trainer.task.loaded_by, folder)
        destination.create(advice)
        trainer.hub_model_id = destination.repo_id
        self.write_card(folder)  # Only now is the repository's full name known.
        return destination.upload(folder, message, advice, resume_folder)

    def finish(self) -> None:
        """Bring a saved model's record and card up to its scores; with `args.push_to_hub`, push it."""
        args = self._trainer.args
        if args.should_save:
            self._trainer.current_run().save(Path(args.output_dir))
            self.write_card(Path(args.output_dir))
        if args.push_to_hub:
            self.push(Path(args.output_dir), "Model save")
        self._trainer.accelerator.wait_for_everyone()

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._trainer.run.scores = {}

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if self._strategy == HubStrategy.END or state.is_hyper_param_search:
            return
        card, checkpoint = (
            Path(args.output_dir, name) for name in (CARD_FILE, f"checkpoint-{state.global_step}")
        )
        self._trainer.accelerator.wait_for_everyone()  # Each process writes its own random state.
        if state.is_world_process_zero and was_edited(card):
            shutil.copy(card, checkpoint / CARD_FILE)
        copies = {HubStrategy.CHECKPOINT: "last-checkpoint", HubStrategy.ALL_CHECKPOINTS: checkpoint.name}
        try:
            self.push(
                checkpoint, f"Training in progress, step {state.global_step}", copies.get(self._strategy)
            )
        except PushError as error:
            logger.warning("%s\nTraining goes on, and the next save pushes again.", error)

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        best = Path(state.best_model_checkpoint or "", RUN_FILE)
        if args.load_best_model_at_end and state.best_model_checkpoint and best.is_file():
            self._trainer.run.scores = RunRecord.load(best).scores
