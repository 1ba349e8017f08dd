"""Score a checkpoint on raw text, with `Tagger` and with the stock pipeline.

    python recipes/compare_pipeline.py out --file test.jsonl

A file that holds words and no raw text is scored as words too, and is then joined into prose.
"""

import argparse
import json

from demo_trainer import load_corpus
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.rows import read_sentences
from demo_trainer.data.sampling import fixed_sample
from demo_trainer.experiments.process import tune_process
from demo_trainer.experiments.raw_text import measure_raw_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="A folder or Hub id.")
    parser.add_argument("--file", required=True, help="Labelled texts or sentences.")
    parser.add_argument("--max_samples", type=int, help="Use a fixed random sample of them.")
    args = parser.parse_args()
    tune_process()
    sentences = read_sentences(fixed_sample(load_corpus(args.file), args.max_samples))
    print(json.dumps(measure_raw_text(args.checkpoint, sentences), indent=2))


if __name__ == "__main__":
    with short_errors():
        main()
