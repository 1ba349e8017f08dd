"""Measure `demo-trainer label` with a simulated labeller, who answers with a corpus's own labels.

python recipes/measure_labelling.py accuracy --data_dir data
python recipes/measure_labelling.py timing --data_dir data  # On an idle machine.
"""

import argparse
import json

from tqdm import tqdm

from demo_trainer.cli.errors import short_errors
from demo_trainer.experiments.labeling.accuracy import CORPORA, RememberingTask, load_samples, simulate
from demo_trainer.experiments.labeling.timing import measure_answers, measure_large_pool
from demo_trainer.experiments.process import quiet_libraries, tune_process
from demo_trainer.workflows.hardware import describe_hardware

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parts = parser.add_subparsers(dest="part", required=True)
accuracy, timing = parts.add_parser("accuracy"), parts.add_parser("timing")
for part in (accuracy, timing):
    part.add_argument("--data_dir", help="By default $DEMO_TRAINER_DATA.")
    part.add_argument("--warm_start", default="auto")
accuracy.add_argument("--corpora", nargs="+", default=CORPORA)
accuracy.add_argument("--split", choices=("validation", "test"), default="test")
accuracy.add_argument("--pool", type=int, default=500, help="Training sentences; a run gets four fifths.")
accuracy.add_argument("--scored", type=int, default=300)
accuracy.add_argument("--answers", type=int, default=60)
accuracy.add_argument("--runs", type=int, default=2)
timing.add_argument("--pool", type=int, default=5000)
timing.add_argument("--large_pool", type=int, default=100_000)
timing.add_argument("--answers", type=int, default=300)
timing.add_argument("--pause", type=float, default=0.1, help="Seconds that the labeller looks at a text.")

if __name__ == "__main__":
    args = parser.parse_args()
    tune_process()
    results: dict[str, object] = {name: value for name, value in vars(args).items() if name != "data_dir"}
    results["hardware"] = describe_hardware("cpu")
    with short_errors(), quiet_libraries():
        if args.part == "accuracy":
            task = RememberingTask(warm_start=args.warm_start)
            for name in tqdm(args.corpora, desc="Corpora"):
                corpus = load_samples(name, args.data_dir, args.split, args.pool, args.scored)
                runs = [simulate(task, corpus, args.answers, seed) for seed in range(args.runs)]
                results[name] = {"pool": len(corpus.pool), "scored": len(corpus.scored), "runs": runs}
                task.known.clear()
        else:
            sentences, _ = load_samples("conll2003", args.data_dir, "validation", args.pool, 0)
            flags = ["--warm_start", args.warm_start]
            results["answering"] = measure_answers(sentences, args.answers, args.pause, flags)
            results["starting"] = measure_large_pool(sentences, args.large_pool, flags)
    print(json.dumps(results, indent=1))
