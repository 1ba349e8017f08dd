"""What the types' names add. Only the head differs between the variants, so the text is encoded once."""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import torch
from scipy.special import softmax
from torch import Tensor

from ...data.label_words import read_label_words
from ...data.sampling import fixed_sample, k_shot_indices
from ...data.sentences import Sentence, read_sentences, span_types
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
from ...workflows.tagging_inputs import TaggingInputs
from .corpora import SPLIT_SEEDS


class Encoded(NamedTuple):
    sentences: Sequence[Sentence]
    tokenized: list[Tokenized]
    states: list[Tensor]

    def evidence(self, labels: LabelSet) -> Evidence:
        return Evidence.of(torch.cat(self.states), self.sentences, self.tokenized, labels)

    def tagged(self, head: Head, decoder: Decoder) -> list[Tagged]:
        return [
            Tagged.of(sentence, decoder.entities(softmax(head(states).numpy(), axis=1), tokenized))
            for sentence, tokenized, states in zip(*self, strict=True)
        ]


def score_names(job: TaggingInputs, args: DemoConfig, splits: int) -> dict[str, Any]:
    """Each variant's F1 without a demonstration, as a mean over the first `splits` support sets."""
    corpus, test = job.load("train"), job.load("test")
    if corpus is None or test is None:
        raise DataError(f"{job.dataset_name} needs a train file and a test file.")
    train = read_sentences(corpus)
    types = span_types(train)
    start = start_tagger(job.model_name_or_path, Support([], None, {one: [one] for one in types}), args, {})
    check_names(start, args)
    record, warm = start.demonstration, start.warm
    assert warm and warm.name_encoder
    labels, encoder = LabelSet(record.labels), Encoder(start.base.tokenizer, record)
    backend = StatesBackend(start.base.model.to(args.device), record, record.precision)

    def encode(sentences: Sequence[Sentence]) -> Encoded:
        tokenized = encoder.tokenize(sentences)
        states = read_units(backend, encoder, tokenized, backend.width)
        return Encoded(sentences, tokenized, [torch.from_numpy(one) for one in states])

    names = NameEncoder(warm.name_encoder)
    own_names = name_vectors(names, types)
    by_name, without_names = Prior(warm, labels, own_names), Prior(warm, labels, None)
    numbered = Prior(warm, labels, name_vectors(names, [f"T{at + 1}" for at in range(len(types))]))
    heads: dict[str, list[Head]] = defaultdict(list)
    heads["names"].append(by_name.head())
    if job.label_words:
        vectors = name_vectors(names, types, read_label_words(job.label_words, types))
        heads["words"].append(Prior(warm, labels, vectors).head())
    for seed in SPLIT_SEEDS[:splits]:
        one, five = (
            encode([train[at] for at in k_shot_indices(train, k, seed)]).evidence(labels) for k in (1, 5)
        )
        shuffled = Prior(warm, labels, own_names[deranged(len(types), seed)])
        variants = {
            "one": (one, by_name),
            "one_without": (one, without_names),
            "five": (five, by_name),
            "five_without": (five, without_names),
            "five_numbered": (five, numbered),
            "five_shuffled": (five, shuffled),
        }
        for variant, (evidence, prior) in variants.items():
            heads[variant].append(fit_head(evidence, labels, prior))

    scored, decoder = (
        encode(read_sentences(fixed_sample(test, job.max_test_samples))),
        Decoder.of(record, labels),
    )
    return {
        variant: {"f1": round(fmean(score_tagged(scored.tagged(head, decoder))["f1"] for head in own), 5)}
        for variant, own in heads.items()
    }


def deranged(count: int, seed: int) -> list[int]:
    """A random order in which nothing keeps its place, unless it is alone."""
    cycle = random.Random(seed).sample(range(count), count)
    return [cycle[cycle.index(at) - 1] for at in range(count)]
