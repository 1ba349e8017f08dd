"""Measure what many examples of one class do to the other classes, with the plain `demo-trainer train`.

python recipes/measure_imbalance.py data/intents/banking77

It takes the largest class of train.csv and three others at random. Each model is scored on their rows of
validation.csv, and on their rows of train.csv that no model has trained on.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from demo_trainer import load_texts
from demo_trainer.data.texts import read_texts

# Examples a class. The scored texts must not depend on --counts, so this many are never scored.
RESERVED = (167, 8, 8, 8)

parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `demo-trainer train`.")
parser.add_argument("folder", type=Path, help="It holds train.csv and validation.csv.")
parser.add_argument("--counts", nargs="+", default=["167/1/1/1", "1/1/1/1", "8/8/8/8"])
parser.add_argument("--draw", type=int, default=0, help="The seed of the classes and their examples.")

Texts = dict[str, list[str]]  # By class.


def read(path: Path) -> Texts:
    texts = defaultdict(list)
    for one in read_texts(load_texts(path)):
        texts[str(one.label)].append(one.texts[0])
    return texts


def write(texts: Texts, path: Path) -> Path:
    rows = [{"text": text, "label": label} for label, own in texts.items() for text in own]
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return path


def measure(support: Texts, scored: Texts, flags: list[str]) -> dict[str, object]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        command = [sys.executable, "-m", "demo_trainer", "train", *flags]
        command.append(f"--train_file={write(support, folder / 'train.jsonl')}")
        command.append(f"--test_file={write(scored, folder / 'test.jsonl')}")
        command.append(f"--output_dir={folder / 'model'}")
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        scores = json.loads((folder / "model/test_results.json").read_text(encoding="utf-8"))
    recalls = [scores[f"test_{label}_recall"] for label in scored]
    return {"mean_recall": fmean(recalls), "recalls": recalls, "accuracy": scores["test_accuracy"]}


if __name__ == "__main__":
    args, flags = parser.parse_known_args()
    train = read(args.folder / "train.csv")
    validation = read(args.folder / "validation.csv")
    rng = random.Random(args.draw)
    largest = max(train, key=lambda label: len(train[label]))
    labels = [largest, *rng.sample(sorted(set(train) - {largest}), 3)]

    examples, scored = {}, {}
    for label, reserved in zip(labels, RESERVED, strict=True):
        rng.shuffle(train[label])
        examples[label] = train[label][:reserved]
        scored[label] = validation[label] + train[label][reserved:]

    results: dict[str, object] = {"scored_texts": {label: len(texts) for label, texts in scored.items()}}
    for counts in args.counts:
        sizes = dict(zip(labels, map(int, counts.split("/")), strict=True))
        if any(size > len(examples[label]) for label, size in sizes.items()):
            parser.error(f"{counts} asks for too many examples. The most are {RESERVED}.")
        support = {label: examples[label][:size] for label, size in sizes.items()}
        results[counts] = measure(support, scored, flags)
    print(json.dumps(results, indent=1))
