"""Measure how often the stock pipeline and `Tagger` disagree on a checkpoint.

python recipes/compare_pipeline.py out --file validation.txt --max_samples 200
"""

import argparse
import json
from pathlib import Path

from demo_trainer import load_corpus
from demo_trainer.analysis.agreement import STYLES, compare_on_texts, compare_with_pipeline
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.sampling import fixed_sample
from demo_trainer.data.sentences import read_sentences
from demo_trainer.experiments.process import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="A folder or Hub id.")
    parser.add_argument("--file", required=True, help="Labelled sentences.")
    parser.add_argument("--max_samples", type=int, help="Use a fixed random sample of them.")
    parser.add_argument("--styles", nargs="+", choices=STYLES, default=STYLES, help="How to write them out.")
    parser.add_argument("--as_written", action="store_true", help="Use the `text` and `spans` of JSON Lines.")
    args = parser.parse_args()
    tune_process()
    if args.as_written:
        print(json.dumps(compare_on_texts(args.checkpoint, Path(args.file)), indent=2))
        return
    sentences = read_sentences(fixed_sample(load_corpus(args.file), args.max_samples))
    print(json.dumps(compare_with_pipeline(args.checkpoint, sentences, args.styles), indent=2))


if __name__ == "__main__":
    with short_errors():
        main()
