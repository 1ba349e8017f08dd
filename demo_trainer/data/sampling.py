"""Drawing a support set, and a fixed sample of a test set."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from datasets import Dataset

from ..errors import DataError, DemoTrainerError
from .corpus import load_corpus
from .labels import as_tuple
from .rows import read_sentences
from .schemes import Span
from .sentences import Sentence
from .sources import DataSource
from .texts import holds_texts, read_texts

logger = logging.getLogger(__name__)


def sample_k_shot(dataset: DataSource, k: int, seed: int = 42) -> Dataset:
    """Draw sentences until every type has `k` mentions; of a classification set, `k` rows per label.

    This is the greedy sampler of Zhang et al. 2022. It visits the rarest type first, and counts
    every mention of a drawn sentence, so frequent types can end with more than `k`. The rows
    come in the paper's order, which the seed fixes.

    Args:
        dataset: A dataset of `load_corpus` or `load_texts`, or anything that `load_corpus` reads.
        k: The number of mentions of each type, or of rows of each label.
        seed: Fixes the draw.

    Example:
        >>> from demo_trainer.data.embedded import load_embedded
        >>> len(sample_k_shot(load_embedded("train"), k=1, seed=42)) <= 3
        True
    """
    if not isinstance(dataset, Dataset):
        dataset = load_corpus(dataset)
    if holds_texts(dataset.column_names):
        # To the sampler, a labelled text is a sentence with a mention for each label.
        rows = (as_tuple(one.label) for one in read_texts(dataset))
        as_sentences = [Sentence((), tuple(Span(0, 0, label) for label in row)) for row in rows]
        return dataset.select(k_shot_indices(as_sentences, k, seed))
    return dataset.select(k_shot_indices(read_sentences(dataset), k, seed))


def k_shot_indices(sentences: Sequence[Sentence], k: int, seed: int) -> list[int]:
    if k < 1:
        raise DemoTrainerError(f"k is {k}. Ask for at least 1 mention per type.")
    # A sentence is listed once per mention, which weights the draw as the paper does.
    candidates: dict[str, list[int]] = defaultdict(list)
    for index, sentence in enumerate(sentences):
        for span in sentence.spans:
            candidates[span.type].append(index)
    if not candidates:
        raise DataError("The dataset has no entity to sample: every tag is O. Check the tag column.")
    rng = random.Random(seed)
    chosen: set[int] = set()
    counts: Counter[str] = Counter()
    for type_, indices in sorted(candidates.items(), key=lambda item: len(item[1])):
        if len(indices) < k:
            message = "%s has only %d mentions, fewer than k=%d. Taking them all."
            logger.warning(message, type_, len(indices), k)
        while counts[type_] < min(k, len(indices)):
            index = rng.choice(indices)
            if index not in chosen:
                chosen.add(index)
                counts.update(span.type for span in sentences[index].spans)
    # The paper's support sets are in the order of this set, which is the same in every CPython process.
    # Ties between equally frequent mentions follow it, so any other order gives other demonstrations.
    return list(chosen)


def fixed_sample(dataset: Dataset, size: int | None) -> Dataset:
    """At most `size` rows, in file order. The choice is random, and the same in every run."""
    if size is None or size >= len(dataset):
        return dataset
    if size < 1:
        raise DemoTrainerError(f"The sample size is {size}. Ask for at least 1 sentence.")
    return dataset.select(sorted(random.Random(0).sample(range(len(dataset)), size)))
