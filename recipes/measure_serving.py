"""Measure the throughput of `serve`, its waits beside a large request, and the start of `predict`.

Run it on an idle machine. Only the part `start` needs the export.

demo-trainer export my-tagger
python recipes/measure_serving.py my-tagger texts.txt
"""

import argparse
import json

from demo_trainer.cli.errors import short_errors
from demo_trainer.data.unlabeled import whole_texts
from demo_trainer.experiments.benchmark.serving import measure_start, measure_throughput, measure_waits
from demo_trainer.experiments.process import tune_process
from demo_trainer.workflows.hardware import describe_hardware

PARTS = ("throughput", "waits", "start")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="A tagger or a classifier.")
parser.add_argument("file", help="The texts to send.")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--requests", type=int, default=960, help="For the throughput, in all rounds together.")
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--seconds", type=float, default=15, help="How long each large request is left to run.")
parser.add_argument("--backend", choices=("torch", "onnx"), default="torch")

if __name__ == "__main__":
    args = parser.parse_args()
    tune_process()
    with short_errors():
        texts = whole_texts(args.file)
        results: dict[str, object] = {"hardware": describe_hardware("cpu"), "backend": args.backend}
        if "start" in args.parts:  # First, so that a missing export costs no measurements.
            results["start"] = measure_start(args.model)
        if "throughput" in args.parts:
            results["throughput"] = measure_throughput(
                args.model, texts, args.requests, args.rounds, args.backend
            )
        if "waits" in args.parts:
            results["waits"] = measure_waits(args.model, texts, args.seconds, args.backend)
    print(json.dumps(results, indent=1))
