"""Scoring a trained model on labelled data, keeping what a report of its mistakes needs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product
from statistics import fmean
from typing import Any

from tqdm.auto import tqdm

from ..classification.classifier import Classifier, label_of
from ..classification.metrics import score_labels
from ..classification.rows import check_scorable
from ..data.labels import as_tuple
from ..data.rows import read_sentences
from ..data.schemes import Span
from ..data.sentences import Sentence, span_types
from ..data.texts import LabelledText, read_texts
from ..tagging.decoding import Tagged
from ..tagging.metrics import score_tagged
from ..tagging.tagger import Tagger
from .mistakes import KINDS, Outcome, compare_spans, confusion, count_outcomes

logger = logging.getLogger(__name__)

THRESHOLDS = (0, 0.3, 0.5, 0.7, 0.9)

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


def evaluate_tagger(tagger: Tagger, dataset: object) -> Evaluation:
    """Score what `tagger` returns for each row's raw text, or for its words if it has no text."""
    sentences = read_sentences(dataset)
    warn_of_unseen_types(sentences, tagger)
    everything = tag_with_progress(tagger, sentences)
    tagged = [one.judged() for one in everything]
    compared = [TaggedMistake(gold, spans, compare_spans(gold.spans, spans)) for gold, spans, _ in tagged]
    outcomes = [outcome for one in compared for outcome in one.outcomes]
    kinds = count_outcomes([one.sentence for one in tagged], [one.spans for one in tagged])
    leaks = {threshold: uncovered_share(everything, threshold) for threshold in THRESHOLDS}
    uncovered = {f"uncovered_at_{threshold}": share for threshold, share in leaks.items()}
    shares = ", ".join(f"{share:.1%} at {threshold}" for threshold, share in leaks.items())
    return Evaluation(
        f"{len(sentences)} sentences. Entities: {', '.join(f'{kinds[kind]} {kind}' for kind in KINDS)}.\n"
        f"Mentions that redaction would leave partly readable, by threshold: {shares}.",
        {**score_tagged(tagged), **uncovered, "samples": len(sentences)},
        confusion(outcomes),
        [one for one in compared if any(outcome.kind != "right" for outcome in one.outcomes)],
    )


def tag_with_progress(
    tagger: Tagger, sentences: Sequence[Sentence], disable: bool | None = None
) -> list[Tagged]:
    """By default, only a terminal shows the bar."""
    tagged: list[Tagged] = []
    with tqdm(desc="Scoring", total=len(sentences), unit="text", disable=disable) as bar:
        for start in range(0, len(sentences), _BETWEEN_UPDATES):
            tagged += tagger.tag_sentences(sentences[start : start + _BETWEEN_UPDATES])
            bar.update(len(tagged) - start)
    return tagged


def warn_of_unseen_types(sentences: Sequence[Sentence], tagger: Tagger) -> None:
    if unseen := sorted(set(span_types(sentences)) - set(tagger.types)):
        message = "The model has the types %s. Entities of the types %s count as missed."
        logger.warning(message, tagger.types, unseen)


def uncovered_share(tagged: Sequence[Tagged], threshold: float) -> float:
    """The share of gold mentions with a character that no entity of that score covers. Any type will do."""
    leaks = []
    for sentence, spans, scores in tagged:
        kept = (span for span, score in zip(spans, scores, strict=True) if score >= threshold)
        covered = {at for start, end, _ in kept for at in range(start, end)}
        leaks += [not covered.issuperset(range(start, end)) for start, end, _ in sentence.spans]
    return fmean(leaks) if leaks else 0.0


def entity_details(tagged: Sequence[Tagged]) -> dict[str, float]:
    """The kinds of mistake, and how well the entities' scores tell right from wrong."""
    from sklearn.metrics import roc_auc_score

    tagged = [one.judged() for one in tagged]
    kinds = count_outcomes([one.sentence for one in tagged], [one.spans for one in tagged])
    details: dict[str, float] = {kind.replace(" ", "_"): count for kind, count in kinds.items()}
    scores, is_right, lengths = [], [], []
    for sentence, spans, own in tagged:
        gold = set(sentence.spans)
        scores += own
        is_right += [span in gold for span in spans]
        lengths += [min(3, span.end - span.start) for span in spans]
    if len(set(is_right)) == 2:
        details.update(mean_score=fmean(scores), score_auc=float(roc_auc_score(is_right, scores)))
    for length in sorted(set(lengths)):
        is_so_long = [one == length for one in lengths]
        details[f"mean_score_of_length_{length}"] = fmean(compress(scores, is_so_long))
        details[f"precision_of_length_{length}"] = fmean(compress(is_right, is_so_long))
    return details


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
