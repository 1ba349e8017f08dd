"""Add the sentences that `demo-trainer suggest` chooses to a 5-shot support set, or as many random ones.

    python recipes/compare_suggestions.py --dataset_name conll2003 --data_dir DATA

The corpus's own tags stand in for the user's corrections. Taggers are scored on validation sentences.
"""

import argparse
import gc
import random
from collections.abc import Sequence
from statistics import mean
from tempfile import TemporaryDirectory

from development import load_data, make_config, make_parser, score, tagger_of

from demo_trainer import DemoTrainer, Tagger
from demo_trainer.cli.errors import short_errors
from demo_trainer.data.corpus import to_dataset
from demo_trainer.data.sampling import sample_k_shot
from demo_trainer.data.sentences import Sentence, read_sentences, span_types
from demo_trainer.experiments.sweep.corpora import SPLIT_SEEDS
from demo_trainer.hub.cards import table
from demo_trainer.jobs.process import tune_process
from demo_trainer.jobs.suggestion import rank_sentences


def train_on(sentences: Sequence[Sentence], args: argparse.Namespace) -> Tagger:
    gc.collect()  # The last trainer is in reference cycles.
    with TemporaryDirectory() as folder:
        config = make_config(args, folder, max_steps=args.max_steps)
        dataset = to_dataset(sentences, span_types(sentences))
        trainer = DemoTrainer(args.model_name_or_path, config, train_dataset=dataset)
        trainer.train()
    return tagger_of(trainer)


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--split_seeds", type=int, nargs="+", default=SPLIT_SEEDS)
    add("--count", type=int, default=10, help="How many sentences to add.")
    add("--max_unlabeled_samples", type=int, default=500)
    add("--max_steps", type=int, default=60, help="Of every training.")
    args = parser.parse_args()

    tune_process()
    train, validation = load_data(args)
    gold, corpus = read_sentences(validation), read_sentences(train)
    results: dict[str, list[tuple[float, int]]] = {"None": [], "Random": [], "Suggested": []}
    for seed in args.split_seeds:
        support = read_sentences(sample_k_shot(train, 5, seed))
        taken = {one.words for one in (*support, *gold)}
        pool = list({one.words: one for one in corpus if one.words not in taken}.values())
        random.Random(seed).shuffle(pool)
        pool = pool[: args.max_unlabeled_samples]
        first, words = train_on(support, args), [one.words for one in pool]
        ranks = rank_sentences(words, first.predict_probabilities(words), args.count)
        results["None"].append((score(first, gold), 0))
        for name, added in {"Random": pool[: args.count], "Suggested": [pool[at] for at in ranks]}.items():
            f1 = score(train_on([*support, *added], args), gold)
            results[name].append((f1, sum(len(one.words) for one in added)))
    rows = []
    for name, found in results.items():
        scores, lengths = zip(*found, strict=True)
        rows.append([name, *(f"{f1:.1f}" for f1 in (*scores, mean(scores))), f"{mean(lengths):.0f}"])
    print(table(["Sentences added", *(f"Split {seed}" for seed in args.split_seeds), "Mean", "Words"], rows))


if __name__ == "__main__":
    with short_errors():
        main()
