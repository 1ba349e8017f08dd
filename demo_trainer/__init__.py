"""Few-shot learning with demonstrations for the Hugging Face Trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .data.corpus import load_corpus
    from .data.sampling import sample_k_shot
    from .demonstrations.demonstration import Demonstration
    from .errors import DemoTrainerError
    from .tagging.collator import DemoDataCollator
    from .tagging.config import DemoConfig
    from .tagging.tagger import Tagger
    from .tagging.trainer import DemoTrainer

__all__ = [
    "DemoConfig",
    "DemoDataCollator",
    "DemoTrainer",
    "DemoTrainerError",
    "Demonstration",
    "Tagger",
    "load_corpus",
    "sample_k_shot",
]

_MODULES = {
    "DemoConfig": ".tagging.config",
    "DemoDataCollator": ".tagging.collator",
    "DemoTrainer": ".tagging.trainer",
    "DemoTrainerError": ".errors",
    "Demonstration": ".demonstrations.demonstration",
    "Tagger": ".tagging.tagger",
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
