"""Model cards, written from the actual run. Users' text goes in only through `escape` and `fenced`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from .run_record import RunRecord

LOCAL_MODEL_ID = "path/to/this/model"


def escape(text: object, keep: str = "") -> str:
    """Text that Markdown, HTML and template engines all show as it is. `keep` has further harmless signs."""
    return re.sub(
        rf"[^\w{keep} ,.()/-]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"&#{ord(match[0])};", str(text)
    )


def fenced(text: str, language: str = "text") -> str:
    """A code block that `text` cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def assemble_card(
    model_id: str | None,
    run: RunRecord | None,
    *,
    kind: str,
    pipeline_tag: str,
    metrics: Mapping[str, str],
    sections: Sequence[str],
    limits: Sequence[str],
    metadata: Mapping[str, str] | None = None,
) -> ModelCard:
    """Put the header, title and limits around a task's own sections. `metrics` maps scores to titles."""
    name = model_id.rpartition("/")[2] if model_id else f"Few-shot {kind}"
    base = f" It is fine-tuned from {escape(run.base_model)}." if run and run.base_model else ""
    parts = [
        f"---\n{_metadata(name, run, pipeline_tag, metrics, metadata or {}).to_yaml()}\n---",
        f"# {escape(name)}",
        f"A {pipeline_tag} model saved with demo-trainer.{base}",
        *sections,
        "## Limits",
        "\n".join(f"- {limit}" for limit in limits),
    ]
    return ModelCard("\n\n".join(parts) + "\n")


def _metadata(
    name: str, run: RunRecord | None, pipeline_tag: str, metrics: Mapping[str, str], header: Mapping[str, str]
) -> ModelCardData:
    extra = dict(run.card_metadata) if run else {}
    tags = extra.pop("tags", [])
    dataset = (run and run.dataset) or "unnamed"
    results = [
        EvalResult(
            task_type=pipeline_tag,
            dataset_type=re.sub(r"[^\w./-]+", "-", dataset).strip("-") or "unnamed",
            dataset_name=dataset,
            dataset_split=split,
            metric_type=metric,
            metric_name=title,
            metric_value=scores[metric],
        )
        for split, scores in (run.scores.items() if run else ())
        for metric, title in metrics.items()
    ]
    fields = {
        "pipeline_tag": pipeline_tag,
        "library_name": "transformers",
        "base_model": run.base_model if run else None,
        "tags": ["demo-trainer", "few-shot", *([tags] if isinstance(tags, str) else tags)],
        "model_name": name if results else None,
        "eval_results": results or None,
    }
    return ModelCardData(**{**fields, **header, **extra})


def table(header: Sequence[str], rows: Iterable[Sequence[object]], keep: str = "") -> str:
    lines = [header, ["---"] * len(header), *([escape(cell, keep) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def training_table(run: RunRecord, counted: str) -> str:
    if run.checkpoint_selection == "validation":
        validation = f"{run.validation_sentences} sentences, used to choose the checkpoint"
    elif run.validation_sentences:
        validation = f"{run.validation_sentences} sentences, scored but not used to choose the checkpoint"
    else:
        validation = "none was used, and the last checkpoint was kept"
    rows = {
        "Data": run.dataset,
        "Support set": f"{run.sentences} sentences",
        counted: ", ".join(f"{count} {type_}" for type_, count in run.mentions.items()),
        "Validation set": validation,
        "Split seed": run.split_seed,
        "Training seed": run.seed,
        "Steps": f"{run.steps} of {run.planned_steps}",
        "Batch size": run.batch_size,
        "Learning rate": run.learning_rate,
        "Precision": run.precision,
        "Versions": ", ".join(f"{package} {version}" for package, version in run.versions.items()),
    }
    return table(["Setting", "Value"], (row for row in rows.items() if row[1] is not None))


def few_shot_limit(run: RunRecord) -> str:
    kind = "labelled sentences" if run.distillation else "sentences"
    return (
        f"It learned from {run.sentences} {kind}. Few-shot scores vary widely with the choice of "
        "sentences and the seed, so measure it on your own text before relying on it."
    )
