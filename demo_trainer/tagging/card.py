"""The model card of a tagger. Its text is in card.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from huggingface_hub import ModelCard

from ..checkpoints.cards import CardTemplate, table
from ..checkpoints.run_record import RunRecord
from ..data.rules import Rules
from ..demonstrations.demonstration import Demonstration

_SCORES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
_CARD = CardTemplate(Path(__file__).with_name("card.md"), "tagger", "token-classification", _SCORES)


def tagger_card(
    demonstration: Demonstration, labels: Sequence[str], run: RunRecord | None, model_id: str | None
) -> ModelCard:
    """The card of a tagger. `run` is None for a model that this package did not train."""
    tables = {"score_table": _score_table, "rule_table": _rule_table}
    return _CARD.fill(model_id, run, demonstration=demonstration, labels=labels, **tables)


def _rule_table(rules: Rules) -> str:
    return table(["Type", "Names", "Patterns"], rules.counts())


def _score_table(scores: Mapping[str, float]) -> str:
    types = [key.removesuffix("_support") for key in scores if key.endswith("_support")]
    rows = {"All types": "", **{type_: f"{type_}_" for type_ in types}}
    if "original_spans_f1" in scores:
        rows["All types, original spans"] = "original_spans_"
    cells = ([title, *(f"{100 * scores[key + name]:.1f}" for name in _SCORES)] for title, key in rows.items())
    return table(["Type", *_SCORES.values()], cells)
