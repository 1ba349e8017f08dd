"""Scoring a run's model on a test set, which the processes share."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset
from sklearn.metrics import roc_auc_score

from ..analysis.mistakes import count_outcomes
from ..checkpoints.run_record import RunRecord
from ..classification.classifier import Classifier, label_of
from ..classification.metrics import score_labels
from ..classification.rows import check_scorable
from ..data.sentences import Sentence, read_sentences
from ..data.texts import read_texts
from ..prompting.config import PromptConfig
from ..tagging.decoding import Decoder, new_decoding
from ..tagging.metrics import score_spans
from ..tagging.trainer import DemoTrainer
from ..training.trainer import FewShotTrainer


def validate(trainer: FewShotTrainer) -> None:
    """Score the validation set, unless training has scored these very weights."""
    if trainer.eval_dataset is not None and not trainer.run.scores:
        trainer.evaluate()


def score_tagger(trainer: DemoTrainer, tests: Mapping[str, Dataset]) -> dict[str, Any]:
    """The entries of `test_results.json`. These and the validation scores also go into the run's record."""
    validate(trainer)
    results = {}
    for name, rows in tests.items():
        output = trainer.predict(rows, metric_key_prefix=name)
        details = _entity_details(trainer.decoder, output.predictions, read_sentences(rows))
        results.update(output.metrics)
        results.update(_prefixed(name, details))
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


def _entity_details(decoder: Decoder, predictions: np.ndarray, gold: Sequence[Sentence]) -> dict[str, float]:
    """The kinds of mistake, and how well the entities' scores tell right from wrong."""
    found, scores, is_right = [], [], []
    for rows, one in zip(decoder.unpadded(predictions, gold), gold, strict=True):
        known = decoder.rules.spans(one.words, one.line_starts)
        found.append(decoder.decode(rows, one.line_starts, known))
        scores += decoder.scores(rows, found[-1], one.line_starts, known)
        is_right += [span in one.spans for span in found[-1]]
    details: dict[str, float] = {kind.replace(" ", "_"): n for kind, n in count_outcomes(gold, found).items()}
    if len(set(is_right)) == 2:
        details.update(mean_score=float(np.mean(scores)), score_auc=float(roc_auc_score(is_right, scores)))
    if decoder.settings.decoder != "argmax":
        alone = Decoder(
            decoder.labels, new_decoding("argmax", decoder.settings.multiline_types), decoder.rules
        )
        details["argmax_f1"] = score_spans(gold, alone.decode_padded(predictions, gold))["f1"]
    return details
