"""Few-shot learning with demonstrations for the Hugging Face Trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .data.corpus import load_corpus
    from .data.sampling import sample_k_shot
    from .data.texts import load_texts
    from .demonstrations.demonstration import Demonstration
    from .errors import DemoTrainerError
    from .jobs.distillation import DistillationTrainer
    from .jobs.training import train_tagger
    from .modeling.predictor import Predictor
    from .prompting.classifier import Classifier
    from .prompting.collator import PromptDataCollator
    from .prompting.config import PromptConfig
    from .prompting.ensemble import train_ensemble
    from .prompting.trainer import PromptTrainer
    from .tagging.collator import DemoDataCollator
    from .tagging.config import DemoConfig
    from .tagging.tagger import Tagger
    from .tagging.trainer import DemoTrainer
    from .teachers.cloze_teacher import ClozeTeacher
    from .teachers.teacher import Teacher

__all__ = [
    "Classifier",
    "ClozeTeacher",
    "DemoConfig",
    "DemoDataCollator",
    "DemoTrainer",
    "DemoTrainerError",
    "Demonstration",
    "DistillationTrainer",
    "Predictor",
    "PromptConfig",
    "PromptDataCollator",
    "PromptTrainer",
    "Tagger",
    "Teacher",
    "load_corpus",
    "load_texts",
    "sample_k_shot",
    "train_ensemble",
    "train_tagger",
]

_MODULES = {
    "load_texts": ".data.texts",
    "Classifier": ".prompting.classifier",
    "PromptConfig": ".prompting.config",
    "PromptDataCollator": ".prompting.collator",
    "PromptTrainer": ".prompting.trainer",
    "train_ensemble": ".prompting.ensemble",
    "DemoConfig": ".tagging.config",
    "DemoDataCollator": ".tagging.collator",
    "DemoTrainer": ".tagging.trainer",
    "DemoTrainerError": ".errors",
    "Demonstration": ".demonstrations.demonstration",
    "Tagger": ".tagging.tagger",
    "DistillationTrainer": ".jobs.distillation",
    "train_tagger": ".jobs.training",
    "Predictor": ".modeling.predictor",
    "ClozeTeacher": ".teachers.cloze_teacher",
    "Teacher": ".teachers.teacher",
    "load_corpus": ".data.corpus",
    "sample_k_shot": ".data.sampling",
}


def __getattr__(name: str) -> Any:
    # torch and transformers take seconds to import, so each name loads on first use.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
