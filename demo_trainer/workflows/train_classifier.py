"""Training a classifier, from the support set to the saved model."""

import time
from typing import Any

from transformers import TrainerState

from ..classification.classifier import Classifier
from ..classification.ensemble import finish_ensemble, train_ensemble
from ..classification.trainer import PromptTrainer
from ..modeling.loading import DEFAULT_MODEL, ModelSource
from ..prompting.config import PromptConfig
from ..training.output import exclusive
from .inputs import Splits
from .outcome import Outcome, announce, save_results
from .scoring import score_classifier, validate


def run_classification(
    splits: Splits, args: PromptConfig, model: ModelSource | None = None, save: bool = True, **options: Any
) -> Outcome[Classifier]:
    """Train a classifier, score it on the test sets, and save it in `args.output_dir`.

    Args:
        splits: The support set, and any validation and test sets.
        args: The method and its settings.
        model: What training starts from; by default the method's own model.
        save: Without it, the run stops after the training.
        **options: Passed to `PromptTrainer`.
    """
    # Read the support set, load the model, and choose the prompt or describe the classes.
    trainer = PromptTrainer(
        model, args, train_dataset=splits.support, eval_dataset=splits.validation, **options
    )

    with exclusive(args):
        announce(trainer.run, splits, args)
        began = time.perf_counter()

        # Learn. Only a sentence encoder has a head to fit: a prompt reads its label words at the mask.
        with trainer.training():
            trainer.train_layers()
            trainer.fit_head()
        seconds = time.perf_counter() - began
        classifier = trainer.predictor()
        if not save:
            return Outcome(classifier, {}, trainer.current_run())

        # Score and save. The weights go first, so that a failure while scoring does not cost the model.
        trainer.save_local()
        validate(trainer)
        scores = score_classifier(classifier, splits.tests, args, trainer.run)
        scores.update(_contrastive_log(trainer.state))
        classifier.run = trainer.current_run()
        results = save_results(scores, classifier.run, splits, args, seconds)
        trainer.finish()
    return Outcome(classifier, results, classifier.run)


def run_ensemble(
    splits: Splits, args: PromptConfig, model: str | None, size: int, **options: Any
) -> Outcome[Classifier]:
    """As `run_classification`, with `size` models that each have a template of their own."""
    with exclusive(args):
        began = time.perf_counter()
        unpushed = args.changed(push_to_hub=False)  # It is pushed once, with its scores.
        folder = train_ensemble(
            model or DEFAULT_MODEL, unpushed, splits.support, size, eval_dataset=splits.validation, **options
        )
        seconds = time.perf_counter() - began

        classifier = Classifier.from_pretrained(folder, device=args.device)
        run = classifier.run
        assert run is not None
        run.dataset, run.split_seed = splits.name, splits.split_seed
        scores = score_classifier(classifier, splits.tests, args, run)
        results = save_results(scores, run, splits, args, seconds)
        finish_ensemble(args, size, run)
    return Outcome(classifier, results, run)


def _contrastive_log(state: TrainerState) -> dict[str, list[float]]:
    logged = [entry for entry in state.log_history if "contrastive_loss" in entry]
    names = ("step", "contrastive_loss", "contrastive_floor") if logged else ()
    return {f"logged_{name}": [round(entry[name], 3) for entry in logged] for name in names}
