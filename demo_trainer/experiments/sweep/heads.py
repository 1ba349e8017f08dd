"""Runs in which only the head differs between the variants, so that the text is encoded once."""

import gc
import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import torch
from scipy.special import softmax
from torch import Tensor

from ...data.label_words import read_label_words
from ...data.rows import read_sentences
from ...data.sampling import fixed_sample, k_shot_indices
from ...data.sentences import Sentence, span_types
from ...errors import DataError
from ...modeling.names import NameEncoder
from ...tagging.backends import StatesBackend
from ...tagging.config import DemoConfig
from ...tagging.decoding import Decoder, Tagged
from ...tagging.encoding import Encoder, Tokenized
from ...tagging.head import Evidence, Head
from ...tagging.labels import LabelSet
from ...tagging.metrics import score_tagged
from ...tagging.preparation import start_tagger
from ...tagging.prior import Prior, fit_head, name_vectors
from ...tagging.reading import read_units
from ...tagging.starting import Support, check_names
from ...tagging.trainer import DemoTrainer
from ...workflows.tagging_inputs import TaggingInputs
from .corpora import SPLIT_SEEDS


class Encoded(NamedTuple):
    sentences: Sequence[Sentence]
    tokenized: list[Tokenized]
    states: list[Tensor]

    def first(self, count: int) -> "Encoded":
        return Encoded(self.sentences[:count], self.tokenized[:count], self.states[:count])


class WarmEncoder:
    """The warm model of a run, without a demonstration, and the sentences that it is scored on."""

    def __init__(self, job: TaggingInputs, args: DemoConfig, types: list[str], test: list[Sentence]) -> None:
        start = start_tagger(
            job.model_name_or_path, Support([], None, {one: [one] for one in types}), args, {}
        )
        check_names(start, args)
        assert start.warm and start.warm.name_encoder
        record, self._warm = start.demonstration, start.warm
        self.labels = LabelSet(record.labels)
        self.names = NameEncoder(start.warm.name_encoder)
        self._encoder, self._decoder = Encoder(start.base.tokenizer, record), Decoder.of(record, self.labels)
        self._backend = StatesBackend(start.base.model.to(args.device), record, record.precision)
        self._test = self.encode(test)

    def encode(self, sentences: Sequence[Sentence]) -> Encoded:
        tokenized = self._encoder.tokenize(sentences)
        states = read_units(self._backend, self._encoder, tokenized, self._backend.width)
        return Encoded(sentences, tokenized, [torch.from_numpy(one) for one in states])

    def head(self, vectors: Tensor | None, support: Encoded | None = None) -> Head:
        """From the vectors of the names, and from labelled sentences."""
        prior = Prior(self._warm, self.labels, vectors)
        if not (support and support.sentences):
            return prior.head()
        evidence = Evidence.of(torch.cat(support.states), support.sentences, support.tokenized, self.labels)
        return fit_head(evidence, self.labels, prior)

    def f1(self, head: Head) -> float:
        tagged = [
            Tagged.of(sentence, self._decoder.entities(softmax(head(states).numpy(), axis=1), tokenized))
            for sentence, tokenized, states in zip(*self._test, strict=True)
        ]
        return round(score_tagged(tagged)["f1"], 5)


def _load(job: TaggingInputs) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and those to score. If one file gives both, they have none in common."""
    corpus, scored = job.load("train"), job.load("test")
    if corpus is None or scored is None:
        raise DataError(f"{job.dataset_name} needs a train file and a test file.")
    train, test = read_sentences(corpus), read_sentences(fixed_sample(scored, job.max_test_samples))
    if len(corpus) == len(scored) and corpus[0] == scored[0]:
        taken = {one.words for one in test}
        train = [one for one in train if one.words not in taken]
    return train, test


def score_names(job: TaggingInputs, args: DemoConfig, splits: int) -> dict[str, Any]:
    """What the types' names add: each variant's F1, as a mean over the first `splits` support sets."""
    train, test = _load(job)
    types = span_types(train)
    model = WarmEncoder(job, args, types, test)
    names = name_vectors(model.names, types)
    given = read_label_words(job.label_words, types) if job.label_words else None
    words = name_vectors(model.names, types, given)
    numbers = name_vectors(model.names, [f"T{at + 1}" for at in range(len(types))])
    heads = defaultdict(list, names=[model.head(names)], words=[model.head(words)])
    for seed in SPLIT_SEEDS[:splits]:
        one, five = (model.encode([train[at] for at in k_shot_indices(train, k, seed)]) for k in (1, 5))
        heads["one_without"].append(model.head(None, one))
        heads["one"].append(model.head(names, one))
        heads["five_without"].append(model.head(None, five))
        heads["five"].append(model.head(names, five))
        heads["five_words"].append(model.head(words, five))
        heads["five_numbered"].append(model.head(numbers, five))
        heads["five_shuffled"].append(model.head(names[deranged(len(types), seed)], five))
    return {variant: {"f1": round(fmean(map(model.f1, own)), 5)} for variant, own in heads.items()}


def deranged(count: int, seed: int) -> list[int]:
    """A random order in which nothing keeps its place, unless it is alone."""
    cycle = random.Random(seed).sample(range(count), count)
    return [cycle[cycle.index(at) - 1] for at in range(count)]


def score_sizes(job: TaggingInputs, args: DemoConfig, sizes: str) -> dict[str, Any]:
    """The F1 from so many random sentences, if there are. With `frozen_layers`, layers are trained."""
    train, test = _load(job)
    types = span_types(train)
    counts = [count for count in map(int, str(sizes).split()) if count <= len(train)]
    drawn = random.Random(args.seed).sample(train, len(train))[: max(counts)]
    if args.frozen_layers is not None:
        return {str(count): _train_layers(job, args, drawn[:count], test) for count in counts}
    model = WarmEncoder(job, args, types, test)
    names, pool = name_vectors(model.names, types), model.encode(drawn)
    return {str(count): model.f1(model.head(names, pool.first(count))) for count in counts}


def _train_layers(job: TaggingInputs, args: DemoConfig, train: list[Sentence], test: list[Sentence]) -> float:
    gc.collect()  # The last trainer is in reference cycles.
    trainer = DemoTrainer(job.model_name_or_path, args, train_dataset=train)
    trainer.train()
    return round(score_tagged(list(trainer.predictor().tag_sentences(test)))["f1"], 5)
