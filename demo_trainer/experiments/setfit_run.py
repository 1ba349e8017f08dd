"""SetFit with its own defaults, on the rows that our own run gets."""

import time
from itertools import compress
from typing import Any

import torch
from accelerate.utils import convert_outputs_to_fp32
from datasets import Dataset

from ..classification.metrics import score_labels
from ..classification.views import targets_of
from ..data.texts import has_label_lists, read_texts, used_labels
from ..prompting.presets import task_preset
from ..workflows.classification_inputs import ClassificationInputs
from ..workflows.hardware import describe_hardware


def run_setfit(
    output_dir: str,
    task: str | None = None,
    seed: int = 42,
    max_steps: int = -1,
    precision: str = "fp32",
    **job_settings: Any,
) -> dict[str, Any]:
    """Train and score; the result has the keys of `test_results.json`."""
    from setfit import SetFitModel, Trainer, TrainingArguments

    job = ClassificationInputs(**job_settings)
    splits = job.load(task, uses_validation=False)
    support, test = read_texts(splits.support), read_texts(splits.tests["test"])
    is_multi, names = has_label_lists(support), used_labels(support)
    labels = targets_of(support, names).int().tolist() if is_multi else [one.label for one in support]
    rows = Dataset.from_dict({"text": [" ".join(one.texts) for one in support], "label": labels})

    start = time.perf_counter()
    strategy = "one-vs-rest" if is_multi else None
    model = SetFitModel.from_pretrained(job.model_name_or_path, multi_target_strategy=strategy)
    quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
    args = TrainingArguments(output_dir, seed=seed, max_steps=max_steps, **quiet)
    if precision == "bf16":  # SetFit's own `use_amp` means fp16, which a CPU lacks.
        encoder = model.model_body[0].auto_model
        encoder.forward = convert_outputs_to_fp32(
            torch.autocast(model.device.type, torch.bfloat16)(encoder.forward)
        )
    Trainer(model=model, args=args, train_dataset=rows).train()
    trained = time.perf_counter()
    found = model.predict([" ".join(one.texts) for one in test])
    predicted = [tuple(compress(names, one)) if is_multi else str(one) for one in found]
    positive_label = task_preset(task).positive_label if task else None
    scores = score_labels([one.label for one in test], predicted, positive_label)
    return {
        **{f"test_{name}": value for name, value in scores.items()},
        "train_runtime": round(trained - start, 1),
        "test_runtime": round(time.perf_counter() - trained, 1),
        "train_samples": len(support),
        "precision": precision,
        "papers_split": splits.is_papers,
        "hardware": describe_hardware(model.device),
    }
