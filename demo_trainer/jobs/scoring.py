"""Scoring a job's model on a test set, which the processes share."""

import time
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset

from ..analysis.mistakes import count_outcomes
from ..data.sentences import read_sentences
from ..data.texts import read_texts
from ..hub.run_record import RunRecord
from ..modeling.predictor import Predictor
from ..prompting.classifier import Classifier
from ..prompting.metrics import score_labels
from ..prompting.rows import check_scorable
from .process import scoring_precision


def score(
    predictor: Predictor, trainer: Any, args: Any, run: RunRecord, name: str, rows: Dataset
) -> dict[str, Any]:
    """The set's entries of `test_results.json`. Its scores also go into `run`."""
    if not isinstance(predictor, Classifier):
        output, gold = trainer.predict(rows, metric_key_prefix=name), read_sentences(rows)
        counts = count_outcomes(gold, trainer.task.decoder.decode_padded(output.predictions, gold))
        return {**output.metrics, **{f"{name}_{kind.replace(' ', '_')}": n for kind, n in counts.items()}}
    start, examples, prompt = time.perf_counter(), read_texts(rows), predictor.members[0].prompt
    check_scorable(examples, prompt)
    texts = [one.texts for one in examples]
    with PartialState().split_between_processes(texts) as share, scoring_precision(args):
        predicted = gather_object([found["label"] for found in predictor.stream(list(share))])
    positive_label = args.positive_label or args.preset(prompt.texts).positive_label
    run.scores[name] = score_labels([str(one.label) for one in examples], predicted, positive_label)
    scores = {**run.scores[name], "runtime": round(time.perf_counter() - start, 1)}
    return {f"{name}_{key}": value for key, value in scores.items()}
