"""SetFit with its own defaults, on the rows that a prompt run gets."""

import time
from typing import Any

from datasets import Dataset

from ..data.texts import read_texts
from ..errors import DemoTrainerError
from ..jobs.classification import ClassificationJob
from ..jobs.process import describe_hardware
from ..prompting.metrics import score_labels
from ..prompting.presets import task_preset


def run_setfit(task: str, output_dir: str, seed: int = 42, **job_settings: Any) -> dict[str, Any]:
    """Train and score; the result has the keys of `test_results.json`."""
    try:
        from setfit import SetFitModel, Trainer, TrainingArguments
    except ImportError as error:
        raise DemoTrainerError("This comparison needs SetFit: pip install 'demo-trainer[setfit]'.") from error
    job = ClassificationJob(**job_settings)
    splits = job.load(task, uses_validation=False)
    support, test = read_texts(splits.support), read_texts(splits.tests["test"])
    rows = Dataset.from_list([{"text": " ".join(one.texts), "label": one.label} for one in support])

    start = time.perf_counter()
    model = SetFitModel.from_pretrained(job.model_name_or_path)
    quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
    Trainer(model=model, args=TrainingArguments(output_dir, seed=seed, **quiet), train_dataset=rows).train()
    trained = time.perf_counter()
    predicted = [str(label) for label in model.predict([" ".join(one.texts) for one in test])]
    scores = score_labels([str(one.label) for one in test], predicted, task_preset(task).positive_label)
    return {
        **{f"test_{name}": value for name, value in scores.items()},
        "train_runtime": round(trained - start, 1),
        "test_runtime": round(time.perf_counter() - trained, 1),
        "train_samples": len(support),
        "precision": "fp32",
        "papers_split": splits.is_papers,
        "hardware": describe_hardware(model.device),
    }
