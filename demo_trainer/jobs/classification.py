"""One classification run: read the data, sample, train, score and save."""

import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset

from ..data import embedded
from ..data.manifest import is_pinned
from ..data.sampling import fixed_sample, sample_k_shot
from ..data.texts import load_texts, read_texts
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL
from ..prompting.classifier import Classifier
from ..prompting.config import PromptConfig
from ..prompting.ensemble import finish_ensemble, train_ensemble
from ..prompting.metrics import score_labels
from ..prompting.rows import check_scorable
from ..prompting.trainer import PromptTrainer
from ..training.config import option
from .files import corpus_folder, write_results
from .process import describe_hardware, scoring_precision
from .tasks import HUB_SOURCES, SHOTS, load_task_file, load_task_from_hub

logger = logging.getLogger(__name__)

_EMBEDDED_PRESET = "sst2"


@dataclass
class Splits:
    support: Dataset
    validation: Dataset | None = None
    tests: dict[str, Dataset] = field(default_factory=dict)
    name: str | None = None  # For the card, which must not show local paths.
    split_seed: int | None = None
    is_papers: bool = False


@dataclass
class ClassificationJob:
    """The model and the data of a run. Without a file, dataset or task, it uses the embedded reviews."""

    model_name_or_path: str = option(DEFAULT_MODEL, "A Hub id or folder.")
    model_revision: str | None = option(None, "The branch, tag or commit of that model.")
    train_file: str | None = option(None, "Labelled texts: CSV, TSV, Excel or JSON Lines.")
    validation_file: str | None = option(None, "If given, it chooses the checkpoint, unless told otherwise.")
    test_file: str | None = option(None, "Texts to score the final model on.")
    dataset_name: str | None = option(None, "A Hub dataset with train and test splits.")
    dataset_config_name: str | None = option(None, "The configuration of that Hub dataset.")
    data_dir: str | None = option(None, "A folder with classification/TASK; by default $DEMO_TRAINER_DATA.")
    text_columns: list[str] | None = option(None, "The column of texts, or the two of a pair, if unusual.")
    label_column: str | None = option(None, "The column of labels, if it has an unusual name.")
    class_names: list[str] | None = option(None, "The names of integer labels, in id order.")
    encoding: str | None = option(None, "The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.")
    k_shot: int | None = option(
        None, f"Sample this many rows per class; by default all, or {SHOTS} of a task."
    )
    split_seed: int = option(42, "The seed of that sample. The paper's are 13, 21, 42, 87 and 100.")
    max_test_samples: int | None = option(None, "Score a fixed random sample of the test set.")
    max_validation_samples: int | None = option(None, "Use a fixed random sample of the validation set.")
    ensemble_size: int = option(1, "Train this many models, one per template, and average their logits.")

    def is_embedded(self, task: str | None) -> bool:
        return self.train_file is None and self.dataset_name is None and task is None

    def load(self, task: str | None, uses_validation: bool) -> Splits:
        if self.is_embedded(task) and (self.test_file or self.validation_file):
            raise DemoTrainerError(
                "A test or validation file needs training data. Add --train_file or --task."
            )
        if task and not (self.train_file or self.dataset_name):
            splits = self._load_task(task, uses_validation)
        else:
            splits = self._load_own(uses_validation)
        if self.validation_file:
            splits.validation = self._read(Path(self.validation_file), split="validation")
        if self.test_file:
            splits.tests, splits.name, splits.is_papers = (
                {"test": self._read(Path(self.test_file), split="test")},
                None,
                False,
            )
        splits.validation = splits.validation and fixed_sample(splits.validation, self.max_validation_samples)
        splits.tests = {
            name: fixed_sample(rows, self.max_test_samples) for name, rows in splits.tests.items()
        }
        return splits

    def _read(self, source: str | Path, **options: Any) -> Dataset:
        columns: dict[str, Any] = {"text_columns": self.text_columns, "label_column": self.label_column}
        return load_texts(source, **columns, label_names=self.class_names, encoding=self.encoding, **options)

    def _load_own(self, uses_validation: bool) -> Splits:
        def read(split: str) -> Dataset:
            if self.dataset_name:
                return self._read(self.dataset_name, split=split, name=self.dataset_config_name)
            return load_texts(embedded.reviews_path(split))

        if self.train_file:
            splits = Splits(self._read(Path(self.train_file)))
        else:
            validation = read("validation") if uses_validation and not self.validation_file else None
            tests = {} if self.test_file else {"test": read("test")}
            splits = Splits(read("train"), validation, tests, self.dataset_name or embedded.DESCRIPTION)
        if self.k_shot is not None:
            splits.support = sample_k_shot(splits.support, self.k_shot, self.split_seed)
            splits.split_seed = self.split_seed
        return splits

    def _load_task(self, task: str, uses_validation: bool) -> Splits:
        folder, shots = (
            corpus_folder("classification", task, self.data_dir),
            SHOTS if self.k_shot is None else self.k_shot,
        )

        def read(split: str) -> Dataset:
            return load_task_file(folder / f"{split}.tsv") if folder else load_task_from_hub(task, split)

        tests = {name: read(name) for name in ["test", "test_mismatched"][: 1 + (task == "mnli")]}
        stored = f"{shots}-{self.split_seed}"
        if folder and (folder / stored).is_dir():
            validation = read(f"{stored}/dev") if uses_validation else None
            is_papers = all(is_pinned(folder / f"{name}.tsv") for name in (f"{stored}/train", *tests))
            return Splits(read(f"{stored}/train"), validation, tests, task, self.split_seed, is_papers)
        logger.warning("Drawing %d rows per class. This is not the paper's split.", shots)
        train = read("train")
        support = sample_k_shot(train, shots, self.split_seed)
        validation = None
        if uses_validation:
            taken = {one.texts for one in read_texts(support)}
            rest = train.select([at for at, one in enumerate(read_texts(train)) if one.texts not in taken])
            validation = sample_k_shot(rest, shots, self.split_seed)
        return Splits(
            support, validation, tests, task if folder else HUB_SOURCES[task].repo_id, self.split_seed
        )


