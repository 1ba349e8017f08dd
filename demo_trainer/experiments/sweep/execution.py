"""Carrying out one run of a sweep. Its weights are gone when it ends, unless it has a folder."""

import contextlib
import gc
import io
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.metrics import roc_auc_score

from ...analysis.agreement import compare_by_word
from ...analysis.words import NRB_TYPES, WordPrediction, predict_entity_words, score_targets
from ...checkpoints.run_record import package_versions
from ...data.manifest import is_pinned
from ...data.rows import read_sentences
from ...data.sampling import fixed_sample
from ...data.unlabeled import read_unlabeled
from ...errors import DataError
from ...modeling.loading import DEFAULT_MODEL
from ...prompting.config import PromptConfig
from ...tagging.config import DemoConfig
from ...workflows.classification_inputs import ClassificationInputs
from ...workflows.from_files import classifier_from_files, tagger_from_files
from ...workflows.hardware import choose_precision, describe_hardware
from ...workflows.tagging_inputs import TaggingInputs
from ..process import quiet_libraries
from ..raw_text import measure_raw_text
from ..setfit_run import run_setfit
from . import ablations, corpora, heads
from .catalogue import PLAIN_TAGGER
from .records import Record, Run, to_record
from .smoke import STAND_IN_WARM_START

logger = logging.getLogger(__name__)

_EXAMPLE_WORDS = 40
_ON_THE_CHECKPOINT = {"pipeline": compare_by_word, "raw_text": measure_raw_text}


@dataclass
class Workplace:
    """Where runs find their inputs. `local` settings, such as a model's folder, stay out of the records."""

    folder: Path
    data_dir: str | None = None
    local: dict[str, Any] = field(default_factory=dict)
    is_stand_in: bool = False

    def settings(self, run: Run) -> dict[str, Any]:
        """All that a job and its config need."""
        found = corpora.corpus_settings(run.settings, self.data_dir) if "dataset_name" in run.settings else {}
        if self.is_stand_in:
            found.pop("types", None)  # Such data has its own.
        if self.is_stand_in and run.kind in ("names", "sizes"):
            found["warm_start"] = str(Path(self.local["model_name_or_path"], STAND_IN_WARM_START))
        if run.folder:
            found.update(output_dir=str(self.folder / run.folder), overwrite_output_dir=True)
        own = {name: value for name, value in run.settings.items() if name != "corpus_folder"}
        return {**own, "data_dir": self.data_dir, **found, **self.local}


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
            record = _KINDS[run.kind](run, {"output_dir": folder, **place.settings(run)}, optional_outputs)
    finally:
        if time.perf_counter() - start > 2:  # A tiny model is not worth the time that this takes.
            gc.collect()  # A trainer is in reference cycles, and holds several times the model's size.
    record.setdefault("seconds", {})["total"] = round(time.perf_counter() - start, 1)
    return {**record, "versions": {**package_versions(), **record.get("versions", {})}}


def setting_names(kind: str) -> set[str]:
    """The settings that a run of this kind can have."""
    classes: tuple[type, type]
    if kind in ("classification", "setfit"):
        own, classes = {"out_of_scope_file"}, (ClassificationInputs, PromptConfig)
    else:
        own, classes = (
            {"max_bias_samples", "pool_size", "count", "splits", "sizes"},
            (TaggingInputs, DemoConfig),
        )
    names = {one.name for settings in classes for one in fields(settings)}
    return names | own | {"corpus_folder", "precision", "score_in_training_precision"}


def build_job(job_class: Any, settings: dict[str, Any]) -> Any:
    settings = {"model_name_or_path": DEFAULT_MODEL, **settings}
    return job_class(**{one.name: settings[one.name] for one in fields(job_class) if one.name in settings})


def build_settings(job_class: Any, config_class: Any, settings: dict[str, Any]) -> tuple[Any, Any]:
    job = build_job(job_class, settings)
    values = {"save_strategy": "no", "save_only_model": True, "disable_tqdm": True}
    values.update(PLAIN_TAGGER if config_class is DemoConfig else {})
    values.update({name: value for name, value in settings.items() if not hasattr(job, name)})
    # YAML reads `eval_strategy: no` as false.
    values.update({name: "no" for name in values if name.endswith("_strategy") and not values[name]})
    if job.validation_file:
        values.setdefault("checkpoint_selection", "validation")
    choose_precision(values, job.model_name_or_path, job.model_revision)
    if values.pop("score_in_training_precision", False):
        values["bf16_full_eval"] = values.get("bf16", False)
    return job, config_class(**values)


