"""Model cards, written from the actual run. Users' text goes in only through `escape` and `fenced`."""

import re
from collections.abc import Iterable, Sequence

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..demonstrations.demonstration import Demonstration
from .run_record import RunRecord

LOCAL_MODEL_ID = "path/to/this/model"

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


def escape(text: object) -> str:
    """Text that Markdown, HTML and template engines all show as it is."""
    return re.sub(r"[^\w ,.()/-]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"&#{ord(match[0])};", str(text))


def fenced(text: str, language: str = "text") -> str:
    """A code block that `text` cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def tagger_card(
    demonstration: Demonstration, labels: Sequence[str], run: RunRecord | None, model_id: str | None
) -> ModelCard:
    """The card of a tagger. `run` is None for a model that this package did not train."""
    name = model_id.rpartition("/")[2] if model_id else "Few-shot tagger"
    base = f" It is fine-tuned from {escape(run.base_model)}." if run and run.base_model else ""
    sections = [
        f"---\n{_metadata(name, run).to_yaml()}\n---",
        f"# {escape(name)}",
        f"A token-classification model saved with demo-trainer.{base}",
        "## Usage",
        fenced(_USAGE.format(model_id=model_id or LOCAL_MODEL_ID), "python"),
        "With transformers alone; the saved tokenizer adds any demonstration by itself:",
        fenced(_STOCK_USAGE.format(model_id=model_id or LOCAL_MODEL_ID), "python"),
        "## Labels",
        fenced("\n".join(labels)),
        "## Demonstration",
        *_demonstration_section(demonstration),
        *(["## Scores", *_scores_section(run), "## Training", _training_table(run)] if run else []),
        "## Limits",
        "\n".join(f"- {limit}" for limit in _limits(demonstration, run)),
    ]
    return ModelCard("\n\n".join(sections) + "\n")


def _metadata(name: str, run: RunRecord | None) -> ModelCardData:
    extra = dict(run.card_metadata) if run else {}
    tags = extra.pop("tags", [])
    dataset = (run and run.dataset) or "unnamed"
    results = [
        EvalResult(
            task_type="token-classification",
            dataset_type=re.sub(r"[^\w./-]+", "-", dataset).strip("-") or "unnamed",
            dataset_name=dataset,
            dataset_split=split,
            metric_type=metric,
            metric_name=title,
            metric_value=scores[metric],
        )
        for split, scores in (run.scores.items() if run else ())
        for metric, title in _SCORES.items()
    ]
    fields = {
        "pipeline_tag": "token-classification",
        "library_name": "transformers",
        "base_model": run.base_model if run else None,
        "tags": ["demo-trainer", "few-shot", *([tags] if isinstance(tags, str) else tags)],
        "model_name": name if results else None,
        "eval_results": results or None,
    }
    return ModelCardData(**{**fields, **extra})


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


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
        parts.append(_table(["Type", *_SCORES.values()], cells))
    return parts


def _training_table(run: RunRecord) -> str:
    if run.checkpoint_selection == "validation":
        validation = f"{run.validation_sentences} sentences, used to choose the checkpoint"
    elif run.validation_sentences:
        validation = f"{run.validation_sentences} sentences, scored but not used to choose the checkpoint"
    else:
        validation = "none was used, and the last checkpoint was kept"
    rows = {
        "Data": run.dataset,
        "Support set": f"{run.sentences} sentences",
        "Mentions": ", ".join(f"{count} {type_}" for type_, count in run.mentions.items()),
        "Validation set": validation,
        "Split seed": run.split_seed,
        "Training seed": run.seed,
        "Steps": f"{run.steps} of {run.planned_steps}",
        "Batch size": run.batch_size,
        "Learning rate": run.learning_rate,
        "Precision": run.precision,
        "Versions": ", ".join(f"{package} {version}" for package, version in run.versions.items()),
    }
    return _table(["Setting", "Value"], (row for row in rows.items() if row[1] is not None))


def _limits(demonstration: Demonstration, run: RunRecord | None) -> list[str]:
    limits = ["It finds flat spans of the types above, and no others."]
    if run:
        limits.append(
            f"It learned from {run.sentences} sentences. Few-shot scores vary widely with the choice of "
            "sentences and the seed, so measure it on your own text before relying on it."
        )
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
