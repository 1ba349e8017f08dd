"""Train 5-shot taggers without and with label words and unlabelled text, and tabulate their F1.

    python recipes/compare_distillation.py --dataset_name conll2003 --data_dir DATA --output_dir runs

The unlabelled text is the train file, without the support set and the scored file's sentences. The label
words are in recipes/label_words. No run uses a validation set, and finished runs are not repeated.
"""

import argparse
import json
from pathlib import Path
from statistics import mean
from typing import Any

from development import label_words_file

from demo_trainer.cli.errors import short_errors
from demo_trainer.data.settings import read_yaml
from demo_trainer.errors import DataError
from demo_trainer.experiments.sweep.corpora import SPLIT_SEEDS
from demo_trainer.experiments.sweep.execution import Workplace, execute
from demo_trainer.experiments.sweep.records import Records, Run
from demo_trainer.hub.cards import table
from demo_trainer.jobs.distillation import MAX_UNLABELED_SAMPLES
from demo_trainer.jobs.files import corpus_folder
from demo_trainer.jobs.process import tune_process
from demo_trainer.modeling.loading import DEFAULT_MODEL

VARIANTS = {
    "standard": "Support set alone",
    "words": "Label words",
    "derived": "Unlabelled text",
    "given": "Text and label words",
}


def describe(variant: str, split_seed: int, args: argparse.Namespace) -> Run:
    settings = {
        "model_name_or_path": DEFAULT_MODEL,
        "dataset_name": args.dataset_name,
        "k_shot": 5,
        "split_seed": split_seed,
        "seed": 42,
        "test_file": f"{args.score_on}.txt",
        "max_test_samples": args.max_test_samples,
    }
    if variant in ("derived", "given"):
        settings.update(unlabeled_file="train.txt", max_unlabeled_samples=args.max_unlabeled_samples)
    if variant in ("words", "given"):
        settings["label_words"] = json.dumps(read_yaml(label_words_file(args.dataset_name)))
    if args.max_bias_samples:
        settings["max_bias_samples"] = args.max_bias_samples
    return Run("tagging", settings, ("name_bias",) if args.max_bias_samples else ())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--dataset_name", default="conll2003")
    add("--data_dir")
    add("--output_dir", type=Path, required=True, help="Records go into its folder `records`.")
    add("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    add("--split_seeds", type=int, nargs="+", default=SPLIT_SEEDS)
    add("--score_on", choices=("validation", "test"), default="validation", help="test: once all is fixed.")
    add("--max_test_samples", type=int, help="By default the whole file.")
    add("--max_unlabeled_samples", type=int, default=MAX_UNLABELED_SAMPLES)
    add("--max_bias_samples", type=int, help="Also score so many sentences each of NRB and WTS.")
    args = parser.parse_args()
    if (folder := corpus_folder("tagging", args.dataset_name, args.data_dir)) is None:
        raise DataError(f"There is no folder tagging/{args.dataset_name}. Pass --data_dir.")

    tune_process()
    records, rows = Records(args.output_dir / "records"), []
    for variant in args.variants:
        found: list[Any] = []
        for run in (describe(variant, seed, args) for seed in args.split_seeds):
            if records.get(run) is None:
                files = {
                    key: str(folder / name) for key, name in run.settings.items() if key.endswith("_file")
                }
                records.put(run, execute(run, Workplace(args.data_dir, files), args.output_dir / "scratch"))
            found.append(records.get(run))
        for key, where in {"f1": "", "nrb_f1": ", on NRB", "wts_f1": ", on WTS"}.items():
            if key in found[0]["scores"]:
                scores = [100 * one["scores"][key] for one in found]
                seconds = " / ".join(f"{one['seconds']['train']:.0f}" for one in found)
                cells = (f"{score:.1f}" for score in (*scores, mean(scores)))
                rows.append([VARIANTS[variant] + where, *cells, seconds])
    print(table(["Input", *(f"Split {seed}" for seed in args.split_seeds), "Mean", "Training, s"], rows))


if __name__ == "__main__":
    with short_errors():
        main()
