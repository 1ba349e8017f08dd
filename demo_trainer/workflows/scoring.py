"""Scoring a job's model on a test set, which the processes share."""

import time
from collections.abc import Sequence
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
from ..modeling.predictor import Predictor
from ..tagging.decoding import Decoder, new_decoding
from ..tagging.metrics import score_spans
from .hardware import scoring_precision


def score(
    predictor: Predictor, trainer: Any, args: Any, run: RunRecord, name: str, rows: Dataset
) -> dict[str, Any]:
    """The set's entries of `test_results.json`. Its scores also go into `run`."""
    if not isinstance(predictor, Classifier):
        output, gold = trainer.predict(rows, metric_key_prefix=name), read_sentences(rows)
        scores = _entity_details(trainer.task.decoder, output.predictions, gold)
        return {**output.metrics, **{f"{name}_{key}": value for key, value in scores.items()}}
    start, examples, prompt = time.perf_counter(), read_texts(rows), predictor.members[0].prompt
    check_scorable(examples, prompt)
    texts = [one.texts for one in examples]
    with PartialState().split_between_processes(texts) as share, scoring_precision(args):
        found = gather_object(list(predictor.stream(list(share))))
    labels, predicted = [one.label for one in examples], [*map(label_of, found)]
    positive_label = args.positive_label or args.preset(prompt.texts).positive_label
    run.scores[name] = score_labels(labels, predicted, positive_label)
    scores = {**run.scores[name], "runtime": round(time.perf_counter() - start, 1)}
    if not prompt.multi_label:
        scores["mean_score"] = float(np.mean([one["score"] for one in found]))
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