def run_classification(job: ClassificationJob, args: PromptConfig) -> tuple[Classifier, dict[str, Any]]:
    """Train and save a classifier; return it and what was written to `test_results.json`."""
    splits = job.load(args.task, uses_validation=args.load_best_model_at_end or args.do_eval)
    if job.is_embedded(args.task):
        args = args.changed(task=_EMBEDDED_PRESET)
    for name, rows in splits.tests.items():
        if rows.column_names != splits.support.column_names:
            raise DemoTrainerError(
                f"The {name} set has the columns {rows.column_names}. Give it those of the training set."
            )
    options: dict[str, Any] = {
        "eval_dataset": splits.validation,
        "model_init_kwargs": {"revision": job.model_revision},
    }
    logger.info("Training on %d texts (%s).", len(splits.support), describe_hardware(args.device))
    start, trainer = time.perf_counter(), None
    if job.ensemble_size == 1:
        trainer = PromptTrainer(job.model_name_or_path, args, train_dataset=splits.support, **options)
        trainer.run.dataset, trainer.run.split_seed = splits.name, splits.split_seed
        classifier = _train_one(trainer)
        run = trainer.current_run()
    else:
        folder = train_ensemble(
            job.model_name_or_path,
            args.changed(push_to_hub=False),
            splits.support,
            job.ensemble_size,
            **options,
        )
        classifier = Classifier.from_pretrained(folder, device=args.device)
        assert classifier.run is not None
        run = classifier.run
        run.dataset, run.split_seed = splits.name, splits.split_seed

    results: dict[str, Any] = {"train_runtime": round(time.perf_counter() - start, 1)}
    for name, rows in splits.tests.items():
        start = time.perf_counter()
        run.scores[name] = score_classifier(classifier, rows, args)
        results.update({f"{name}_{key}": value for key, value in run.scores[name].items()})
        results[f"{name}_runtime"] = round(time.perf_counter() - start, 1)
    results.update(
        method=args.method,
        checkpoint_selection=run.checkpoint_selection,
        train_samples=len(splits.support),
        papers_split=splits.is_papers,
        steps=run.steps,
        precision=run.precision,
        hardware=describe_hardware(args.device),
    )
    if trainer and (logged := [entry for entry in trainer.state.log_history if "contrastive_loss" in entry]):
        for name in ("step", "contrastive_loss", "contrastive_floor"):
            results[f"logged_{name}"] = [round(entry[name], 3) for entry in logged]
    classifier.run = run
    write_results(args, results if splits.tests else None)
    if trainer:
        trainer.save_model()
    else:
        finish_ensemble(args, job.ensemble_size, run)
    return classifier, results


def _train_one(trainer: PromptTrainer) -> Classifier:
    trainer.train()
    # Score in fp32, as Classifier will run the saved model.
    trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    if trainer.eval_dataset is not None and not trainer.run.scores:
        trainer.evaluate()
    trainer.save_local()  # A failure or interruption while scoring must not cost the model.
    return Classifier(trainer.model, trainer.processing_class)


def score_classifier(classifier: Classifier, rows: Dataset, args: PromptConfig) -> dict[str, float]:
    """Each process labels its share of the rows."""
    examples, prompt = read_texts(rows), classifier.members[0].prompt
    check_scorable(examples, prompt)
    with (
        PartialState().split_between_processes([one.texts for one in examples]) as share,
        scoring_precision(args),
    ):
        predicted = gather_object([found["label"] for found in classifier.stream(list(share))])
    positive_label = args.positive_label or args.preset(prompt.texts).positive_label
    return score_labels([str(one.label) for one in examples], predicted, positive_label)
