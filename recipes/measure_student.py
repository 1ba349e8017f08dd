"""Score and time a small student as ONNX int8, beside a larger tagger in torch. Run it on an idle machine.

demo-trainer export small-tagger
python recipes/measure_student.py my-tagger small-tagger test.txt
"""

import argparse
import json
from functools import partial

from demo_trainer import Tagger, load_corpus
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.sampling import fixed_sample
from demo_trainer.experiments.benchmark.timing import interleaved, seconds
from demo_trainer.experiments.process import tune_process
from demo_trainer.tagging.metrics import score_spans
from demo_trainer.workflows.hardware import describe_hardware

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="A tagger.")
parser.add_argument("student", help="An exported tagger.")
parser.add_argument("file", help="Labelled sentences.")
parser.add_argument("--sentences", type=int, default=500, help="The size of a fixed random sample of them.")

if __name__ == "__main__":
    args = parser.parse_args()
    tune_process()
    with short_errors():
        gold = read_sentences(fixed_sample(load_corpus(args.file), args.sentences))
        taggers = {
            "torch": Tagger.from_pretrained(args.model, device="cpu"),
            "student_int8": Tagger.from_pretrained(args.student, backend="onnx", dtype="int8", device="cpu"),
        }
    runs = {name: partial(one.predict_spans, [s.words for s in gold]) for name, one in taggers.items()}
    f1 = {name: round(score_spans(gold, run())["f1"], 5) for name, run in runs.items()}
    times = interleaved({name: partial(seconds, run) for name, run in runs.items()}, 3, "Throughput")
    print(
        json.dumps({"hardware": describe_hardware("cpu"), "sentences": len(gold), "f1": f1, "seconds": times})
    )
