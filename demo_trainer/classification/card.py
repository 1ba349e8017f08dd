"""The model card of a classifier. Its text is in card.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from huggingface_hub import ModelCard

from ..checkpoints.cards import CardTemplate, table
from ..checkpoints.checkpoints import MEMBER_FOLDER
from ..checkpoints.run_record import RunRecord
from ..prompting.prompt import Prompt

_SCORES = {"accuracy": "Accuracy", "f1": "F1", "matthews": "Matthews correlation"}
_LIST_SCORES = {"accuracy": "Accuracy", "micro_f1": "Micro F1", "macro_f1": "Macro F1"}
_CARD = CardTemplate(Path(__file__).with_name("card.md"), "classifier", "text-classification", _SCORES)
_SINGLE = {"text": "I would buy it again."}
_PAIR = {"text_a": "It rained all day.", "text_b": "It was wet."}


def classifier_card(prompts: Sequence[Prompt], run: RunRecord | None, model_id: str | None) -> ModelCard:
    """The card of one model, or of an ensemble with a prompt per member."""
    first = prompts[0]
    scores = _LIST_SCORES if first.multi_label else _SCORES
    return replace(_CARD, metrics=scores).fill(
        model_id,
        run,
        # The Hub's widget and the stock pipeline would give a masked language model a random head.
        header={"pipeline_tag": "fill-mask"} if first.has_mask else {},
        prompts=prompts,
        first=first,
        example=_SINGLE if first.texts == 1 else _PAIR,
        subfolders=[MEMBER_FOLDER.format(at) for at in range(len(prompts))] if prompts[1:] else [""],
        score_table=partial(_score_table, scores),
    )


def _score_table(titles: Mapping[str, str], splits: Mapping[str, Mapping[str, float]]) -> str:
    rows = (
        [split, scores["samples"], *(f"{100 * scores[name]:.1f}" for name in titles)]
        for split, scores in splits.items()
    )
    return table(["Split", "Texts", *titles.values()], rows)
