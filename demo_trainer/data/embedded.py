"""A small corpus and a few reviews that ship with the package.

They are model-written and model-labelled. They show that things work and are no evidence of accuracy.
"""

from pathlib import Path

from datasets import Dataset

from ..errors import check_choice
from .corpus import load_corpus

DESCRIPTION = "demo-trainer embedded corpus (model-written, model-labelled)"

EXAMPLE_TEXTS = (
    "Jobs was born in America.",
    "Last spring, Siemens opened a laboratory near Lisbon.",
    "The Royal Society heard a lecture by Michael Faraday.",
)
EXAMPLE_REVIEWS = ("I would buy it again tomorrow.", "It fell apart within a week.")


def embedded_path(split: str) -> Path:
    check_choice("split", split, ("train", "validation", "test"))
    return Path(__file__).parent / "samples" / f"{split}.conll"


def reviews_path(split: str) -> Path:
    """Short reviews, labelled negative or positive."""
    return embedded_path(split).with_name(f"reviews-{split}.tsv")


def load_embedded(split: str) -> Dataset:
    """The `train`, `validation` or `test` sentences, with the types LOC, ORG and PER."""
    return load_corpus(embedded_path(split))
