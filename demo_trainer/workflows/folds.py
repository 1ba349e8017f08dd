"""Cross-validation: how good a model is, where there is no test set."""

import gc
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset

from ..analysis.intervals import f1_interval
from ..classification.classifier import Classifier, label_of
from ..data.alignment import in_characters
from ..data.formats.inline import write_inline
from ..data.labels import as_tuple
from ..data.rows import read_sentences
from ..data.schemes import Span
from ..data.texts import holds_texts, read_texts
from ..errors import DemoTrainerError
from ..tagging.tagger import Tagger
from ..training.config import RunConfig
from .inputs import Splits
from .outcome import Outcome

logger = logging.getLogger(__name__)

Run = Callable[..., Outcome[Any]]  # `run_tagging` or `run_classification`.


class _Example(NamedTuple):
    """`answers` are labels, or spans of the characters of `text`."""

    key: tuple[str, ...]
    answers: Sequence[Any]
    text: str


def _examples(support: Dataset) -> list[_Example]:
    if holds_texts(support.column_names):
        return [_Example(one.texts, as_tuple(one.label), " ".join(one.texts)) for one in read_texts(support)]
    return [_Example(one.words, one.character_spans(), one.text) for one in read_sentences(support)]


def _type(answer: Any) -> str:
    return answer.type if isinstance(answer, Span) else answer


def assign_folds(support: Dataset | None, folds: int, seed: int) -> list[int]:
    """Equal texts stay together, and the examples of each type are spread over the folds."""
    examples = _examples(support) if support else []
    counts = Counter(_type(answer) for one in examples for answer in one.answers)
    rarest = {
        one.key: min(((counts[_type(a)], _type(a)) for a in one.answers), default=(0, "")) for one in examples
    }
    if not 1 < folds <= sum(count > 0 for count, _ in rarest.values()):
        raise DemoTrainerError(
            f"--folds is {folds}. Ask for at least 2, and at most one per labelled example."
        )
    keys = list(rarest)
    shuffled = (keys[at] for at in np.random.default_rng(seed).permutation(len(keys)))
    places = {key: at % folds for at, key in enumerate(sorted(shuffled, key=rarest.__getitem__))}
    return [places[one.key] for one in examples]


def cross_validate(
    run: Run,
    model: str | None,
    args: RunConfig,
    support: Dataset,
    places: Sequence[int],
    options: Mapping[str, Any],
) -> dict[str, Any]:
    """Each example is predicted by a model that was trained without its fold. `options` go to `run`."""
    examples, folds = _examples(support), max(places) + 1
    found: dict[int, Sequence[Any]] = {}
    for fold in range(folds):
        logger.info("Cross-validation: fold %d of %d.", fold + 1, folds)
        held = [at for at, place in enumerate(places) if place == fold]
        rest = support.select([at for at, place in enumerate(places) if place != fold])
        predictor = _train_without(support.select(held), rest, run, model, args, options)
        found.update(zip(held, _predict(predictor, support.select(held)), strict=True))
        del predictor
        gc.collect()  # A trainer is in reference cycles, and holds several times the model's size.
    pairs = [(set(one.answers), set(found[at])) for at, one in enumerate(examples)]
    types = sorted({_type(answer) for gold, _ in pairs for answer in gold})
    tags = not holds_texts(support.column_names)
    return {
        "folds": folds,
        "samples": len(examples),
        **_scores(pairs, None),
        "types": {type_: _scores(pairs, type_) for type_ in types},
        "disputed": [
            _dispute(one, found[at], tags) for at, one in enumerate(examples) if pairs[at][0] != pairs[at][1]
        ],
    }


def _train_without(
    held: Dataset, rest: Dataset, run: Run, model: str | None, args: RunConfig, options: Mapping[str, Any]
) -> Tagger | Classifier:
    if "held_out" in options:  # The unlabelled text may have the fold's sentences too.
        unseen = [one.key if "tokens" in held.column_names else one.key[0] for one in _examples(held)]
        options = {**options, "held_out": [*options["held_out"], *unseen]}
    with TemporaryDirectory() as folder:
        return run(Splits(rest), args.for_scratch_run(folder), model, save=False, **options).predictor


def _predict(predictor: Tagger | Classifier, held: Dataset) -> list[Any]:
    if isinstance(predictor, Classifier):
        return [as_tuple(label_of(one)) for one in predictor([list(one.texts) for one in read_texts(held)])]
    tagged = (one.judged() for one in predictor.tag_sentences(read_sentences(held)))
    return [in_characters(one.spans, one.sentence.written()[1]) for one in tagged]


def _scores(pairs: Sequence[tuple[set[Any], set[Any]]], type_: str | None) -> dict[str, Any]:
    """Over all types it is the micro average, which for one label per text is the accuracy."""
    rows = ([gold & own, gold - own, own - gold] for gold, own in pairs)
    counts = np.array([[sum(type_ in (None, _type(one)) for one in part) for part in row] for row in rows])
    right, missed, spurious = counts.sum(axis=0).tolist()
    return {
        "f1": 2 * right / (2 * right + missed + spurious),
        "f1_interval": f1_interval(counts[:, 0], counts[:, 1] + counts[:, 2]),
        "precision": right / max(1, right + spurious),
        "recall": right / (right + missed),
        "support": right + missed,
    }


def _dispute(example: _Example, found: Sequence[Any], tags: bool) -> dict[str, str]:
    text = example.text

    def shown(answers: Sequence[Any]) -> str:
        if not tags:
            return "; ".join(answers) or "(none)"
        return write_inline(text, answers)

    return {"text": text, "labelled": shown(example.answers), "predicted": shown(found)}
