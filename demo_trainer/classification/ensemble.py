"""Training an ensemble, one model per template."""

import gc
import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate import PartialState

from ..checkpoints import checkpoints
from ..checkpoints.card_files import write_card
from ..checkpoints.ownership import check_no_foreign_files
from ..checkpoints.push import UNTRAINED_ADVICE, Destination
from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.texts import read_texts
from ..demonstrations.record import write_record
from ..demonstrations.tokenization import FILE_NAME
from ..errors import DemoTrainerError, setting
from ..prompting.config import PromptConfig
from ..prompting.prompt import Prompt
from ..prompting.templates import check_template
from ..training.rows import Examples
from .card import classifier_card
from .classifier import ENSEMBLE_TASK, MOST_MEMBERS
from .trainer import PromptTrainer

logger = logging.getLogger(__name__)


def train_ensemble(
    model: str | os.PathLike[str],
    args: PromptConfig,
    train_dataset: Examples,
    size: int,
    **trainer_kwargs: Any,
) -> Path:
    """Train `size` models into subfolders of `args.output_dir`, and return that folder for `Classifier`.

    The first has the main template, and the others the further templates in turn.

    Args:
        model: The Hub id or folder of the masked language model that each member starts from.
        args: The settings of every member. With `resume_from_checkpoint`, finished members are kept.
        train_dataset: The support set.
        size: How many members there are, at least two.
        **trainer_kwargs: Passed to each `PromptTrainer`.

    Example:
        >>> args = PromptConfig(output_dir="out", method="pet", max_steps=1, disable_tqdm=True)
        >>> folder = train_ensemble(model, args, reviews, size=2)  # doctest: +ELLIPSIS
        {...
        >>> sorted(path.name for path in folder.glob("member-*"))
        ['member-00', 'member-01']
    """
    if not isinstance(model, str | os.PathLike):
        raise DemoTrainerError("Each member starts from the same weights. Give the model's name or folder.")
    templates, root = _member_templates(args, train_dataset, size), Path(args.output_dir)
    resuming = checkpoints.is_resuming(args.resume_from_checkpoint)
    _claim(root, args, resuming)
    if destination := _destination(args):
        destination.create(UNTRAINED_ADVICE)
    for at, template in enumerate(templates):
        logger.info("Member %d of %d: %r", at + 1, size, template)
        folder = root / checkpoints.MEMBER_FOLDER.format(at)
        settings = args.changed(
            output_dir=str(folder), template=template, push_to_hub=False, resume_from_checkpoint=None
        )
        trainer = PromptTrainer(model, settings, train_dataset=train_dataset, **trainer_kwargs)
        if resuming and (folder / "config.json").is_file():
            trainer.check_same_run(folder)
        else:
            trainer.train("auto" if resuming else None)
            trainer.save_model()
        del trainer
        gc.collect()  # A trainer is in reference cycles, and holds several times the model's size.
    if args.should_save:
        write_record({"members": size}, root, ENSEMBLE_TASK)
    first_run = RunRecord.load(root / checkpoints.MEMBER_FOLDER.format(0) / RUN_FILE)
    finish_ensemble(args, size, replace(first_run, scores={}))
    return root


def finish_ensemble(args: PromptConfig, size: int, run: RunRecord) -> None:
    """Write the ensemble's record of its run and its card; with `args.push_to_hub`, push it."""
    root, destination = Path(args.output_dir), _destination(args)
    if args.should_save:
        prompts = [Prompt.from_pretrained(root / checkpoints.MEMBER_FOLDER.format(at)) for at in range(size)]
        run.save(root)
        write_card(root, str(classifier_card(prompts, run, args.hub_model_id)))
        if destination:
            advice = destination.retry_advice("Classifier", root)
            destination.create(advice)
            write_card(root, str(classifier_card(prompts, run, destination.repo_id)))
            destination.upload(root, "Upload ensemble", advice)
    PartialState().wait_for_everyone()


def _destination(args: PromptConfig) -> Destination | None:
    return args.destination() if args.push_to_hub and args.process_index == 0 else None


def _member_templates(args: PromptConfig, dataset: Examples, size: int) -> list[str]:
    if args.method in ("finetune", "contrastive"):
        raise DemoTrainerError(
            "An ensemble's members differ in their templates. Choose a method with a prompt."
        )
    texts = next((len(one.texts) for one in read_texts(dataset)), 1)
    preset = args.preset(texts)
    templates = [args.template or preset.template, *(args.further_templates or preset.further_templates)]
    templates = list(dict.fromkeys(templates))[:MOST_MEMBERS]
    if not 1 < size <= len(templates):
        advice = f"Choose from 2 to {len(templates)}, or add {setting('further_templates')}."
        raise DemoTrainerError(f"The ensemble's size is {size}. {advice}")
    for template in templates[:size]:
        check_template(template, texts)
    return templates[:size]


def _claim(root: Path, args: PromptConfig, resuming: bool) -> None:
    is_single_model = bool(checkpoints.files_in(root, checkpoints.WEIGHT_FILES))
    if checkpoints.holds_model(root) and not args.overwrite_output_dir and (is_single_model or not resuming):
        raise checkpoints.refuse_to_overwrite(root, "a finished model")
    if not (args.overwrite_output_dir or resuming):
        check_no_foreign_files(root)
    PartialState().wait_for_everyone()
    if args.should_save:
        # Without its record the folder does not load, so old and new members are never averaged.
        stale = (FILE_NAME,) if resuming and not is_single_model else checkpoints.MODEL_FILES
        for path in checkpoints.files_in(root, stale):
            path.unlink()
    PartialState().wait_for_everyone()
