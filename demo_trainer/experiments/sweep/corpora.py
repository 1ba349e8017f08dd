"""The tagging corpora as Zhang et al. 2022 use them, and what is measured on them without training."""

import hashlib
from pathlib import Path
from statistics import fmean

from datasets import Dataset

from ...data.corpus import load_corpus
from ...data.manifest import is_pinned
from ...data.rows import read_sentences
from ...data.sampling import fixed_sample, k_shot_indices, sample_k_shot
from ...data.sentences import span_types
from ...demonstrations.demonstration import Demonstration
from ...demonstrations.modes import MODES
from ...demonstrations.tokenizer import load_stock_tokenizer
from ...errors import DataError
from ...modeling.loading import DEFAULT_MODEL
from ...workflows.files import corpus_folder
from ...workflows.tagging_inputs import TaggingInputs
from .records import Settings

SPLIT_SEEDS = (11, 42, 55, 87, 21)
BIAS_SETS = ("nrb", "wts")

_TYPES = {
    "ontonotes5": "EVENT FAC GPE LANGUAGE LAW LOC NORP ORG PERSON PRODUCT WORK_OF_ART".split(),
    "conll2000": "ADJP ADVP NP PP SBAR VP".split(),
}
_HUB_COPIES = {"conll2003": "eriktks/conll2003", "conll2000": "eriktks/conll2000"}


def corpus_settings(settings: Settings, data_dir: str | None) -> Settings:
    """Where a run finds its corpus and its files. Unless it names some, it takes the paper's types."""
    name, files = settings["dataset_name"], [key for key in settings if key.endswith("_file")]
    if kind := settings.get("corpus_folder"):
        if (folder := corpus_folder(kind, name, data_dir)) is None:
            raise DataError(f"{name} needs a data folder that has {kind}/{name}. Pass --data_dir.")
        return {"dataset_name": None, **{key: str(folder / settings[key]) for key in files}}
    types = settings.get("types", None if files else _TYPES.get(name.rpartition("/")[2]))
    if folder := corpus_folder("tagging", name, data_dir):
        return {"types": types, **{key: str(folder / settings[key]) for key in files}}
    if files or not (name in _HUB_COPIES or "/" in name):
        raise _needs_folder(name)
    return {"types": types, "dataset_name": _HUB_COPIES.get(name, name)}


def is_papers_split(settings: Settings, data_dir: str | None) -> bool:
    """On the other two corpora, the same seeds draw other support sets than the paper's."""
    folder = settings.get("dataset_name") == "conll2003" and corpus_folder("tagging", "conll2003", data_dir)
    return isinstance(folder, Path) and all(is_pinned(folder / f"{split}.txt") for split in ("train", "test"))


def _needs_folder(name: str) -> DataError:
    advice = "Build one with `demo-trainer prepare-data`, and pass --data_dir."
    return DataError(f"{name} needs a data folder. {advice}")


def bias_file(name: str, data_dir: str | None) -> Path:
    folder = corpus_folder("tagging", name, data_dir)
    if folder is None:
        raise _needs_folder(name)
    return folder / "test.txt"


def load_bias_set(name: str, data_dir: str | None, size: int | None) -> Dataset:
    return fixed_sample(load_corpus(bias_file(name, data_dir)), size)


def corpus_statistics(job: TaggingInputs) -> dict[str, float | list[int]]:
    train, test = read_sentences(job.load("train")), read_sentences(job.load("test"))
    tokenizer = load_stock_tokenizer(job.model_name_or_path or DEFAULT_MODEL)
    texts = [" ".join(one.words) for one in test]
    rows = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    return {
        "types": len(span_types(train)),
        "words": round(fmean(len(one.words) for one in test), 2),
        "tokens": round(fmean(map(len, rows)), 2),
        "support": [len(k_shot_indices(train, job.k_shot or 5, seed)) for seed in SPLIT_SEEDS],
        "test": len(test),
    }


def build_demonstrations(job: TaggingInputs) -> dict[str, Demonstration]:
    support = sample_k_shot(job.load("train"), job.k_shot or 5, job.split_seed)
    tokenizer = load_stock_tokenizer(job.model_name_or_path or DEFAULT_MODEL)
    return {
        mode: Demonstration.from_dataset(support, tokenizer, mode, share=0.75)
        for mode in MODES
        if mode != "none"
    }


def describe_demonstrations(job: TaggingInputs) -> dict[str, dict[str, int | str]]:
    """Lengths and hashes: a record holds no text of a corpus."""
    return {
        mode: {"tokens": len(one.input_ids), "sha256": hashlib.sha256(one.text.encode()).hexdigest()}
        for mode, one in build_demonstrations(job).items()
    }
