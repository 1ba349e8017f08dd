"""What the recipes for developing on validation sentences share."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset

from demo_trainer import DemoConfig, DemoTrainer, Tagger
from demo_trainer.data.sampling import fixed_sample
from demo_trainer.data.sentences import Sentence
from demo_trainer.errors import DataError
from demo_trainer.jobs.distillation import PROPOSER_STEPS
from demo_trainer.jobs.process import choose_precision
from demo_trainer.jobs.tagging import TaggingJob
from demo_trainer.modeling.loading import DEFAULT_MODEL
from demo_trainer.tagging.metrics import score_spans


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--dataset_name", default="conll2003")
    add("--data_dir")
    add("--model_name_or_path", default=DEFAULT_MODEL)
    add("--max_validation_samples", type=int, default=500)
    add("--learning_rate", type=float, default=DemoConfig.learning_rate)
    return parser


def make_ablation_parser(description: str | None) -> argparse.ArgumentParser:
    parser = make_parser(description)
    add = parser.add_argument
    add("--label_words", help="By default the corpus's file in recipes/label_words.")
    add("--split_seed", type=int, default=55)
    add("--proposer_steps", type=int, default=PROPOSER_STEPS)
    return parser


def load_data(args: argparse.Namespace) -> tuple[Dataset, Dataset]:
    """The train file, and a fixed sample of the validation file."""
    job = TaggingJob(dataset_name=args.dataset_name, data_dir=args.data_dir)
    train, validation = job.load("train"), job.load("validation")
    if train is None or validation is None:
        raise DataError(f"{args.dataset_name} needs a train file and a validation file.")
    return train, fixed_sample(validation, args.max_validation_samples)


def label_words_file(dataset_name: str) -> Path:
    return Path(__file__).with_name("label_words") / f"{dataset_name}.yaml"


def make_config(args: argparse.Namespace, folder: str, **settings: Any) -> DemoConfig:
    values = {"learning_rate": args.learning_rate, "save_strategy": "no", "disable_tqdm": True, **settings}
    choose_precision(values, args.model_name_or_path, None)
    return DemoConfig(output_dir=folder, **values)


def tagger_of(trainer: DemoTrainer) -> Tagger:
    """In fp32, as a saved model runs."""
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    return Tagger(model, trainer.processing_class)


def score(tagger: Tagger, gold: Sequence[Sentence]) -> float:
    found = tagger.predict_probabilities([one.words for one in gold])
    return 100 * score_spans(gold, [tagger.labels.decode(scores.argmax(-1)) for scores in found])["f1"]
