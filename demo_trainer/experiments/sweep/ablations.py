"""Runs whose variants share a stage, such as a first tagger. Each scores all of them, on validation data."""

import gc
import random
from collections.abc import Sequence
from typing import cast

from datasets import Dataset

from ...analysis.mistakes import count_outcomes
from ...data.corpus import to_dataset
from ...data.rows import read_sentences
from ...data.sampling import fixed_sample, sample_k_shot
from ...data.schemes import Span
from ...data.sentences import Sentence, span_types
from ...errors import DataError
from ...tagging.config import DemoConfig
from ...tagging.metrics import score_spans
from ...tagging.tagger import Tagger
from ...tagging.trainer import DemoTrainer
from ...workflows.suggestion import rank_readings
from ...workflows.tagging_inputs import TaggingInputs


def _load(job: TaggingInputs) -> tuple[Dataset, Dataset, list[Sentence]]:
    """The train file, the support set, and the sentences to score."""
    train, validation = job.load("train"), job.load("validation")
    if train is None or validation is None:
        raise DataError(f"{job.dataset_name} needs a train file and a validation file.")
    gold = read_sentences(fixed_sample(validation, job.max_validation_samples))
    return train, sample_k_shot(train, job.k_shot or 5, job.split_seed), gold


def _score(gold: Sequence[Sentence], spans: Sequence[Sequence[Span]]) -> dict[str, float]:
    return {"f1": round(score_spans(gold, spans)["f1"], 5), **count_outcomes(gold, spans)}


def score_suggestions(
    job: TaggingInputs, args: DemoConfig, pool_size: int, count: int
) -> dict[str, dict[str, float]]:
    """The support set alone, and with `count` random or suggested sentences, tagged as in the corpus."""
    train, dataset, gold = _load(job)
    support, scores = read_sentences(dataset), {}
    taken = {one.words for one in (*support, *gold)}
    pool = list({one.words: one for one in read_sentences(train) if one.words not in taken}.values())
    random.Random(job.split_seed).shuffle(pool)

    def train_with(name: str, added: Sequence[Sentence]) -> Tagger:
        gc.collect()  # The last trainer is in reference cycles.
        rows = to_dataset([*support, *added], span_types([*support, *added]))
        trainer = DemoTrainer(job.model_name_or_path, args, train_dataset=rows)
        trainer.train()
        tagger = cast(Tagger, trainer.predictor())
        spans = tagger.predict_spans([one.words for one in gold])
        scores[name] = {**_score(gold, spans), "words": sum(len(one.words) for one in added)}
        return tagger

    ranks = rank_readings(train_with("none", []).read(pool[:pool_size]), count)
    train_with("random", pool[: min(count, pool_size)])
    train_with("suggested", [pool[at] for at in ranks])
    return scores
