"""Carrying out one run of a sweep. Its weights are gone when it ends."""

import contextlib
import gc
import io
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ... import __version__
from ...analysis.words import NRB_TYPES, WordPrediction, predict_entity_words, score_targets
from ...data.manifest import is_pinned
from ...errors import DataError
from ...jobs.classification import ClassificationJob, run_classification
from ...jobs.process import choose_precision, describe_hardware, quiet_libraries, scoring_precision
from ...jobs.tagging import TaggingJob, run_tagging
from ...prompting.config import PromptConfig
from ...tagging.config import DemoConfig
from ...tagging.tagger import Tagger
from ..setfit_run import run_setfit
from . import corpora
from .records import Record, Run

logger = logging.getLogger(__name__)

_EXAMPLE_WORDS = 40


@dataclass
class Workplace:
    """Where runs find their inputs. `local` settings, such as a model's folder, stay out of the records."""

    data_dir: str | None = None
    local: dict[str, Any] = field(default_factory=dict)

    def settings(self, run: Run) -> dict[str, Any]:
        """All that a job and its config need."""
        settings = {**run.settings, "data_dir": self.data_dir, **self.local}
        if "dataset_name" in settings:
            settings.update(corpora.corpus_settings(settings["dataset_name"], self.data_dir))
            settings["types"] = None if self.local else settings["types"]  # Stand-in data has its own.
        return settings


def execute(run: Run, place: Workplace, scratch: Path, optional_outputs: tuple[str, ...] = ()) -> Record:
    """`optional_outputs` are measured too if their data is there, to spare another experiment this run."""
    scratch.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    try:
        # The Trainer prints every log entry.
        with (
            TemporaryDirectory(dir=scratch) as folder,
            quiet_libraries(),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            record = _KINDS[run.kind](run, {**place.settings(run), "output_dir": folder}, optional_outputs)
    finally:
        if time.perf_counter() - start > 2:  # A tiny model is not worth the time that this takes.
            gc.collect()  # A trainer is in reference cycles, and holds several times the model's size.
    record.setdefault("seconds", {})["total"] = round(time.perf_counter() - start, 1)
    versions = {"demo-trainer": __version__, **{name: version(name) for name in ("transformers", "torch")}}
    return {**record, "versions": {**versions, **record.get("versions", {})}}


def build_job(job_class: Any, settings: dict[str, Any]) -> Any:
    return job_class(**{one.name: settings[one.name] for one in fields(job_class) if one.name in settings})


def build_settings(job_class: Any, config_class: Any, settings: dict[str, Any]) -> tuple[Any, Any]:
    job = build_job(job_class, settings)
    values = {"save_strategy": "no", "save_only_model": True, "disable_tqdm": True}
    values.update({name: value for name, value in settings.items() if not hasattr(job, name)})
    choose_precision(values, job.model_name_or_path, job.model_revision)
    if values.pop("score_in_training_precision", False):
        values["bf16_full_eval"] = values.get("bf16", False)
    return job, config_class(**values)


def _record(results: dict[str, Any]) -> Record:
    """Sort what a recipe writes to `test_results.json` into a record's fields."""
    measured = {key: value for key, value in results.items() if not key.endswith(("_runtime", "_per_second"))}
    return {
        "hardware": measured.pop("hardware"),
        "papers_split": measured.pop("papers_split"),
        "seconds": {
            key.removesuffix("_runtime"): round(results[key], 1)
            for key in results
            if key.endswith("_runtime")
        },
        "training": {key: value for key, value in measured.items() if not key.startswith("test_")},
        "scores": {key[5:]: round(value, 5) for key, value in measured.items() if key.startswith("test_")},
    }


def _tagging(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    size, data_dir, bias_sets = settings.pop("max_bias_samples", None), settings["data_dir"], {}
    if "name_bias" in (*run.outputs, *optional_outputs):
        try:
            bias_sets = {name: corpora.load_bias_set(name, data_dir, size) for name in corpora.BIAS_SETS}
        except DataError as error:
            if "name_bias" in run.outputs:
                raise
            logger.warning("NRB and WTS are not scored, so their experiments will repeat this run. %s", error)
    job, args = build_settings(TaggingJob, DemoConfig, settings)
    trainer, results = run_tagging(job, args)
    facts = trainer.current_run()
    is_papers = corpora.is_papers_split(run.settings["dataset_name"], job.data_dir)
    is_papers &= all(is_pinned(corpora.bias_file(name, job.data_dir)) for name in bias_sets)
    tokens = len(trainer.demonstration.input_ids)
    record = _record(
        {
            **results,
            "papers_split": is_papers,
            "steps": facts.steps,
            "precision": facts.precision,
            "demonstration_tokens": tokens,
        }
    )
    tagger = Tagger(trainer.model, trainer.processing_class)
    for name, rows in bias_sets.items():
        with scoring_precision(args):
            words = predict_entity_words(tagger, rows, NRB_TYPES)
        scores = score_targets(words)
        record["scores"].update(
            {f"{name}_{key}": round(scores[key], 5) for key in ("f1", "precision", "recall")}
        )
        record["scores"][f"{name}_samples"] = len(rows)
        record.setdefault("outputs", {}).setdefault("name_bias", {})[name] = _packed(words)
    return record


def _packed(words: list[WordPrediction]) -> dict[str, Any]:
    """One digit per word for its type, and probabilities in percent."""
    types = list(dict.fromkeys([*words[0].probabilities, *(one.gold for one in words)]))
    return {
        "types": types,
        "gold": "".join(str(types.index(one.gold)) for one in words),
        "predicted": "".join(str(types.index(one.predicted)) for one in words),
        "confidence": [round(100 * one.confidence) for one in words],
        "examples": [
            [one.sentence, one.word, *(round(100 * one.probabilities.get(type_, 0)) for type_ in types)]
            for one in words[:_EXAMPLE_WORDS]
        ],
    }


def _without_training(measure: Callable[[TaggingJob], dict[str, Any]]) -> Callable[..., Record]:
    def run_it(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
        is_papers = corpora.is_papers_split(run.settings["dataset_name"], settings["data_dir"])
        scores = measure(build_job(TaggingJob, settings))
        return {"hardware": describe_hardware("cpu"), "papers_split": is_papers, "scores": scores}

    return run_it


def _classification(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    return _record(run_classification(*build_settings(ClassificationJob, PromptConfig, settings))[1])


def _setfit(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    return {**_record(run_setfit(**settings)), "versions": {"setfit": version("setfit")}}


_KINDS: dict[str, Callable[[Run, dict[str, Any], tuple[str, ...]], Record]] = {
    "tagging": _tagging,
    "statistics": _without_training(corpora.corpus_statistics),
    "demonstrations": _without_training(corpora.describe_demonstrations),
    "classification": _classification,
    "setfit": _setfit,
}
