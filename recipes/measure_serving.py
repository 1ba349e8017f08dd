"""Measure the start of `predict`, and `serve` under 16 clients. Run it on an idle machine.

demo-trainer export my-tagger
python recipes/measure_serving.py my-tagger texts.txt
"""

import argparse
import json

from demo_trainer.cli.errors import short_errors
from demo_trainer.data.unlabeled import whole_texts
from demo_trainer.experiments.benchmark.serving import measure_server, measure_start
from demo_trainer.experiments.process import tune_process
from demo_trainer.workflows.hardware import describe_hardware

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="An exported tagger.")
parser.add_argument("file", help="The texts to send.")
parser.add_argument("--requests", type=int, default=10_000)
parser.add_argument("--backend", choices=("torch", "onnx"), default="torch")

if __name__ == "__main__":
    args = parser.parse_args()
    tune_process()
    with short_errors():
        results = {"hardware": describe_hardware("cpu"), "start": measure_start(args.model)}
        results["server"] = measure_server(args.model, whole_texts(args.file), args.requests, args.backend)
    print(json.dumps(results, indent=1))
