"""Carrying out one run of a sweep. Its weights are gone when it ends."""

import gc
import time
from collections.abc import Callable
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ... import __version__
from ...prompting.config import PromptConfig
from ..classification_run import ClassificationJob, run_classification
from ..process import choose_precision, quiet_libraries
from ..setfit_run import run_setfit
from .records import Record, Run


def execute(run: Run, data_dir: str | None, scratch: Path, **local: Any) -> Record:
    """`local` settings, such as a model's folder, apply on top and stay out of the record."""
    scratch.mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    try:
        with TemporaryDirectory(prefix=f"{run.name}.", dir=scratch) as folder, quiet_libraries():
            settings = {**run.settings, **local, "data_dir": data_dir, "output_dir": folder}
            record = _KINDS[run.kind](settings, run.outputs)
    finally:
        gc.collect()  # A trainer is in reference cycles, and holds several times the model's size.
    record["seconds"]["total"] = round(time.perf_counter() - start, 1)
    versions = {"demo-trainer": __version__, **{name: version(name) for name in ("transformers", "torch")}}
    return {**record, "versions": {**versions, **record.get("versions", {})}}


def build_settings(job_class: Any, config_class: Any, settings: dict[str, Any]) -> tuple[Any, Any]:
    values = {"save_strategy": "no", "save_only_model": True, "disable_tqdm": True, **settings}
    job = job_class(**{one.name: values.pop(one.name) for one in fields(job_class) if one.name in values})
    choose_precision(values, job.model_name_or_path, job.model_revision)
    if values.pop("score_in_training_precision", False):
        values["bf16_full_eval"] = values.get("bf16", False)
    return job, config_class(**values)


def _record(results: dict[str, Any]) -> Record:
    """Sort what a recipe writes to `test_results.json` into a record's fields."""
    timing = ("_runtime", "_per_second")
    return {
        "hardware": results.pop("hardware"),
        "papers_split": results.pop("papers_split"),
        "seconds": {
            key.removesuffix("_runtime"): results[key] for key in results if key.endswith("_runtime")
        },
        "training": {
            key: results[key] for key in results if not key.startswith("test_") and not key.endswith(timing)
        },
        "scores": {
            key.removeprefix("test_"): round(value, 5)
            for key, value in results.items()
            if key.startswith("test_") and not key.endswith(timing)
        },
    }


def _classification(settings: dict[str, Any], outputs: tuple[str, ...]) -> Record:
    return _record(run_classification(*build_settings(ClassificationJob, PromptConfig, settings))[1])


def _setfit(settings: dict[str, Any], outputs: tuple[str, ...]) -> Record:
    return {**_record(run_setfit(**settings)), "versions": {"setfit": version("setfit")}}


_KINDS: dict[str, Callable[[dict[str, Any], tuple[str, ...]], Record]] = {
    "classification": _classification,
    "setfit": _setfit,
}
