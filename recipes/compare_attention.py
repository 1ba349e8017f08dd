"""Train with no demonstration, full attention and shared attention on five splits, and tabulate the F1.

    python recipes/compare_attention.py --train_file train.txt --test_file test.txt --output_dir runs

Each run is 5-shot and keeps its last checkpoint. Finished runs are not repeated.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).parent
VARIANTS = {"none": "--demo_mode none", "full": "--demo_attention full", "shared": "--demo_attention shared"}


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(variant: str, seed: int, args: argparse.Namespace) -> dict[str, Any]:
    """The record of one run. It holds no text of the corpus."""
    folder = args.output_dir / f"{variant}-{seed}"
    flags = f"{VARIANTS[variant]} --k_shot 5 --split_seed {seed} --max_test_samples {args.max_test_samples}"
    if not (folder / "test_results.json").exists():
        python(
            *(RECIPES / "ner_demo.py", *(["--config", args.config] if args.config else []), *flags.split()),
            *("--train_file", args.train_file, "--test_file", args.test_file, "--output_dir", folder),
            *("--save_strategy", "no", "--overwrite_output_dir"),
        )
    record = {"config": args.config and args.config.name, "flags": flags}
    for name in ("training_run", "test_results"):
        record[name] = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    if variant == "shared":
        sample = ("--file", args.test_file, "--max_samples", args.max_test_samples, "--styles", "spaced")
        record["pipeline"] = json.loads(python(RECIPES / "compare_pipeline.py", folder, *sample))["spaced"]
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train_file", required=True)
    parser.add_argument("--test_file", required=True)
    parser.add_argument("--output_dir", type=Path, required=True, help="For the models and their records.")
    parser.add_argument("--config", type=Path, help="The recipe's YAML; without it, the defaults.")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--split_seeds", type=int, nargs="+", default=[11, 42, 55, 87, 21])
    parser.add_argument("--max_test_samples", type=int, default=500)
    args = parser.parse_args()

    rows: dict[str, list[float]] = {}
    for variant in args.variants:
        for seed in args.split_seeds:
            path = args.output_dir / f"{variant}-{seed}.json"
            if not path.exists():
                path.write_text(json.dumps(run(variant, seed, args), indent=1) + "\n", encoding="utf-8")
            record = json.loads(path.read_text(encoding="utf-8"))
            rows.setdefault(variant, []).append(record["test_results"]["test_f1"])
            for name in ("tagger_f1", "pipeline_f1", "pipeline_word_f1") if "pipeline" in record else ():
                rows.setdefault(f"{variant}, {name}", []).append(record["pipeline"][name])
    print("| Split seed |", *(f"{seed} |" for seed in args.split_seeds), "Mean |")
    print("|---" * (len(args.split_seeds) + 2) + "|")
    for name, scores in rows.items():
        print(f"| {name} |", *(f"{100 * score:.1f} |" for score in (*scores, statistics.mean(scores))))


if __name__ == "__main__":
    main()
