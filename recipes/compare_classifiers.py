"""Run pet, lmbff, lmbff_supcon and SetFit with their defaults on the same splits, and tabulate them.

    python recipes/compare_classifiers.py --task sst2 --data_dir DATA --output_dir runs

Finished runs are not repeated. SetFit needs `pip install 'demo-trainer[setfit]'`.
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from demo_trainer import PromptConfig
from demo_trainer.cli.errors import short_errors
from demo_trainer.experiments.sweep.execution import Workplace, execute
from demo_trainer.experiments.sweep.records import Records, Run
from demo_trainer.hub.cards import table
from demo_trainer.jobs.process import tune_process
from demo_trainer.modeling.loading import DEFAULT_MODEL


def describe(method: str, split_seed: int, args: argparse.Namespace) -> Run:
    data = {
        "task": args.task,
        "split_seed": split_seed,
        "seed": 42,
        "max_test_samples": args.max_test_samples,
    }
    if method == "setfit":
        return Run("setfit", {**data, "model_name_or_path": args.setfit_model})
    # Written out, so that a record is not reused after a default has changed.
    defaults = {
        name: getattr(PromptConfig, name)
        for name in ("learning_rate", "per_device_train_batch_size", "demo_sets")
    }
    return Run("classification", {**data, **defaults, "method": method, "model_name_or_path": DEFAULT_MODEL})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="sst2")
    parser.add_argument("--data_dir")
    parser.add_argument(
        "--output_dir", type=Path, required=True, help="Records go into its folder `records`."
    )
    parser.add_argument("--methods", nargs="+", default=["lmbff_supcon", "pet", "lmbff", "setfit"])
    parser.add_argument("--split_seeds", type=int, nargs="+", default=[13, 21])
    parser.add_argument("--max_test_samples", type=int, default=1000)
    parser.add_argument("--setfit_model", default="sentence-transformers/all-mpnet-base-v2")
    args = parser.parse_args()

    tune_process()
    records, rows = Records(args.output_dir / "records"), []
    for method in args.methods:
        found: list[Any] = []
        for run in (describe(method, seed, args) for seed in args.split_seeds):
            if records.get(run) is None:
                records.put(run, execute(run, Workplace(args.data_dir), args.output_dir / "scratch"))
            found.append(records.get(run))
        scores = [100 * one["scores"]["accuracy"] for one in found]
        times = [
            " / ".join(f"{one['seconds'][part]:.0f}" for one in found) for part in ("train", "test", "total")
        ]
        rows.append([method, *(f"{score:.1f}" for score in (*scores, mean(scores))), *times])
    header = ["Method", *(f"Split {seed}" for seed in args.split_seeds), "Mean"]
    print(table([*header, "Training, s", "Scoring, s", "Whole run, s"], rows))


if __name__ == "__main__":
    with short_errors():
        main()
