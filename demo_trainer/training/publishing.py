"""A Trainer whose checkpoints are whole, resumable and safe to publish, whatever its task."""

import logging
import os
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from accelerate.utils import gather_object
from huggingface_hub import CommitInfo, ModelCard
from transformers import EarlyStoppingCallback, Trainer, TrainerCallback, TrainerState
from transformers.trainer_utils import HubStrategy

from .. import __version__
from ..errors import CheckpointError, DataError, PushError
from ..hub import checkpoints
from ..hub.card_files import CARD_FILE, was_edited, write_card
from ..hub.push import Destination
from ..hub.run_record import RUN_FILE, RunRecord
from .config import RunConfig

logger = logging.getLogger(__name__)


class PublishingTrainer(Trainer):
    """Saves, resumes and pushes. Subclasses add a task, and write its `model_card`."""

    loaded_by: str  # The class whose `from_pretrained` opens this trainer's checkpoints.

    def __init__(self, *, args: RunConfig, run: RunRecord, demonstration: Any, **kwargs: Any) -> None:
        self.run = run
        self.demonstration = demonstration
        self.hub_strategy = args.hub_strategy if args.push_to_hub else HubStrategy.END
        self._own_folders: set[Path] = set()
        self._resumed_from: Path | None = None
        self._resumed_after_stop = False
        if args.push_to_hub:
            # The stock pushes during training upload all of output_dir and the pickled token.
            args = args.changed(hub_strategy=HubStrategy.END)
        super().__init__(args=args, **kwargs)
        self.add_callback(_RunCallback(self))
        if args.early_stopping_patience and args.load_best_model_at_end:
            self.add_callback(EarlyStoppingCallback(args.early_stopping_patience))
        if len(set(gather_object([(run.data_sha256, demonstration)]))) > 1:
            raise DataError(
                "The processes have different support sets or demonstrations. "
                "Give all of them the same files and seeds."
            )

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        raise NotImplementedError

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        """Train, as `Trainer.train`. `resume_from_checkpoint=True` finds the last whole checkpoint."""
        output_dir = Path(self.args.output_dir)
        request = (
            self.args.resume_from_checkpoint if resume_from_checkpoint is None else resume_from_checkpoint
        )
        checkpoint = self._find_checkpoint(request)
        self._resumed_from, self._resumed_after_stop = checkpoint, False
        if checkpoint is not None:
            self.check_same_run(checkpoint)
            state = TrainerState.load_from_json(str(checkpoint / checkpoints.STATE_FILE))
            stopped = state.stateful_callbacks["TrainerControl"]["args"]["should_training_stop"]
            self._resumed_after_stop = stopped and state.global_step < state.max_steps
        self._claim(output_dir, checkpoint)
        self._before_training(resuming=str(request).lower() not in ("none", "false"))
        return super().train(checkpoint and str(checkpoint), *args, **kwargs)

    def _find_checkpoint(self, request: str | bool | None) -> Path | None:
        return checkpoints.resolve_checkpoint(request, Path(self.args.output_dir))

    def _before_training(self, resuming: bool) -> None:
        """Do whatever costly work should wait until `output_dir` is known to be free."""

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], Any]:
        # Resumed at its very end, the stock loop would take one more step before it noticed.
        if self._resumed_after_stop or self.state.global_step >= self.state.max_steps:
            self.control.should_training_stop = True
            return [], None
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def check_same_run(self, checkpoint: Path) -> None:
        """Refuse a folder that was trained on other data, or with another demonstration."""
        advice = "Resume with the original data and settings, or start a new run in another output_dir."
        if RunRecord.load(checkpoint / RUN_FILE).data_sha256 != self.run.data_sha256:
            raise CheckpointError(f"Cannot resume: {checkpoint} was trained on other data. {advice}")
        stored = vars(type(self.demonstration).from_pretrained(checkpoint))
        if changed := [name for name, value in vars(self.demonstration).items() if stored[name] != value]:
            raise CheckpointError(
                f"Cannot resume: {checkpoint} has another demonstration "
                f"(it differs in {', '.join(changed)}). {advice}"
            )

    def _claim(self, folder: Path, resumed: Path | None) -> None:
        """Make sure that training into `folder` destroys nobody's work unasked."""
        continues = resumed is not None and resumed.resolve().parent == folder.resolve()
        is_own = continues or folder.resolve() in self._own_folders
        earlier = checkpoints.checkpoints_in(folder)
        if not is_own and not self.args.overwrite_output_dir:
            if checkpoints.holds_model(folder):
                raise checkpoints.refuse_to_overwrite(folder, "a finished model")
            if any((one / checkpoints.STATE_FILE).exists() for one in earlier):
                raise checkpoints.refuse_to_overwrite(folder, "the checkpoints of another run")
        self.accelerator.wait_for_everyone()
        if self.args.should_save and not continues:
            for one in earlier:
                if resumed is None or one.resolve() != resumed.resolve():
                    logger.warning("Removing %s, so that it is not taken for part of this run.", one)
                    shutil.rmtree(one)
        self.accelerator.wait_for_everyone()
        self._own_folders.add(folder.resolve())

    def save_model(
        self, output_dir: str | os.PathLike[str] | None = None, _internal_call: bool = False
    ) -> None:
        """Save weights, tokenizer, demonstration and card. With `args.push_to_hub`, push them too."""
        folder = Path(output_dir or self.args.output_dir)
        self._save_whole(folder, is_checkpoint=_internal_call and self.is_in_train)
        if self.args.push_to_hub and not _internal_call:
            self._push(folder, "Model save")

    def save_local(self) -> None:
        """Save into `output_dir` without pushing."""
        self._save_whole(Path(self.args.output_dir))

    def _save_whole(self, folder: Path, is_checkpoint: bool = False) -> None:
        may_replace = is_checkpoint or self.args.overwrite_output_dir or folder.resolve() in self._own_folders
        if not may_replace and checkpoints.holds_model(folder):
            raise checkpoints.refuse_to_overwrite(folder, "a finished model")
        self._own_folders.add(folder.resolve())
        self.accelerator.wait_for_everyone()
        # The Trainer pickles its arguments, token included.
        token, self.args.hub_token = self.args.hub_token, None
        try:
            if not self.args.should_save:
                super().save_model(str(folder), _internal_call=True)
            else:
                if is_checkpoint:
                    # That file marks a checkpoint as whole.
                    (folder / checkpoints.STATE_FILE).unlink(missing_ok=True)
                with checkpoints.staged(folder) as staging:
                    super().save_model(str(staging), _internal_call=True)
                    self.current_run().save(staging)
                    if is_checkpoint:
                        self._save_resume_state(staging)
                self._write_card(folder)
        finally:
            self.args.hub_token = token
        self.accelerator.wait_for_everyone()

    def _save_resume_state(self, folder: Path) -> None:
        """Write whatever a subclass needs, beyond the Trainer's own state, to resume."""

    def current_run(self) -> RunRecord:
        """The run's record, as of the present weights."""
        args = self.args
        packages = ("transformers", "torch")
        selected = args.load_best_model_at_end and not self.is_in_train and self.state.best_global_step
        return replace(
            self.run,
            seed=args.seed,
            steps=selected or self.state.global_step,
            planned_steps=self.state.max_steps,
            learning_rate=args.learning_rate,
            batch_size=args.train_batch_size * args.gradient_accumulation_steps * args.world_size,
            processes=args.world_size,
            precision=self.accelerator.mixed_precision.replace("no", "fp32"),
            checkpoint_selection="validation" if args.load_best_model_at_end else "last",
            versions={"demo-trainer": __version__, **{package: version(package) for package in packages}},
        )

    def create_model_card(self, **metadata: Any) -> None:
        """Write the card into `output_dir`. `metadata`, such as `license`, goes into its header."""
        self._add_card_metadata(metadata)
        if self.args.should_save:
            self._write_card(Path(self.args.output_dir))

    def _add_card_metadata(self, metadata: dict[str, Any]) -> None:
        given = {key: value for key, value in metadata.items() if value is not None}
        self.run.dataset = given.pop("dataset", self.run.dataset)
        self.run.base_model = given.pop("finetuned_from", self.run.base_model)
        if "dataset_tags" in given:
            given["datasets"] = given.pop("dataset_tags")
        for stock_only in ("model_name", "tasks", "dataset_args"):
            given.pop(stock_only, None)
        self.run.card_metadata.update(given)

    def _write_card(self, folder: Path) -> None:
        write_card(
            folder, str(self.model_card(self.current_run(), self.hub_model_id or self.args.hub_model_id))
        )

    def _destination(self, **overrides: Any) -> Destination:
        args = self.args
        repo_id = args.hub_model_id or self.hub_model_id or Path(args.output_dir).absolute().name
        destination = Destination(repo_id, args.hub_token, args.hub_private_repo, args.hub_revision)
        return replace(destination, **{key: value for key, value in overrides.items() if value is not None})

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        """Create the repository before training, so that a refused token costs no training time."""
        if self.is_world_process_zero():
            destination = self._destination(token=token, private=private)
            destination.create(
                "Nothing has been trained yet. Retry, or train without push_to_hub and push later."
            )
            self.hub_model_id = destination.repo_id

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **metadata: Any,
    ) -> CommitInfo | Future[CommitInfo] | None:
        """Save the model in `output_dir` and publish it in one commit. Other files there stay private.

        The demonstration is published with it, and holds training sentences.
        """
        self._add_card_metadata(metadata)
        folder = Path(self.args.output_dir)
        self._save_whole(folder)
        arguments: dict[str, Any] = {"token": token, "revision": revision, "private": private}
        if blocking:
            return self._push(folder, commit_message or "End of training", **arguments)
        return ThreadPoolExecutor(1).submit(
            self._push, folder, commit_message or "End of training", **arguments
        )

    def _push(self, folder: Path, message: str, resume_folder: str | None = None, **overrides: Any) -> Any:
        if not self.is_world_process_zero():
            return None
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        destination = self._destination(**overrides)
        advice = destination.retry_advice(self.loaded_by, folder)
        destination.create(advice)
        self.hub_model_id = destination.repo_id
        self._write_card(folder)  # Only now is the repository's full name known.
        return destination.upload(folder, message, advice, resume_folder)

    def _push_checkpoint(self) -> None:
        output_dir = Path(self.args.output_dir)
        checkpoint = output_dir / f"checkpoint-{self.state.global_step}"
        if self.hub_strategy == HubStrategy.END or self.state.is_hyper_param_search:
            return
        self.accelerator.wait_for_everyone()  # Each process writes its own random state.
        if self.is_world_process_zero() and was_edited(output_dir / CARD_FILE):
            shutil.copy(output_dir / CARD_FILE, checkpoint / CARD_FILE)
        copies = {HubStrategy.CHECKPOINT: "last-checkpoint", HubStrategy.ALL_CHECKPOINTS: checkpoint.name}
        try:
            self._push(
                checkpoint,
                f"Training in progress, step {self.state.global_step}",
                copies.get(self.hub_strategy),
            )
        except PushError as error:
            logger.warning("%s\nTraining goes on, and the next save pushes again.", error)


class _RunCallback(TrainerCallback):
    """Pushes checkpoints, and keeps the recorded scores those of the present weights."""

    def __init__(self, trainer: PublishingTrainer) -> None:
        self._trainer = trainer

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._trainer.run.scores = {}

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._trainer._push_checkpoint()

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        best = Path(state.best_model_checkpoint or "", RUN_FILE)
        if args.load_best_model_at_end and state.best_model_checkpoint and best.is_file():
            self._trainer.run.scores = RunRecord.load(best).scores
