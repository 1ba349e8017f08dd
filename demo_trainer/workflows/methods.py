"""Which classification method suits the data and the model, where the user has named none."""

from pathlib import Path
from typing import Any, NamedTuple

from ..checkpoints import checkpoints
from ..classification.pooling import is_sentence_encoder
from ..data.texts import has_label_lists, read_texts, used_labels
from ..prompting.prompt import Prompt
from .classification_inputs import ClassificationInputs

PROMPTS = "lmbff_supcon"

_MOST_PROMPTED_CLASSES = 6  # Each adds a demonstration to every input. The paper has no more.


class Choice(NamedTuple):
    method: str
    reason: str


def choose_method(inputs: ClassificationInputs, settings: dict[str, Any]) -> Choice:
    """`settings` are the fields of `PromptConfig` that the user has given."""
    if resumed := _resumed_checkpoint(settings):
        return Choice(Prompt.from_pretrained(resumed).method, "the run that is resumed has it")
    if inputs.unlabeled_file:
        return Choice("contrastive", "it learns from unlabelled text")
    if inputs.is_embedded(settings.get("task")) or settings.get("task") or inputs.ensemble_size > 1:
        return Choice(PROMPTS, "the task has a template")
    support = read_texts(inputs.training_rows)
    if has_label_lists(support):
        return Choice("contrastive", "texts have several labels")
    if len(support[0].texts) == 2:
        return Choice(PROMPTS, "the inputs are pairs")
    prompt_settings = ("template", "further_templates", "label_words", "second_view", "step_order", "demo_")
    if given := [name for name in settings if name.startswith(prompt_settings)]:
        return Choice(PROMPTS, f"{given[0]} is a setting of prompts")
    if inputs.model_name_or_path is None:
        return Choice("contrastive", "it suits most sets of single texts")
    if (classes := len(used_labels(support))) > _MOST_PROMPTED_CLASSES:
        return Choice("contrastive", f"{classes} classes are too many for a prompt")
    hub = {"revision": inputs.model_revision, "token": settings.get("hub_token")}
    if is_sentence_encoder(inputs.model_name_or_path, **hub):
        return Choice("contrastive", "the model is a sentence encoder")
    return Choice(PROMPTS, "there are few classes, and the model is no sentence encoder")


def _resumed_checkpoint(settings: dict[str, Any]) -> Path | None:
    folder = Path(settings["output_dir"])
    if (folder / checkpoints.MEMBER_FOLDER.format(0)).exists():
        return None
    return checkpoints.resolve_checkpoint(settings.get("resume_from_checkpoint"), folder)
