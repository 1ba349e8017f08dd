"""The runs of the command line and the experiments: read the files, train, and cross-validate if asked."""

from collections.abc import Callable
from typing import Any

from ..classification.classifier import Classifier
from ..errors import DemoTrainerError
from ..prompting.config import PromptConfig
from ..tagging.config import DemoConfig
from ..tagging.tagger import Tagger
from ..training.config import RunConfig
from ..training.output import exclusive
from .classification_inputs import ClassificationInputs
from .files import CV_FILE, write_results
from .folds import assign_folds, cross_validate
from .inputs import Inputs, Splits
from .outcome import Model, Outcome
from .tagging_inputs import TaggingInputs
from .train_classifier import run_classification, run_ensemble
from .train_tagger import run_tagging


def tagger_from_files(inputs: TaggingInputs, args: DemoConfig) -> Outcome[Tagger]:
    splits = inputs.whole_splits(args)
    options = inputs.trainer_options(splits)
    return _train(run_tagging, inputs, inputs.sampled(splits), args, options)


def classifier_from_files(inputs: ClassificationInputs, args: PromptConfig) -> Outcome[Classifier]:
    splits = inputs.splits(args)
    options = inputs.trainer_options(splits)
    args = inputs.with_embedded_task(args)
    if inputs.ensemble_size == 1:
        return _train(run_classification, inputs, splits, args, options)
    if inputs.folds is not None:
        raise DemoTrainerError("Cross-validation trains single models. Drop --folds or --ensemble_size.")
    return run_ensemble(splits, args, inputs.model_name_or_path, inputs.ensemble_size, **options)


def _train(
    run: Callable[..., Outcome[Model]],
    inputs: Inputs,
    splits: Splits,
    args: RunConfig,
    options: dict[str, Any],
) -> Outcome[Model]:
    model = inputs.model_name_or_path
    if inputs.folds is None:
        return run(splits, args, model, **options)
    places = assign_folds(splits.support, inputs.folds, inputs.split_seed)  # A wrong number fails now.
    with exclusive(args):
        outcome = run(splits, args, model, **options)
        estimate = cross_validate(run, model, args, splits.support, places, options)
        write_results(args, estimate, CV_FILE)
    outcome.results["cross_validation"] = estimate
    return outcome
