"""Throughput and latency of tagging, and how they depend on the number of types."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...data.sentences import Sentence
from ...demonstrations.demonstration import Demonstration
from ...tagging.tagger import Tagger
from .contenders import NEED_BATCH_SIZE, Tag, load_contender, variant
from .timing import interleaved, seconds

_BATCH_SIZES = {"cpu": (1, 2, 4, 8, 16), "cuda": (1, 8, 32, 128, 512)}
_LATENCY_SENTENCES = 10


def best_batch_sizes(checkpoint: Path, device: str, texts: Sequence[str]) -> dict[str, int]:
    """The fastest batch size of each contender that needs one, found on some of the texts."""
    sizes, best = _BATCH_SIZES[device], {}
    pilot = texts[: 2 * sizes[-1]]
    for name in NEED_BATCH_SIZE:
        times = {}
        for size in sizes:
            tag = load_contender(name, checkpoint, device, size)
            tag(pilot[:size] if device == "cuda" else pilot[:1])
            times[size] = seconds(partial(tag, pilot))
        best[name] = min(times, key=times.__getitem__)
    return best


def measure_tagging(contenders: dict[str, Tag], texts: Sequence[str], repeats: int) -> dict[str, Any]:
    """Seconds for all the texts, and the median seconds for one text alone, in each round."""

    def latency(tag: Tag) -> float:
        return statistics.median(seconds(partial(tag, [text])) for text in texts[:_LATENCY_SENTENCES])

    for tag in contenders.values():
        tag(texts[:8])
    whole = {name: partial(seconds, partial(tag, texts)) for name, tag in contenders.items()}
    single = {name: partial(latency, tag) for name, tag in contenders.items()}
    throughput = interleaved(whole, repeats, "Throughput")
    return {"seconds": throughput, "latency": interleaved(single, repeats, "Latency")}


def measure_types(
    tagger: Tagger, pool: Sequence[Sentence], counts: Sequence[int], texts: Sequence[str], repeats: int
) -> dict[str, Any]:
    """Seconds for the texts beside demonstrations with more and more types."""
    demonstrations = {count: _with_types(tagger, pool, count) for count in counts}
    variants = {"none": variant(tagger.demonstration, "none")}
    for count, demonstration in demonstrations.items():
        variants.update({f"{name} {count}": variant(demonstration, name) for name in ("shared", "full")})
    jobs = {}
    for name, demonstration in variants.items():
        tag = Tagger(tagger.model, tagger.tokenizer, demonstration, precision="float32")
        tag(texts[:2])
        jobs[name] = partial(seconds, partial(tag, texts))
    return {
        "sentences": len(texts),
        "tokens": {str(count): len(one.input_ids) for count, one in demonstrations.items()},
        "seconds": interleaved(jobs, repeats, "Types"),
    }


def _with_types(tagger: Tagger, pool: Sequence[Sentence], count: int) -> Demonstration:
    """Only its length matters, so any corpus serves: each of `count` sentences stands for one type."""
    labelled = [sentence for sentence in pool if sentence.spans]
    support = [
        Sentence(sentence.words, (sentence.spans[0]._replace(type=str(number)),))
        for number, sentence in enumerate(random.Random(0).choices(labelled, k=count))
    ]
    own = tagger.demonstration
    built = Demonstration.from_dataset(support, tagger.tokenizer, max_length=own.max_length, share=0.75)
    return replace(own, text=built.text, input_ids=built.input_ids, window_overlap=built.window_overlap)
