"""Time the plain `demo-trainer train` on long texts, from start to end. Run it on an idle machine.

python recipes/measure_long_texts.py

Each text is a run of embedded reviews of one label, so this measures time and no accuracy.
"""

import argparse
import json
import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from demo_trainer import load_texts
from demo_trainer.data.embedded import reviews_path
from demo_trainer.data.texts import read_texts
from demo_trainer.experiments.benchmark.growth import measure_command
from demo_trainer.workflows.hardware import describe_hardware

parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `demo-trainer train`.")
parser.add_argument("--texts", type=int, default=24)
parser.add_argument("--words", type=int, default=1000, help="Of each text.")

if __name__ == "__main__":
    args, flags = parser.parse_known_args()
    reviews = read_texts(load_texts(reviews_path("train")))
    rng = random.Random(0)
    lines = []
    for at in range(args.texts):
        label = ("negative", "positive")[at % 2]
        sentences = rng.choices([one.texts[0] for one in reviews if one.label == label], k=args.words)
        words = " ".join(sentences).split()[: args.words]
        lines.append(json.dumps({"text": " ".join(words), "label": label}))

    with TemporaryDirectory() as folder:
        file = Path(folder, "long.jsonl")
        file.write_text("\n".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "demo_trainer", "train", "--train_file", str(file), *flags]
        figures = measure_command([*command, "--output_dir", str(Path(folder, "model"))])
    used = os.times()
    figures["cpu_seconds"] = used.children_user + used.children_system
    print(json.dumps({"hardware": describe_hardware("cpu"), **vars(args), **figures}, indent=1))
