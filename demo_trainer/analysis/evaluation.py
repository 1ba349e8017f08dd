"""Scoring a trained model on labelled data, keeping what a report of its mistakes needs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from tqdm.auto import tqdm

from ..classification.classifier import Classifier, label_of
from ..classification.metrics import score_labels
from ..classification.rows import check_scorable
from ..data.labels import as_tuple
from ..data.schemes import Span
from ..data.sentences import Sentence, read_sentences, span_types
from ..data.texts import LabelledText, read_texts
from ..tagging.metrics import score_spans
from ..tagging.tagger import Tagger
from .mistakes import KINDS, Outcome, compare_spans, confusion, count_outcomes

logger = logging.getLogger(__name__)

_BETWEEN_UPDATES = 512
_NO_LABEL = "(none)"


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
            predicted += [one.judged(tagger.decoder.decode_sentence(scores, one)) for scores, one in found]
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
    examples = read_texts(dataset, multi_label=classifier.multi_label)
    check_scorable(examples, classifier.members[0].prompt)
    found = []
    with tqdm(total=len(examples), unit="text", disable=None, leave=False) as bar:
        for start in range(0, len(examples), _BETWEEN_UPDATES):
            found += classifier([one.texts for one in examples[start : start + _BETWEEN_UPDATES]])
            bar.update(len(found) - start)
    return compare_labels(examples, found)


def compare_labels(examples: Sequence[LabelledText], found: Sequence[Any]) -> Evaluation:
    """Of several labels, a missed one is confused with each spurious one, or else with none."""
    predicted = [*map(label_of, found)]
    scores = score_labels([one.label for one in examples], predicted)
    pairs: Counter[tuple[str, str]] = Counter()
    mistakes = []
    for one, label, prediction in zip(examples, predicted, found, strict=True):
        gold, own = as_tuple(one.label), as_tuple(label)
        pairs.update((name, name) for name in gold if name in own)
        if gold != own:
            missed, spurious = ([name for name in a if name not in b] for a, b in ((gold, own), (own, gold)))
            pairs.update(product(missed or [_NO_LABEL], spurious or [_NO_LABEL]))
            listed = prediction if isinstance(prediction, list) else [prediction]
            score = min((entry["score"] for entry in listed), default=0.0)
            right, given = (";".join(names) or _NO_LABEL for names in (gold, own))
            mistakes.append(LabelledMistake(one.texts, right, given, score))
    titles = {"accuracy": "Accuracy", "f1": "mean F1", "matthews": "Matthews correlation"}
    if "micro_f1" in scores:
        titles = {"micro_f1": "Micro F1", "macro_f1": "macro F1", "accuracy": "all labels right"}
    overall = (f"{title} {100 * scores[key]:.1f}" for key, title in titles.items())
    summary = f"{len(examples)} texts. {', '.join(overall)}."
    return Evaluation(summary, scores, pairs, sorted(mistakes, key=lambda one: -one.score))
