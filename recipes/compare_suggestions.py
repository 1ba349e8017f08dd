"""Add the sentences that `demo-trainer suggest` chooses to a 5-shot support set, or as many random ones.

    python recipes/compare_suggestions.py --dataset_name conll2003 --data_dir DATA

These flags change the grid of `demo-trainer reproduce compare_suggestions`.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.reproduce import compare, comparison_parser

parser = comparison_parser(__doc__)
add = parser.add_argument
add("--dataset_name")
add("--max_validation_samples", type=int)
add("--learning_rate", type=float)
add("--split_seeds", dest="split_seed", type=int, nargs="+")
add("--max_unlabeled_samples", dest="pool_size", type=int)
add("--count", type=int, help="How many sentences to add.")
add("--max_steps", type=int, help="Of every training.")

if __name__ == "__main__":
    with short_errors():
        compare("compare_suggestions", vars(parser.parse_args()))
