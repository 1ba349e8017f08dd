"""What a run says of itself: at its start, and in `test_results.json`."""

import logging
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..checkpoints.run_record import RunRecord
from ..modeling.predictor import Predictor
from ..training.config import RunConfig
from .files import CV_FILE, write_results
from .hardware import describe_hardware
from .inputs import Splits

logger = logging.getLogger(__name__)

Model = TypeVar("Model", bound=Predictor, covariant=True)


@dataclass(frozen=True)
class Outcome(Generic[Model]):
    """`results` is what was written to `test_results.json`."""

    predictor: Model
    results: dict[str, Any]
    run: RunRecord


def announce(run: RunRecord, splits: Splits, args: RunConfig) -> None:
    """Name the data in the run's record, and the hardware in the log."""
    run.dataset, run.split_seed = splits.name, splits.split_seed
    logger.info("Training on %s.", describe_hardware(args.device))


def save_results(
    scores: dict[str, Any], run: RunRecord, splits: Splits, args: RunConfig, seconds: float
) -> dict[str, Any]:
    """Write the scores with the facts of the run, in place of those of an earlier model in the folder."""
    facts = {
        "method": getattr(args, "method", None),
        "checkpoint_selection": run.checkpoint_selection,
        "train_samples": run.sentences,
        "unlabeled_samples": run.distillation.get("unlabeled_sentences") or None,
        "papers_split": splits.is_papers,
        "steps": run.steps,
        "precision": run.precision,
        "hardware": describe_hardware(args.device),
        "train_runtime": round(seconds, 1),
    }
    results = scores | {key: value for key, value in facts.items() if value is not None}
    write_results(args, None, CV_FILE)
    write_results(args, results if splits.tests else None)
    return results
