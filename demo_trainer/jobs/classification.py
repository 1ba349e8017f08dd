"""The flags of a classification job, and the data that they name."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data import embedded
from ..data.manifest import is_pinned
from ..data.sampling import sample_k_shot
from ..data.texts import load_texts, read_texts
from ..errors import DemoTrainerError
from ..prompting.config import PromptConfig
from ..training.config import option
from .files import corpus_folder
from .job import Job
from .tasks import HUB_SOURCES, SHOTS, load_task_file, load_task_from_hub
from .training import Outcome, Splits

logger = logging.getLogger(__name__)

_EMBEDDED_PRESET = "sst2"


@dataclass
class ClassificationJob(Job):
    """The model and the data of a run. Without a file, dataset or task, it uses the embedded reviews."""

    text_columns: list[str] | None = option(None, "The column of texts, or the two of a pair, if unusual.")
    label_column: str | None = option(None, "The column of labels, if it has an unusual name.")
    class_names: list[str] | None = option(None, "The names of integer labels, in id order.")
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
            splits.tests = {"test": self._read(Path(self.test_file), split="test")}
            splits.name = splits.is_papers = None
        splits.is_papers = bool(splits.is_papers)
        return self._sampled(splits)

    def splits(self, args: PromptConfig) -> Splits:
        splits = self.load(args.task, uses_validation=args.load_best_model_at_end or args.do_eval)
        for name, rows in splits.tests.items():
            if rows.column_names != splits.support.column_names:
                advice = "Give it those of the training set."
                raise DemoTrainerError(f"The {name} set has the columns {rows.column_names}. {advice}")
        return splits

    def run(self, args: PromptConfig) -> Outcome:
        preset = {"task": _EMBEDDED_PRESET} if self.is_embedded(args.task) else {}
        return self._run(args.changed(**preset), self.splits(args), ensemble_size=self.ensemble_size)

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
        folder = corpus_folder("classification", task, self.data_dir)
        shots = SHOTS if self.k_shot is None else self.k_shot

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
        source = task if folder else HUB_SOURCES[task].repo_id
        return Splits(support, validation, tests, source, self.split_seed)
