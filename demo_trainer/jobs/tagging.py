"""One tagging run: read the data, sample, train, score and save."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..analysis.mistakes import count_outcomes
from ..data import embedded
from ..data.corpus import load_corpus, to_dataset
from ..data.sampling import fixed_sample, sample_k_shot
from ..data.sentences import read_sentences
from ..data.unlabeled import read_unlabeled
from ..errors import DataError, DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL
from ..tagging.config import DemoConfig
from ..tagging.trainer import DemoTrainer
from ..training.config import option
from .distillation import MAX_UNLABELED_SAMPLES, PROPOSER_STEPS, DistillationTrainer
from .files import corpus_folder, write_results
from .process import describe_hardware
from .words_trainer import LabelWordsTrainer

logger = logging.getLogger(__name__)


@dataclass
class TaggingJob:
    """The model and the data of a run. Without a file or dataset, it uses the embedded corpus."""

    model_name_or_path: str = option(DEFAULT_MODEL, "A Hub id or folder.")
    model_revision: str | None = option(None, "The branch, tag or commit of that model.")
    train_file: str | None = option(None, "Labelled sentences, in any format of docs/data.md.")
    validation_file: str | None = option(None, "If given, it chooses the checkpoint, unless told otherwise.")
    test_file: str | None = option(None, "Sentences to score the final model on.")
    dataset_name: str | None = option(None, "A Hub dataset, or the name of a folder under data_dir/tagging.")
    dataset_config_name: str | None = option(None, "The configuration of that Hub dataset.")
    data_dir: str | None = option(None, "A folder of corpora; by default $DEMO_TRAINER_DATA.")
    tokens_column: str | None = option(None, "The column of words, if it has an unusual name.")
    tags_column: str | None = option(None, "The column of tags, if it has an unusual name.")
    tag_names: list[str] | None = option(None, "The names of integer tags, in id order.")
    encoding: str | None = option(None, "The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.")
    types: list[str] | None = option(None, "The types to keep; others become O.")
    k_shot: int | None = option(
        None, "Sample this many mentions per type; by default all sentences are used."
    )
    split_seed: int = option(42, "The seed of that sample.")
    max_test_samples: int | None = option(None, "Score a fixed random sample of the test set.")
    max_validation_samples: int | None = option(None, "Use a fixed random sample of the validation set.")
    format: str | None = option(None, "The files' format, if it is not recognised.")
    unlabeled_file: str | None = option(
        None, "Plain text to learn from too, or a corpus whose tags are ignored."
    )
    label_words: str | None = option(None, "A YAML or JSON file with a few words for each type.")
    teacher_model: str | None = option(
        None, "The masked language model that reads them; by default the model."
    )
    max_unlabeled_samples: int = option(MAX_UNLABELED_SAMPLES, "Use a fixed random sample of that text.")
    proposer_steps: int = option(PROPOSER_STEPS, "The training steps of the tagger that proposes its spans.")
    student_demonstration: bool = option(False, "Give the demonstration to the final model too.")

    @property
    def is_embedded(self) -> bool:
        return self.train_file is None and self.dataset_name is None

    @property
    def data_name(self) -> str | None:
        """A name for the card, which must not show local paths."""
        if self.train_file or self.test_file:
            return None
        return embedded.DESCRIPTION if self.is_embedded else self.dataset_name

    def load(self, split: str) -> Dataset | None:
        """A split from its file, else from the named dataset or the embedded corpus."""
        options: dict[str, Any] = {
            "tokens_column": self.tokens_column,
            "tags_column": self.tags_column,
            "label_names": self.tag_names,
            "encoding": self.encoding,
            "format": self.format,
        }
        source = getattr(self, f"{split}_file")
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
            options.update(split=split, name=self.dataset_config_name)
        if source is None:
            return None
        if split == "train" or not self.types:
            return load_corpus(source, types=self.types, **options)
        # A small test set may lack a type that training has.
        return to_dataset(read_sentences(load_corpus(source, **options)), self.types)


def _trainer_class(job: TaggingJob, held_out: list[Dataset | None]) -> Callable[..., DemoTrainer]:
    words: dict[str, Any] = {"label_words": job.label_words, "teacher_model": job.teacher_model}
    if job.unlabeled_file is None:
        return DemoTrainer if job.label_words is None else partial(LabelWordsTrainer, **words)
    return partial(
        DistillationTrainer,
        unlabeled=read_unlabeled(job.unlabeled_file, job.encoding),
        max_unlabeled_samples=job.max_unlabeled_samples,
        proposer_steps=job.proposer_steps,
        student_demonstration=job.student_demonstration,
        held_out=[one.words for dataset in held_out if dataset for one in read_sentences(dataset)],
        **words,
    )


def _score(trainer: DemoTrainer, test: Dataset) -> dict[str, Any]:
    output, gold = trainer.predict(test), read_sentences(test)
    best = output.predictions.argmax(-1) if output.predictions.ndim == 3 else output.predictions
    spans = [trainer.labels.decode(ids[: len(one.words)]) for ids, one in zip(best, gold, strict=True)]
    counts = {f"test_{kind.replace(' ', '_')}": count for kind, count in count_outcomes(gold, spans).items()}
    return {**output.metrics, **counts}


def run_tagging(job: TaggingJob, args: DemoConfig) -> tuple[DemoTrainer, dict[str, Any]]:
    """Train and save a tagger; return the trainer and what was written to `test_results.json`."""
    if job.is_embedded and (job.test_file or job.validation_file):
        raise DemoTrainerError(
            "A test or validation file needs training data. Add --train_file or --dataset_name."
        )
    if job.teacher_model and job.unlabeled_file is None and job.label_words is None:
        raise DemoTrainerError("The teacher model has nothing to do. Add --label_words or --unlabeled_file.")
    support = job.load("train")
    if support is None:
        raise DataError(f"{job.dataset_name} has no train file. Add one, or pass --train_file.")
    corpus = support
    if job.k_shot is not None:
        support = sample_k_shot(corpus, job.k_shot, job.split_seed)
    uses_validation = job.validation_file or args.load_best_model_at_end or args.do_eval
    validation, test = job.load("validation") if uses_validation else None, job.load("test")
    if uses_validation and validation is None and job.k_shot is not None:
        logger.warning("There is no validation set, so the training sentences outside the support set serve.")
        taken = {tuple(words) for words in support["tokens"]}
        rest = [at for at, words in enumerate(corpus["tokens"]) if tuple(words) not in taken]
        validation = corpus.select(rest) if rest else None

    trainer = _trainer_class(job, [validation, test])(
        model=job.model_name_or_path,
        args=args,
        train_dataset=support,
        eval_dataset=validation and fixed_sample(validation, job.max_validation_samples),
        model_init_kwargs={"revision": job.model_revision},
    )
    test = test and fixed_sample(test, job.max_test_samples)
    trainer.run.dataset = job.data_name
    trainer.run.split_seed = None if job.k_shot is None else job.split_seed
    logger.info("Training on %d sentences (%s).", len(support), describe_hardware(args.device))
    start = time.perf_counter()
    training = trainer.train().metrics
    if job.unlabeled_file is not None:  # The Trainer times the last stage alone.
        training["train_runtime"] = round(time.perf_counter() - start, 4)
    # Score in fp32, as Tagger and the stock pipeline will run the saved model.
    trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    if validation is not None and not trainer.run.scores:
        trainer.evaluate()
    trainer.save_local()  # A failure or interruption while scoring must not cost the model.

    results: dict[str, Any] = {} if test is None else _score(trainer, test)
    results.update(
        checkpoint_selection=trainer.current_run().checkpoint_selection,
        train_samples=len(support),
        train_runtime=training["train_runtime"],
        hardware=describe_hardware(args.device),
    )
    if job.unlabeled_file is not None:
        results["unlabeled_samples"] = trainer.run.distillation["unlabeled_sentences"]
    write_results(args, results if test is not None else None)
    trainer.save_model()
    return trainer, results
