"""Scoring a trained model on labelled data, keeping what a report of its mistakes needs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tqdm.auto import tqdm

from ..data.schemes import Span
from ..data.sentences import Sentence, read_sentences, span_types
from ..data.texts import read_texts
from ..prompting.classifier import Classifier
from ..prompting.metrics import score_labels
from ..prompting.rows import check_scorable
from ..tagging.metrics import score_spans
from ..tagging.tagger import Tagger
from .mistakes import KINDS, Outcome, compare_spans, confusion, count_outcomes

logger = logging.getLogger(__name__)

_BETWEEN_UPDATES = 512


@dataclass
class TaggedMistake:
    sentence: Sentence
    predicted: list[Span]
    outcomes: list[Outcome]


@dataclass
class LabelledMistake:
    texts: tuple[str, ...]
    gold: str
    predicted: str
    score: float


@dataclass
class Evaluation:
    """`scores` has the keys of the trainers' metrics. `confusion` counts gold against predicted."""

    summary: str
    scores: dict[str, float]
    confusion: Counter[tuple[str, str]]
    mistakes: Sequence[TaggedMistake | LabelledMistake]

    def per_type(self) -> list[list[str]]:
        """A table, with its header."""
        names = [key.removesuffix("_support") for key in self.scores if key.endswith("_support")]
        keys = {**{name: f"{name}_" for name in names}, **({"(all)": ""} if "recall" in self.scores else {})}
        total = sum(self.scores[f"{name}_support"] for name in names)
        rows = [
            [
                name,
                *(f"{100 * self.scores[key + one]:.1f}" for one in ("f1", "precision", "recall")),
                str(self.scores.get(f"{key}support", total)),
            ]
            for name, key in keys.items()
        ]
        return [["Type", "F1", "Precision", "Recall", "Gold"], *rows]


def evaluate_tagger(tagger: Tagger, dataset: Any) -> Evaluation:
    sentences = read_sentences(dataset)
    if unseen := sorted(set(span_types(sentences)) - set(tagger.types)):
        logger.warning(
            "The model has the types %s. Entities of the types %s count as missed.",
            tagger.types,
            unseen,
        )
    predicted = []
    with tqdm(total=len(sentences), unit="sentence", disable=None, leave=False) as bar:
        for start in range(0, len(sentences), _BETWEEN_UPDATES):
            part = sentences[start : start + _BETWEEN_UPDATES]
            found = zip(tagger.predict_probabilities([one.words for one in part]), part, strict=True)
            predicted += [tagger.decoder.decode_sentence(scores, one) for scores, one in found]
            bar.update(len(predicted) - start)
    compared = [
        TaggedMistake(one, spans, compare_spans(one.spans, spans))
        for one, spans in zip(sentences, predicted, strict=True)
    ]
    outcomes = [outcome for one in compared for outcome in one.outcomes]
    kinds = count_outcomes(sentences, predicted)
    return Evaluation(
        f"{len(sentences)} sentences. Entities: {', '.join(f'{kinds[kind]} {kind}' for kind in KINDS)}.",
        {**score_spans(sentences, predicted), "samples": len(sentences)},
        confusion(outcomes),
        [one for one in compared if any(outcome.kind != "right" for outcome in one.outcomes)],
    )


def evaluate_classifier(classifier: Classifier, dataset: Any) -> Evaluation:
    examples = read_texts(dataset)
    check_scorable(examples, classifier.members[0].prompt)
    rows: list[LabelledMistake] = []
    with tqdm(total=len(examples), unit="text", disable=None, leave=False) as bar:
        for start in range(0, len(examples), _BETWEEN_UPDATES):
            part = examples[start : start + _BETWEEN_UPDATES]
            found = zip(part, classifier.stream([one.texts for one in part]), strict=True)
            rows += [
                LabelledMistake(one.texts, str(one.label), best["label"], best["score"])
                for one, best in found
            ]
            bar.update(len(part))
    scores = score_labels([one.gold for one in rows], [one.predicted for one in rows])
    overall = {"Accuracy": "accuracy", "mean F1": "f1", "Matthews correlation": "matthews"}
    return Evaluation(
        f"{len(rows)} texts. "
        f"{', '.join(f'{title} {100 * scores[key]:.1f}' for title, key in overall.items())}.",
        scores,
        Counter((one.gold, one.predicted) for one in rows),
        sorted((one for one in rows if one.gold != one.predicted), key=lambda one: -one.score),
    )
