"""The flags of a classification run, and the data that they name."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..classification.embedding import MAX_UNLABELED_TEXTS
from ..data import embedded
from ..data.manifest import is_pinned
from ..data.merging import merge_texts
from ..data.sampling import sample_k_shot
from ..data.texts import has_label_lists, load_texts, read_texts
from ..errors import DataError, DemoTrainerError, NoExamples
from ..prompting.config import PromptConfig
from ..training.config import option
from .files import corpus_folder
from .inputs import Inputs, Splits
from .tasks import HUB_SOURCES, SHOTS, load_task_file, load_task_from_hub

logger = logging.getLogger(__name__)

_EMBEDDED_PRESET = "sst2"


@dataclass
class ClassificationInputs(Inputs):
    """The model and the data of a run. Without a file, dataset or task, it uses the embedded reviews."""

    label_column: str | None = option(None, "The column of labels, if it has an unusual name.")
    class_names: list[str] | None = option(None, "The names of integer labels, in id order.")
    multi_label: bool | None = option(None, "Whether a text has a list of labels; by default the file tells.")
    unlabeled_file: str | None = option(None, "Texts to learn from too, for the method contrastive.")
    max_unlabeled_samples: int = option(MAX_UNLABELED_TEXTS, "Use a fixed random sample of those.")
    ensemble_size: int = option(1, "Train this many models, one per template, and average their logits.")

    def is_embedded(self, task: str | None) -> bool:
        return self.train_file is None and self.dataset_name is None and task is None

    def load(self, task: str | None, uses_validation: bool, has_support: bool = True) -> Splits:
        if has_support and self.is_embedded(task) and (self.test_file or self.validation_file):
            raise DemoTrainerError(
                "A test or validation file needs training data. Add --train_file or --task."
            )
        if task and not (self.train_file or self.dataset_name):
            splits = self._load_task(task, uses_validation)
        else:
            splits = self._load_own(uses_validation) if has_support else Splits(None)
        if self.validation_file:
            splits.validation = self._read(Path(self.validation_file), splits.support, split="validation")
        if self.test_file:
            splits.tests = {"test": self._read(Path(self.test_file), splits.support, split="test")}
            splits.name = splits.is_papers = None
        splits.is_papers = bool(splits.is_papers)
        return self.sampled(splits)

    def _learns_from_words(self, args: PromptConfig) -> bool:
        """Whether the label words alone name the classes."""
        return self.is_embedded(args.task) and args.method == "contrastive" and bool(args.label_words)

    def splits(self, args: PromptConfig) -> Splits:
        uses_validation = args.load_best_model_at_end or args.do_eval
        splits = self.load(args.task, uses_validation, not self._learns_from_words(args))
        for name, rows in splits.tests.items():
            if rows.column_names != (splits.support.column_names if splits.support else ["text", "label"]):
                advice = "Give it those of the training set."
                raise DemoTrainerError(f"The {name} set has the columns {rows.column_names}. {advice}")
        return splits

    def trainer_options(self, splits: Splits) -> dict[str, Any]:
        """Read what is learned from besides the support set. The scored texts stay out of that."""
        options: dict[str, Any] = {"model_init_kwargs": {"revision": self.model_revision}}
        if self.unlabeled_file is not None:
            scored = filter(None, [splits.validation, *splits.tests.values()])
            options.update(
                unlabeled=self.read_unlabeled(self.unlabeled_file),
                max_unlabeled_samples=self.max_unlabeled_samples,
                held_out=[one.texts[0] for rows in scored for one in read_texts(rows)],
            )
        return options

    def with_embedded_task(self, args: PromptConfig) -> PromptConfig:
        """The embedded reviews have the template and label words of a task of the paper."""
        has_reviews = self.is_embedded(args.task) and not self._learns_from_words(args)
        return args.changed(task=_EMBEDDED_PRESET) if has_reviews else args

    def _read(self, source: str | Path, like: Dataset | None = None, **options: Any) -> Dataset:
        """The rows have lists of labels if those of `like` do."""
        options.update(text_columns=self.text_columns, label_column=self.label_column, encoding=self.encoding)
        options["multi_label"] = has_label_lists(read_texts(like.take(1))) if like else self.multi_label
        return load_texts(source, label_names=self.class_names, **options)

    def _read_split(self, split: str, like: Dataset | None = None) -> Dataset:
        if self.dataset_name:
            return self._read(self.dataset_name, like, split=split, **self.hub_options)
        return load_texts(embedded.reviews_path(split))

    @cached_property
    def training_rows(self) -> Dataset:
        if (files := self.train_files)[1:]:
            columns: dict[str, Any] = {"text_columns": self.text_columns, "label_column": self.label_column}
            return merge_texts(
                files, self.multi_label, label_names=self.class_names, encoding=self.encoding, **columns
            )
        return self._read(files[0]) if files else self._read_split("train")

    def _load_own(self, uses_validation: bool) -> Splits:
        splits = Splits(self.training_rows)
        if not self.train_file:
            if uses_validation and not self.validation_file:
                splits.validation = self._read_split("validation", splits.support)
            splits.tests = {} if self.test_file else self._tests(splits)
            splits.name = self.dataset_name or embedded.DESCRIPTION
        if self.k_shot is not None:
            splits.support = sample_k_shot(splits.support, self.k_shot, self.split_seed)
            splits.split_seed = self.split_seed
        return splits

    def _tests(self, splits: Splits) -> dict[str, Dataset]:
        """Many Hub sets hide their test labels. Their validation set then serves, unless training uses it."""
        for split in ("test", "validation")[: 1 if splits.validation else 2]:
            try:
                return {"test": self._read_split(split, splits.support)}
            except DataError as error:
                if split == "test" and not isinstance(error, NoExamples):
                    raise
                instead = "The validation set takes its place." * (split == "test" and not splits.validation)
                logger.warning("The %s set of %s has no labels. %s", split, self.dataset_name, instead)
        return {}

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
