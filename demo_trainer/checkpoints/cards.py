"""Model cards, written from the actual run. Users' text is only ever a variable of a template."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData
from jinja2 import Template

from .run_record import RunRecord

LOCAL_MODEL_ID = "path/to/this/model"


def escape(text: object, keep: str = "") -> str:
    """Text that Markdown, HTML and template engines all show as it is. `keep` has further harmless signs."""
    unsafe = rf"[^\w{keep} ,.()/-]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(unsafe, lambda match: f"&#{ord(match[0])};", str(text))


def fenced(text: str, language: str = "text") -> str:
    """A code block that `text` cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], keep: str = "") -> str:
    lines = [header, ["---"] * len(header), *([escape(cell, keep) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@dataclass(frozen=True)
class CardTemplate:
    """A task's Markdown template, which extends checkpoints/card.md. `metrics` maps scores to titles."""

    path: Path
    kind: str
    task: str
    metrics: Mapping[str, str]

    def fill(self, model_id: str | None, run: RunRecord | None, **variables: Any) -> ModelCard:
        """The variable `header` holds fields of the metadata that replace the usual ones."""
        title = model_id.rpartition("/")[2] if model_id else f"Few-shot {self.kind}"
        counted = "Mentions" if self.kind == "tagger" else "Examples"
        variables.update(model_id=model_id or LOCAL_MODEL_ID, run=run, title=title, task=self.task)
        variables.update(escape=escape, fenced=fenced, table=table, repr=repr, zip=zip)
        return ModelCard.from_template(
            self._metadata(title, run, variables.get("header", {})),
            str(self.path),
            frame=Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8")),
            training=run and _training_rows(run, counted),
            **variables,
        )

    def _metadata(self, title: str, run: RunRecord | None, header: Mapping[str, str]) -> ModelCardData:
        extra = dict(run.card_metadata) if run else {}
        tags = extra.pop("tags", [])
        dataset = (run and run.dataset_name) or "unnamed"
        dataset_id = re.sub(r"[^\w./-]+", "-", dataset).strip("-") or "unnamed"
        results = [
            EvalResult(self.task, dataset_id, dataset, key, one[key], dataset_split=split, metric_name=name)
            for split, one in (run.scores.items() if run else ())
            for key, name in self.metrics.items()
        ]
        fields = {
            "pipeline_tag": self.task,
            "library_name": "transformers",
            "base_model": run.base_model if run else None,
            "language": run.language if run else None,
            "tags": ["demo-trainer", "few-shot", *([tags] if isinstance(tags, str) else tags)],
            "model_name": title if results else None,
            "eval_results": results or None,
        }
        return ModelCardData(**{**fields, **header, **extra})


def _training_rows(run: RunRecord, counted: str) -> list[tuple[str, object]]:
    if run.checkpoint_selection == "validation":
        validation = f"{run.validation_sentences} sentences, used to choose the checkpoint"
    elif run.validation_sentences:
        validation = f"{run.validation_sentences} sentences, scored but not used to choose the checkpoint"
    else:
        validation = "none was used, and the last checkpoint was kept"
    rows = {
        "Data": run.dataset_name,
        "Language of the text": run.language,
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
    return [row for row in rows.items() if row[1] is not None]
