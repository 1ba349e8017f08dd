"""What the loop's choice of texts gains over random ones, and how right its own estimate is."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...data.corpus import load_corpus
from ...data.rows import read_sentences
from ...data.sentences import Sentence, span_types
from ...errors import DataError
from ...labeling.answers import Answer, checked_answer
from ...labeling.entities import EntityTask, TaggedReading
from ...labeling.pool import Item, pool_of
from ...labeling.session import Session
from ...labeling.store import Store
from ...labeling.tasks import Model
from ...workflows.files import corpus_folder

CORPORA = ("conll2003", "wikigold", "wnut17", "bc5cdr", "mit_movie", "crossner_ai")

_RANDOM_DRAWS = 3  # For each run of the loop.


class Corpus(NamedTuple):
    pool: list[Sentence]
    scored: list[Sentence]


class RememberingTask(EntityTask):
    """It reads each text once, however many runs need it."""

    def __init__(self, model: str | None = None, warm_start: str = "auto") -> None:
        super().__init__([], model, warm_start)
        self.known: dict[str, TaggedReading] = {}

    def read(self, texts: Sequence[str]) -> list[TaggedReading]:
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, super().read(new), strict=True))
        return [replace(self.known[text]) for text in texts]


def load_samples(name: str, data_dir: str | None, split: str, pool_size: int, scored_size: int) -> Corpus:
    """Fixed random samples of distinct sentences.

    Without a validation file, other training sentences serve. For a test, validation ones fill a small pool.
    """
    folder = corpus_folder("tagging", name, data_dir)
    if folder is None:
        raise DataError(f"{name} needs a data folder. Build one with `demo-trainer prepare-data`.")
    train = _shuffled(folder / "train.txt")
    if split == "test" and len(train) < pool_size and (folder / "validation.txt").exists():
        train += _shuffled(folder / "validation.txt")
    pool, path = train[:pool_size], folder / f"{split}.txt"
    others = _shuffled(path) if split == "test" or path.exists() else train[pool_size:]
    taken = {one.text for one in pool}
    return Corpus(pool, [one for one in others if one.text not in taken][:scored_size])


def _shuffled(path: Path) -> list[Sentence]:
    distinct = list({one.text: one for one in read_sentences(load_corpus(path))}.values())
    return random.Random(0).sample(distinct, len(distinct))


def simulate(task: RememberingTask, corpus: Corpus, answers: int, seed: int) -> dict[str, float | None]:
    """One run from the types' names. The seed draws four fifths of the pool, so that runs differ."""
    rng = random.Random(seed)
    task.read([one.text for one in (*corpus.pool, *corpus.scored)])
    gold = {one.text: one for one in rng.sample(corpus.pool, 4 * len(corpus.pool) // 5)}
    types = {name: [name] for name in span_types(corpus.pool)}

    with TemporaryDirectory() as folder:
        store = Store(Path(folder, "labels.jsonl"), task.kind)
        session = Session(pool_of(map(Item, gold)), store, task, types, seed)
        for _ in range(answers):
            question = session.next()
            if question is None:
                break
            session.learner.catch_up()  # As it does while the user reads.
            session.answer(question.item.key, gold[question.item.text].character_spans())
    words = sum(len(gold[one.item.text].words) for one in store.answers.values())
    estimate = session.quality().overall

    def fitted_to(sentences: Sequence[Sentence]) -> float:
        given: list[Answer] = [
            checked_answer(task.kind, Item(one.text), one.character_spans(), types) for one in sentences
        ]
        model = task.fit(types, given, task.read([one.text for one in sentences]), None)
        return _f1(task, model, corpus.scored)

    draws = [rng.sample(list(gold.values()), len(gold)) for _ in range(_RANDOM_DRAWS)]
    return {
        "names_f1": fitted_to([]),
        "loop_f1": _f1(task, session.learner.model(latest=True), corpus.scored),
        "random_f1": fmean(fitted_to(draw[:answers]) for draw in draws),
        "random_words_f1": fmean(fitted_to(_with_words(draw, words)) for draw in draws),
        "loop_words": words,
        "random_words": fmean(len(one.words) * answers for one in gold.values()),
        "estimate": estimate and estimate.f1,
        "estimate_low": estimate and estimate.low,
        "estimate_high": estimate and estimate.high,
    }


def _with_words(sentences: Sequence[Sentence], words: int) -> Sequence[Sentence]:
    """The first ones, until they have at least so many words."""
    totals = accumulate(len(one.words) for one in sentences)
    return sentences[: 1 + sum(total < words for total in totals)]


def _f1(task: RememberingTask, model: Model, sentences: Sequence[Sentence]) -> float:
    """An entity is right if its characters and its type are."""
    right = total = 0
    for one, reading in zip(sentences, task.read([one.text for one in sentences]), strict=True):
        found, gold = model.suggest(reading), one.character_spans()
        right += len(found.keys() & gold)
        total += len(found) + len(gold)
    return 2 * right / max(1, total)
