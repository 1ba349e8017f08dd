"""The one training job, for Python, the recipes and the command line: label, fit, score and save."""

import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, cast

from transformers import TrainingArguments

from ..checkpoints.checkpoints import describe_leftovers
from ..checkpoints.run_record import RunRecord
from ..classification.classifier import Classifier
from ..classification.ensemble import finish_ensemble, train_ensemble
from ..classification.trainer import PromptTrainer
from ..data.rules import RulesSource, read_rules
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL, ModelSource
from ..modeling.predictor import Predictor
from ..prompting.config import PromptConfig
from ..tagging.config import DemoConfig
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..teachers.cloze import load_cloze
from ..teachers.invention import invent_sentences
from ..teachers.label_words import WordsSource
from ..training.config import RunConfig
from ..training.output import exclusive
from ..training.trainer import FewShotTrainer
from .distillation import DistillationTrainer
from .files import CV_FILE, write_results
from .hardware import describe_hardware
from .scoring import score

logger = logging.getLogger(__name__)


@dataclass
class Splits:
    """The data of a job."""

    support: Any
    validation: Any = None
    tests: dict[str, Any] = field(default_factory=dict)
    name: str | None = None  # For the card, which must not show local paths.
    split_seed: int | None = None
    is_papers: bool | None = None


class Outcome(NamedTuple):
    """`results` is what was written to `test_results.json`. An ensemble has no single `trainer`."""

    predictor: Predictor
    results: dict[str, Any]
    run: RunRecord
    trainer: FewShotTrainer | None


def build_trainer(model: ModelSource | None, args: RunConfig, **options: Any) -> FewShotTrainer:
    """The trainer that suits the settings, and what there is to learn from besides the support set."""
    if isinstance(args, PromptConfig):
        return PromptTrainer(model, args, **options)
    if (unlabeled := options.pop("unlabeled", None)) is not None:
        return DistillationTrainer(model, args, unlabeled=unlabeled, **options)
    words, teacher_model = options.pop("label_words", None), options.pop("teacher_model", None)
    if options.pop("student_model", None) is not None:
        raise DemoTrainerError("A student model learns from model-labelled text. Add --unlabeled_file.")
    if options.pop("teacher", None) is not None:
        raise DemoTrainerError("The teacher has nothing to label. Give unlabelled text too.")
    if words is None and teacher_model is not None:
        raise DemoTrainerError("The teacher model has nothing to do. Add --label_words or --unlabeled_file.")
    if words is not None and options.get("train_dataset") is None:
        raise DemoTrainerError("Label words need sentences too. Add --train_file, --unlabeled_file, or both.")
    trainer = DemoTrainer(model, args, **options)
    if words is not None:
        task, hub_kwargs = trainer.task, {"token": args.hub_token, **(options.get("model_init_kwargs") or {})}
        invented = invent_sentences(
            task.support, words, load_cloze(teacher_model, task.model, hub_kwargs), args.seed
        )
        trainer.run.add_teaching(invented.names, invented.facts)
        task.learn_also(invented.sentences, repeats=1)
        trainer.replan()
    return trainer


def run_job(
    model: ModelSource | None, args: RunConfig, splits: Splits, ensemble_size: int = 1, **options: Any
) -> Outcome:
    """Train, score on the test sets and save in `args.output_dir`. `options` go to the trainer."""
    with exclusive(args):
        return _run_job(model, args, splits, ensemble_size, options)


def _run_job(
    model: ModelSource | None, args: RunConfig, splits: Splits, ensemble_size: int, options: dict[str, Any]
) -> Outcome:
    options.update(train_dataset=splits.support, eval_dataset=splits.validation)
    trainer = build_trainer(model, args, **options) if ensemble_size == 1 else None
    logger.info("Training on %s.", describe_hardware(args.device))
    start = time.perf_counter()
    if trainer:
        run = trainer.run
        run.dataset, run.split_seed = splits.name, splits.split_seed
        trainer.train()
        seconds, predictor = time.perf_counter() - start, trainer.predictor()
        if trainer.eval_dataset is not None and not run.scores:
            trainer.evaluate()
        trainer.save_local()  # A failure or interruption while scoring must not cost the model.
    else:
        folder = train_ensemble(
            model or DEFAULT_MODEL, args.changed(push_to_hub=False), size=ensemble_size, **options
        )
        seconds, predictor = (
            time.perf_counter() - start,
            Classifier.from_pretrained(folder, device=args.device),
        )
        run = cast(RunRecord, predictor.run)
        run.dataset, run.split_seed = splits.name, splits.split_seed

    results: dict[str, Any] = {}
    for name, rows in splits.tests.items():
        results.update(score(predictor, trainer, args, run, name, rows))
    predictor.run = run = trainer.current_run() if trainer else run
    results.update(_describe(run, args, splits, trainer), train_runtime=round(seconds, 1))
    write_results(args, None, CV_FILE)
    write_results(args, results if splits.tests else None)
    if trainer:
        trainer.publisher.finish()
    else:
        finish_ensemble(args, ensemble_size, run)
    return Outcome(predictor, results, run, trainer)


def _describe(
    run: RunRecord, args: RunConfig, splits: Splits, trainer: FewShotTrainer | None
) -> dict[str, Any]:
    logged = [entry for entry in trainer.state.log_history if "contrastive_loss" in entry] if trainer else []
    facts = {
        "method": getattr(args, "method", None),
        "checkpoint_selection": run.checkpoint_selection,
        "train_samples": run.sentences,
        "unlabeled_samples": run.distillation.get("unlabeled_sentences") or None,
        "papers_split": splits.is_papers,
        "steps": run.steps,
        "precision": run.precision,
        "hardware": describe_hardware(args.device),
    }
    for name in ("step", "contrastive_loss", "contrastive_floor") if logged else ():
        facts[f"logged_{name}"] = [round(entry[name], 3) for entry in logged]
    return {key: value for key, value in facts.items() if value is not None}


def train_tagger(
    support: Any,
    label_words: WordsSource | None = None,
    unlabeled: Any = None,
    args: TrainingArguments | None = None,
    *,
    model: ModelSource | None = None,
    rules: RulesSource | None = None,
    **kwargs: Any,
) -> Tagger:
    """Train a tagger, save it in `args.output_dir` and return it.

    The arguments are those of `DistillationTrainer`. Label words and unlabelled text each work alone;
    with neither, it is plain training. With both, `support` may be None. `rules` replace `args.rules`.
    """
    config, splits = DemoConfig.from_arguments(args), Splits(support, kwargs.pop("eval_dataset", None))
    if rules is not None:
        config = config.changed(rules=read_rules(rules))
    outcome = run_job(model, config, splits, label_words=label_words, unlabeled=unlabeled, **kwargs)
    if note := describe_leftovers(Path(config.output_dir)):
        logger.info(note)
    return cast(Tagger, outcome.predictor)
