"""Scoring a run's model on a test set, which the processes share."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset

from ..analysis.evaluation import entity_details, tag_with_progress, warn_of_unseen_types
from ..checkpoints.run_record import RunRecord
from ..classification.classifier import Classifier, label_of
from ..classification.metrics import score_labels
from ..classification.rows import check_scorable
from ..data.rows import read_sentences
from ..data.texts import read_texts
from ..prompting.config import PromptConfig
from ..tagging.metrics import score_tagged
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..training.trainer import FewShotTrainer


def validate(trainer: FewShotTrainer) -> None:
    """Score the validation set, unless training has scored these very weights."""
    if trainer.eval_dataset is not None and not trainer.run.scores:
        trainer.evaluate()


def score_tagger(trainer: DemoTrainer, tagger: Tagger, tests: Mapping[str, Dataset]) -> dict[str, Any]:
    """The entries of `test_results.json`. These and the validation scores also go into the run's record.

    A test set goes through `tagger`, so what is scored is what `predict` returns.
    """
    validate(trainer)
    results, is_quiet = {}, trainer.args.disable_tqdm or trainer.args.process_index > 0
    for name, rows in tests.items():
        began = time.perf_counter()
        sentences = read_sentences(rows)
        warn_of_unseen_types(sentences, tagger)
        with PartialState().split_between_processes(sentences) as share, trainer.args.scoring_autocast():
            tagged = gather_object(tag_with_progress(tagger, share, is_quiet))
        scores = {**score_tagged(tagged, trainer.args.score_against_io), "samples": len(tagged)}
        trainer.run.scores[name] = scores
        runtime = round(time.perf_counter() - began, 1)
        results.update(_prefixed(name, {**scores, **entity_details(tagged), "runtime": runtime}))
    return results


def score_classifier(
    classifier: Classifier, tests: Mapping[str, Dataset], args: PromptConfig, run: RunRecord
) -> dict[str, Any]:
    """The entries of `test_results.json`. The scores also go into `run`."""
    prompt = classifier.members[0].prompt
    positive_label = args.positive_label or args.preset(prompt.texts).positive_label
    results = {}
    for name, rows in tests.items():
        began = time.perf_counter()
        examples = read_texts(rows)
        check_scorable(examples, prompt)
        texts = [one.texts for one in examples]
        with PartialState().split_between_processes(texts) as share, args.scoring_autocast():
            found = gather_object(list(classifier.stream(list(share))))
        gold = [one.label for one in examples]
        run.scores[name] = score_labels(gold, [label_of(one) for one in found], positive_label)
        scores = {**run.scores[name], "runtime": round(time.perf_counter() - began, 1)}
        if not prompt.multi_label:
            scores["mean_score"] = float(np.mean([one["score"] for one in found]))
        results.update(_prefixed(name, scores))
    return results


def _prefixed(name: str, scores: Mapping[str, float]) -> dict[str, float]:
    return {f"{name}_{key}": value for key, value in scores.items()}
