"""Few-shot learning with demonstrations for the Hugging Face Trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .classification.classifier import Classifier as Classifier
    from .classification.ensemble import train_ensemble as train_ensemble
    from .classification.trainer import PromptTrainer as PromptTrainer
    from .data.corpus import load_corpus as load_corpus
    from .data.sampling import sample_k_shot as sample_k_shot
    from .data.texts import load_texts as load_texts
    from .demonstrations.demonstration import Demonstration as Demonstration
    from .errors import DemoTrainerError as DemoTrainerError
    from .modeling.predictor import Predictor as Predictor
    from .prompting.collator import PromptDataCollator as PromptDataCollator
    from .prompting.config import PromptConfig as PromptConfig
    from .tagging.collator import DemoDataCollator as DemoDataCollator
    from .tagging.config import DemoConfig as DemoConfig
    from .tagging.tagger import Tagger as Tagger
    from .tagging.trainer import DemoTrainer as DemoTrainer
    from .teachers.cloze_teacher import ClozeTeacher as ClozeTeacher
    from .teachers.teacher import Teacher as Teacher
    from .workflows.distillation import DistillationTrainer as DistillationTrainer
    from .workflows.train_tagger import train_tagger as train_tagger

_MODULES = {
    "load_texts": ".data.texts",
    "Classifier": ".classification.classifier",
    "PromptConfig": ".prompting.config",
    "PromptDataCollator": ".prompting.collator",
    "PromptTrainer": ".classification.trainer",
    "train_ensemble": ".classification.ensemble",
    "DemoConfig": ".tagging.config",
    "DemoDataCollator": ".tagging.collator",
    "DemoTrainer": ".tagging.trainer",
    "DemoTrainerError": ".errors",
    "Demonstration": ".demonstrations.demonstration",
    "Tagger": ".tagging.tagger",
    "DistillationTrainer": ".workflows.distillation",
    "train_tagger": ".workflows.train_tagger",
    "Predictor": ".modeling.predictor",
    "ClozeTeacher": ".teachers.cloze_teacher",
    "Teacher": ".teachers.teacher",
    "load_corpus": ".data.corpus",
    "sample_k_shot": ".data.sampling",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    # torch and transformers take seconds to import, so each name loads on first use.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
