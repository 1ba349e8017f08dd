"""Score the labels that the teacher gives validation sentences, adding its parts one at a time.

    python recipes/ablate_teacher.py --dataset_name conll2003 --data_dir DATA

These flags change the grid of `demo-trainer reproduce ablate_teacher`.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.reproduce import compare, comparison_parser

parser = comparison_parser(__doc__)
add = parser.add_argument
add("--dataset_name")
add("--max_validation_samples", type=int)
add("--learning_rate", type=float)
add("--label_words", help="By default the corpus's file in recipes/label_words.")
add("--split_seed", type=int)
add("--proposer_steps", type=int)

if __name__ == "__main__":
    with short_errors():
        compare("ablate_teacher", vars(parser.parse_args()))
