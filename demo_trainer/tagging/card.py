"""The model card of a tagger."""

from collections.abc import Mapping, Sequence
from typing import Any

from huggingface_hub import ModelCard

from ..demonstrations.demonstration import Demonstration
from ..hub.cards import LOCAL_MODEL_ID, assemble_card, escape, fenced, few_shot_limit, table, training_table
from ..hub.run_record import RunRecord

_SCORES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}

_USAGE = """\
from demo_trainer import Tagger

tagger = Tagger.from_pretrained({model_id!r})
entities = tagger("Ada Lovelace was born in London.")
print(entities)"""

_STOCK_USAGE = """\
from transformers import pipeline

tagger = pipeline("token-classification", {model_id!r}, aggregation_strategy="first")
entities = tagger("Ada Lovelace was born in London .")
print(entities)"""

_SHARED_LIMIT = (
    "This model was trained with shared attention, where the demonstration attends only to itself. Stock "
    "transformers runs it with full attention, which is several times slower and changes some predictions. "
    "For bert-base-cased on five 5-shot splits of CoNLL03 (500 test sentences), that moved F1 by 0.0 on "
    "average, and by up to 4 on single splits and samples. It has not been measured for this model."
)


def tagger_card(
    demonstration: Demonstration, labels: Sequence[str], run: RunRecord | None, model_id: str | None
) -> ModelCard:
    """The card of a tagger. `run` is None for a model that this package did not train."""
    sections = [
        "## Usage",
        fenced(_USAGE.format(model_id=model_id or LOCAL_MODEL_ID), "python"),
        "With transformers alone; the saved tokenizer adds any demonstration by itself:",
        fenced(_STOCK_USAGE.format(model_id=model_id or LOCAL_MODEL_ID), "python"),
        "## Labels",
        fenced("\n".join(labels)),
        "## Demonstration",
        *_demonstration_section(demonstration),
        *(
            ["## Scores", *_scores_section(run), "## Training", training_table(run, "Mentions")]
            if run
            else []
        ),
        *(_distillation_section(run.distillation) if run and run.distillation else []),
    ]
    return assemble_card(
        model_id,
        run,
        kind="tagger",
        pipeline_tag="token-classification",
        metrics=_SCORES,
        sections=sections,
        limits=_limits(demonstration, run),
    )


def _demonstration_section(demonstration: Demonstration) -> list[str]:
    if not demonstration.input_ids:
        return ["This model has no demonstration."]
    return [
        f"These {len(demonstration.input_ids)} tokens stand {demonstration.placement} every input, and the "
        "model is wrong without them. Publishing the model publishes them, "
        "with any training sentences they hold.",
        fenced(demonstration.text),
        f"Mode: `{demonstration.mode}`. Attention: `{demonstration.attention}`. "
        f"Demonstration seed: {demonstration.seed}.",
    ]


def _distillation_section(facts: Mapping[str, Any]) -> list[str]:
    teacher = escape(facts["teacher_model"] or "A masked language model")
    if "invented_names" in facts:
        how = f"copies of its sentences with {facts['invented_names']} other names. {teacher} thought of them"
    else:
        how = f"{facts['unlabeled_sentences']} model-labelled sentences. {teacher} typed their spans"
    return [
        f"It also learned from {how} with these {facts['label_words_source']} label words:",
        table(["Type", "Words"], ([type_, ", ".join(own)] for type_, own in facts["label_words"].items())),
    ]


def _scores_section(run: RunRecord) -> list[str]:
    if not run.scores:
        return ["These weights have not been scored."]
    parts = []
    for split, scores in run.scores.items():
        types = [key.removesuffix("_support") for key in scores if key.endswith("_support")]
        rows = {"All types": "", **{type_: f"{type_}_" for type_ in types}}
        note = ""
        if "original_spans_f1" in scores:
            rows["All types, original spans"] = "original_spans_"
            note = " Touching spans of one type count as one, except in the last row."
        parts.append(
            f"Entity-level scores of this one run, on {scores['samples']} {escape(split)} sentences.{note}"
        )
        cells = (
            [title, *(f"{100 * scores[key + name]:.1f}" for name in _SCORES)] for title, key in rows.items()
        )
        parts.append(table(["Type", *_SCORES.values()], cells))
    return parts


def _limits(demonstration: Demonstration, run: RunRecord | None) -> list[str]:
    limits = ["It finds flat spans of the types above, and no others."]
    if run:
        limits.append(few_shot_limit(run))
    if demonstration.tag_scheme == "io":
        limits.append(
            "It tags with IO, so two entities of one type with nothing between them come out as one."
        )
    if demonstration.attention == "shared":
        limits.append(_SHARED_LIMIT)
    limits.append(
        "The stock pipeline groups tokens into words by its own rule, so its spans can differ from those of "
        f"`Tagger` where punctuation touches a word. It also cuts a text after {demonstration.room} tokens "
        "unless it is given a `stride`; `Tagger` reads texts of any length."
    )
    return limits
