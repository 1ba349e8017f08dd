"""Show how a few support rows decide PET's score on TREC.

    python recipes/ablate_trec.py --data_dir DATA

A fifth of the test set asks for a definition: "What is X ?". Some support sets have that question about an
acronym, with the label `abbreviation`. PET is trained with and without those rows, and scored on the
definitions and on the other questions.
"""

import argparse
import json
import re
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from demo_trainer import PromptConfig, PromptTrainer
from demo_trainer.checkpoints.published import default_device
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.texts import read_texts
from demo_trainer.experiments.process import quiet_libraries, tune_process
from demo_trainer.workflows.classification import ClassificationJob
from demo_trainer.workflows.hardware import choose_precision, describe_hardware

DEFINITION = re.compile(r"What (is|are) (an? |the )?(\S+ ){1,2}\?")


Rows = list[dict[str, str]]


def accuracies(model: str, support: Rows, test: Rows, max_steps: int) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "method": "pet",
        "task": "trec",
        "learning_rate": 2e-5,
        "max_steps": max_steps,
    }
    choose_precision(settings, model, None)
    with TemporaryDirectory() as folder, quiet_libraries():
        args = PromptConfig(folder, save_strategy="no", logging_strategy="no", **settings)
        trainer = PromptTrainer(model, args, train_dataset=support)
        trainer.train()
    with args.autocast():
        answers = trainer.predictor().stream([row["text"] for row in test])
        found = [one["label"] for one in answers]
    groups: dict[str, list[bool]] = {"all": [], "definitions": [], "others": []}
    for row, one in zip(test, found, strict=True):
        for name in ("all", "definitions" if DEFINITION.fullmatch(row["text"]) else "others"):
            groups[name].append(one == row["label"])
    return {name: {"rows": len(own), "accuracy": round(fmean(own), 4)} for name, own in groups.items() if own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", help="By default $DEMO_TRAINER_DATA.")
    parser.add_argument("--model_name_or_path", default="FacebookAI/roberta-base")
    parser.add_argument("--split_seeds", type=int, nargs="+", default=[13, 42])
    parser.add_argument("--max_steps", type=int, default=60)
    args = parser.parse_args()
    tune_process()
    runs = []
    for seed in args.split_seeds:
        splits = ClassificationJob(data_dir=args.data_dir, split_seed=seed).load("trec", False)
        whole, test = (
            [{"text": one.texts[0], "label": str(one.label)} for one in read_texts(rows)]
            for rows in (splits.support, splits.tests["test"])
        )
        cut = [
            row for row in whole if row["label"] != "abbreviation" or not DEFINITION.fullmatch(row["text"])
        ]
        for support in (whole, cut):
            scores = accuracies(args.model_name_or_path, support, test, args.max_steps)
            runs.append({"split_seed": seed, "support_rows": len(support), **scores})
    print(json.dumps({"hardware": describe_hardware(default_device()), "runs": runs}))


if __name__ == "__main__":
    with short_errors():
        main()
