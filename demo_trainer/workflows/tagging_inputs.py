"""The flags of a tagging run, and the data that they name."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data import embedded
from ..data.corpus import load_corpus, to_dataset
from ..data.label_words import read_label_words
from ..data.merging import merge_corpora
from ..data.rows import read_sentences
from ..data.sampling import sample_k_shot
from ..errors import DataError, DemoTrainerError, setting
from ..tagging.config import DemoConfig
from ..training.config import option
from .files import corpus_folder
from .inputs import Inputs, Splits
from .teaching import MAX_UNLABELED_SAMPLES

logger = logging.getLogger(__name__)


@dataclass
class TaggingInputs(Inputs):
    """The model and the data of a run. Without any data or label words, it uses the embedded corpus."""

    tokens_column: str | None = option(None, "The column of words, if it has an unusual name.")
    tags_column: str | None = option(None, "The column of tags, if it has an unusual name.")
    tag_names: list[str] | None = option(None, "The names of integer tags, in id order.")
    types: list[str] | None = option(None, "The types to keep; others become O.")
    format: str | None = option(None, "The files' format, if it is not recognised.")
    unlabeled_file: str | None = option(
        None, "Plain text to learn from too, or a corpus whose tags are ignored."
    )
    label_words: str | None = option(None, "A YAML or JSON file with a few words for each type.")
    teacher_model: str | None = option(
        None, "The masked language model that reads them; by default the model."
    )
    max_unlabeled_samples: int = option(MAX_UNLABELED_SAMPLES, "Use a fixed random sample of that text.")
    proposer_steps: int | None = option(None, "Steps for the first tagger; by default as in plain training.")
    student_model: str | None = option(None, "The encoder of the final model, such as a smaller one.")
    student_demonstration: bool = option(False, "Give the demonstration to the final model too.")

    @property
    def is_embedded(self) -> bool:
        return self.train_file is None and self.dataset_name is None and self.label_words is None

    def load(self, split: str) -> Dataset | None:
        """A split from its file, else from the named dataset or the embedded corpus."""
        options: dict[str, Any] = {
            "tokens_column": self.tokens_column,
            "tags_column": self.tags_column,
            "label_names": self.tag_names,
            "encoding": self.encoding,
            "format": self.format,
        }
        if split == "train" and (self.train_files[1:] or (self.train_file and self.text_columns)):
            options["tokens_column"] = self.tokens_column or next(iter(self.text_columns or ()), None)
            return merge_corpora(self.train_files, self.types, **options)
        source: Any = (
            next(iter(self.train_files), None) if split == "train" else getattr(self, f"{split}_file")
        )
        if source is not None:
            source = Path(source)
            options["split"] = split
        elif self.is_embedded:
            source = embedded.embedded_path(split)
        elif self.dataset_name is None:
            return None
        elif folder := corpus_folder("tagging", self.dataset_name, self.data_dir):
            source = next(iter(sorted(folder.glob(f"{split}.*"))), None)
        else:
            source = self.dataset_name
            options.update(split=split, **self.hub_options)
        if source is None:
            return None
        if split == "train" or not self.types:
            return load_corpus(source, types=self.types, **options)
        # A small test set may lack a type that training has.
        return to_dataset(read_sentences(load_corpus(source, **options)), self.types)

    def splits(self, args: DemoConfig) -> Splits:
        return self.sampled(self.whole_splits(args))

    def whole_splits(self, args: DemoConfig) -> Splits:
        if self.is_embedded and (self.test_file or self.validation_file):
            raise DemoTrainerError(
                "A test or validation file needs training data. Add --train_file or --dataset_name."
            )
        corpus = None if self.k_shot == 0 else self.load("train")
        if corpus is None and self.label_words is None:
            if self.k_shot == 0:
                raise DemoTrainerError(f"{setting('k_shot')} is 0. Ask for at least 1, or give label words.")
            raise DataError(f"{self.dataset_name} has no train file. Add one, or pass --train_file.")
        splits = Splits(corpus)
        if self.is_embedded or (self.dataset_name and not (self.train_file or self.test_file)):
            splits.name = self.dataset_name or embedded.DESCRIPTION
        if corpus is not None and self.k_shot:
            splits.support = support = sample_k_shot(corpus, self.k_shot, self.split_seed)
            splits.split_seed = self.split_seed
        if self.validation_file or args.load_best_model_at_end or args.do_eval:
            splits.validation = self.load("validation")
            if splits.validation is None and corpus is not None and self.k_shot:
                logger.warning(
                    "There is no validation set, so the training sentences outside the support set serve."
                )
                taken = {tuple(words) for words in support["tokens"]}
                rest = [at for at, words in enumerate(corpus["tokens"]) if tuple(words) not in taken]
                splits.validation = corpus.select(rest) if rest else None
        if test := self.load("test"):
            splits.tests = {"test": test}
        return splits

    def trainer_options(self, splits: Splits) -> dict[str, Any]:
        """Read what is learned from besides the support set. The scored sentences stay out of that."""
        options: dict[str, Any] = {
            "model_init_kwargs": {"revision": self.model_revision},
            "label_words": self.label_words,
            "teacher_model": self.teacher_model,
            "student_model": self.student_model,
        }
        if splits.support is None and self.label_words and self.types:
            options["label_words"] = read_label_words(self.label_words, sorted(self.types))
        if self.unlabeled_file is not None:
            scored = filter(None, [splits.validation, *splits.tests.values()])
            options.update(
                unlabeled=self.read_unlabeled(self.unlabeled_file),
                max_unlabeled_samples=self.max_unlabeled_samples,
                proposer_steps=self.proposer_steps,
                student_demonstration=self.student_demonstration,
                held_out=[one.words for dataset in scored for one in read_sentences(dataset)],
            )
        return options
