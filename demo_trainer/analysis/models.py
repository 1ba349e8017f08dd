"""Loading a checkpoint whose task is not known beforehand."""

from dataclasses import asdict
from typing import Any

from ..checkpoints.run_record import digest
from ..demonstrations.record import find_file, record_task
from ..demonstrations.tokenization import FILE_NAME
from ..errors import CheckpointError
from ..modeling.predictor import Predictor


def checkpoint_task(name_or_path: str, revision: str | None = None) -> str:
    """The task that its record names. An ordinary token-classification model has none, and is a tagger."""
    record = find_file(name_or_path, FILE_NAME, revision=revision)
    if record is None and find_file(name_or_path, "config.json", revision=revision) is None:
        advice = "Name the --output_dir of a finished training run."
        raise CheckpointError(f"{name_or_path} holds no model. {advice}")
    return "tagging" if record is None else str(record_task(record))


def load_any(name_or_path: str, backend: str = "torch", **options: Any) -> Predictor:
    """A `Tagger` or a `Classifier`."""
    if checkpoint_task(name_or_path, options.get("revision")) == "tagging":
        from ..tagging.tagger import Tagger

        return Tagger.from_pretrained(name_or_path, backend=backend, **options)
    from ..classification.classifier import Classifier

    return Classifier.from_pretrained(name_or_path, backend=backend, **options)


def model_version(model: Predictor) -> str:
    """A name that changes when a model is trained anew. Label Studio asks again only then."""
    return f"demo-trainer-{digest(asdict(model.run))[:8]}" if model.run else "demo-trainer"
