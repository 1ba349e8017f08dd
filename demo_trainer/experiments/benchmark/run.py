"""One benchmark run: prepare a checkpoint, then measure each part on it."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import torch
from datasets import Dataset
from transformers import PreTrainedModel

from ...data.corpus import load_corpus
from ...data.rows import read_sentences
from ...data.sampling import fixed_sample, sample_k_shot
from ...data.sentences import Sentence
from ...demonstrations.tokenizer import DemoTokenizer, load_tokenizer
from ...errors import DemoTrainerError
from ...modeling.shared_attention import ARCHITECTURES, supports_sharing
from ...tagging.config import DemoConfig
from ...tagging.metrics import score_spans
from ...tagging.tagger import Tagger
from ...tagging.trainer import DemoTrainer
from ...workflows.hardware import describe_hardware
from ..process import quiet_libraries
from .contenders import TITLES, load_contender
from .memory import measure_memory, measure_stream
from .settings import Settings
from .tagging import best_batch_sizes, measure_tagging, measure_types
from .training import measure_training

logger = logging.getLogger(__name__)


def run_benchmark(settings: Settings) -> dict[str, Any]:
    """Every measurement of every round. The result holds no text of the corpus."""
    device = settings.device or ("cuda" if torch.cuda.is_available() else "cpu")
    if device == "cuda" and not torch.cuda.is_available():
        raise DemoTrainerError("There is no CUDA device. Pass --device cpu.")
    corpus = load_corpus(Path(settings.test_file))
    pool = load_corpus(Path(settings.train_file)) if settings.train_file else corpus
    support = sample_k_shot(pool, settings.k_shot, settings.split_seed)
    sample, parts, repeats = fixed_sample(corpus, settings.sentences), settings.parts, settings.repeats
    texts = _shuffled_texts(sample)
    fewer = texts[: max(1, len(texts) // 4)]
    names = [name for name in TITLES if not name.startswith("onnx_")]
    has_contenders = "tagging" in parts or "memory" in parts
    with_onnx = has_contenders and _onnx_can_run(device)
    packages = ["torch", "transformers", *["onnxruntime"] * with_onnx]
    names += ["onnx_float32", "onnx_int8"] if with_onnx else []

    with TemporaryDirectory() as scratch, quiet_libraries():
        checkpoint = Path(scratch, "tagger")
        is_trained = isinstance(load_tokenizer(settings.model_name_or_path), DemoTokenizer)
        tagger = _shared_tagger(settings.model_name_or_path, support, device, scratch)
        tagger.save_pretrained(checkpoint, onnx=with_onnx)
        results: dict[str, Any] = {
            "model_type": tagger.model.config.model_type,
            "parameters": cast(PreTrainedModel, tagger.model).num_parameters(),
            "hardware": describe_hardware(device),
            "versions": {name: version(name) for name in packages},
            "sentences": len(texts),
            "repeats": repeats,
            "demonstration_tokens": len(tagger.demonstration.input_ids),
        }
        sizes = best_batch_sizes(checkpoint, device, texts) if has_contenders else {}
        if "tagging" in parts:
            loaded = {name: load_contender(name, checkpoint, device, sizes.get(name, 1)) for name in names}
            results["tagging"] = {"batch_sizes": sizes, **measure_tagging(loaded, texts, repeats)}
            if is_trained:
                scored = [name for name in names if name.startswith(("shared", "argmax", "onnx_"))]
                results["tagging"]["f1"] = {one: _f1(loaded[one], read_sentences(sample)) for one in scored}
            del loaded
        if "training" in parts:
            results["training"] = measure_training(checkpoint, support, device, repeats)
        if "types" in parts:
            results["types"] = measure_types(tagger, read_sentences(pool), settings.types, fewer, repeats)
        if "memory" in parts:
            peaks = measure_memory(names, checkpoint, device, fewer, sizes)
            results["memory"] = {"sentences": len(fewer), "peaks": peaks}
        if "stream" in parts:
            everything = _shuffled_texts(corpus)
            results["stream"] = measure_stream(checkpoint, device, everything, settings.sentences)
    return results


def _shuffled_texts(dataset: Dataset) -> list[str]:
    """Any first few of them are a fair sample."""
    texts = [" ".join(words) for words in dataset["tokens"]]
    random.Random(0).shuffle(texts)
    return texts


def _onnx_can_run(device: str) -> bool:
    installed = all(find_spec(package) for package in ("onnx", "onnxscript", "onnxruntime"))
    if device != "cpu" or not installed:
        logger.info("ONNX is left out: it is measured on the CPU, and needs the extra demo-trainer[onnx].")
    return device == "cpu" and installed


def _shared_tagger(name: str, support: Dataset, device: str, scratch: str) -> Tagger:
    """A trained model as it is; a base model with a new head, as speed does not depend on the weights."""
    args = DemoConfig(output_dir=scratch, demo_attention="shared", use_cpu=device == "cpu")
    trainer = DemoTrainer(name, args, train_dataset=support)
    if not supports_sharing(trainer.model.config) or not trainer.demonstration.input_ids:
        raise DemoTrainerError(
            f"{name} cannot share a demonstration. Name a base model, or a tagger with a demonstration, "
            f"of one of these architectures: {', '.join(ARCHITECTURES)}."
        )
    if trainer.demonstration.attention != "shared":
        logger.warning("%s was trained with full attention, so its F1 here is not what it can reach.", name)
    shared = replace(trainer.demonstration, attention="shared", placement="before")
    return Tagger(trainer.model, trainer.processing_class, shared)


def _f1(tagger: Any, sentences: Sequence[Sentence]) -> float:
    return score_spans(sentences, tagger.predict_spans([one.words for one in sentences]))["f1"]