def _tagging(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    size, data_dir, bias_sets = settings.pop("max_bias_samples", None), settings["data_dir"], {}
    if "name_bias" in (*run.outputs, *optional_outputs):
        try:
            bias_sets = {name: corpora.load_bias_set(name, data_dir, size) for name in corpora.BIAS_SETS}
        except DataError as error:
            if "name_bias" in run.outputs:
                raise
            logger.warning("NRB and WTS are not scored, so their experiments will repeat this run. %s", error)
    job, args = build_settings(TaggingInputs, DemoConfig, settings)
    outcome = tagger_from_files(job, args)
    tagger, estimate = outcome.predictor, outcome.results.pop("cross_validation", None)
    record = to_record(outcome.results, demonstration_tokens=len(tagger.demonstration.input_ids))
    if estimate:
        low, high = estimate["f1_interval"]
        record["scores"].update(cv_f1=round(estimate["f1"], 5), cv_low=round(low, 5), cv_high=round(high, 5))
    is_pinned_bias = all(is_pinned(corpora.bias_file(name, data_dir)) for name in bias_sets)
    record["papers_split"] = is_pinned_bias and corpora.is_papers_split(run.settings, data_dir)
    for output in _ON_THE_CHECKPOINT.keys() & run.outputs:
        sample = read_sentences(fixed_sample(job.load("test"), job.max_test_samples))
        record["outputs"] = {output: _ON_THE_CHECKPOINT[output](args.output_dir, sample)}
        record["scores"].update(record["outputs"][output])
    for name, rows in bias_sets.items():
        with args.scoring_autocast():
            words = predict_entity_words(tagger, rows, NRB_TYPES)
        scores = {**score_targets(words), "samples": len(rows)}
        for key in ("f1", "precision", "recall", "samples"):
            record["scores"][f"{name}_{key}"] = round(scores[key], 5)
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


def _without_training(measure: Callable[[TaggingInputs], dict[str, Any]]) -> Callable[..., Record]:
    def run_it(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
        is_papers = corpora.is_papers_split(run.settings, settings["data_dir"])
        scores = measure(build_job(TaggingInputs, settings))
        return {"hardware": describe_hardware("cpu"), "papers_split": is_papers, "scores": scores}

    return run_it


def _ablation(measure: Callable[..., dict[str, Any]], *options: str) -> Callable[..., Record]:
    """`options` are the settings that `measure` takes itself."""

    def run_it(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
        own = {name: settings.pop(name) for name in options}
        job, args = build_settings(TaggingInputs, DemoConfig, settings)
        scores, is_papers = measure(job, args, **own), corpora.is_papers_split(run.settings, job.data_dir)
        return {"hardware": describe_hardware(args.device), "papers_split": is_papers, "scores": scores}

    return run_it


def _classification(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    out_of_scope = settings.pop("out_of_scope_file", None)
    job, args = build_settings(ClassificationInputs, PromptConfig, settings)
    outcome = classifier_from_files(job, args)
    record = to_record(outcome.results)
    if out_of_scope:
        sets = job.splits(args).tests["test"]["text"], read_unlabeled(out_of_scope)
        with args.scoring_autocast():
            inside, outside = (
                outcome.predictor.predict_probabilities(rows).max(axis=1).tolist() for rows in sets
            )
        auc = roc_auc_score([1] * len(inside) + [0] * len(outside), inside + outside)
        record["scores"].update(scope_auc=round(auc, 5), out_of_scope_score=round(fmean(outside), 5))
    return record


def _setfit(run: Run, settings: dict[str, Any], optional_outputs: tuple[str, ...]) -> Record:
    return {**to_record(run_setfit(**settings)), "versions": {"setfit": version("setfit")}}


_KINDS: dict[str, Callable[[Run, dict[str, Any], tuple[str, ...]], Record]] = {
    "tagging": _tagging,
    "statistics": _without_training(corpora.corpus_statistics),
    "demonstrations": _without_training(corpora.describe_demonstrations),
    "classification": _classification,
    "setfit": _setfit,
    "names": _ablation(heads.score_names, "splits"),
    "sizes": _ablation(heads.score_sizes, "sizes"),
    "suggestions": _ablation(ablations.score_suggestions, "pool_size", "count"),
}
