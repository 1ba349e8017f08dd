"""Train 5-shot taggers without and with label words and unlabelled text, and tabulate their F1.

    python recipes/compare_distillation.py --dataset_name conll2003 --data_dir DATA --output_dir runs

These flags change the grid of `demo-trainer reproduce compare_distillation`.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.reproduce import compare, comparison_parser

parser = comparison_parser(__doc__)
add = parser.add_argument
add("--dataset_name")
add(
    "--variants",
    dest="variant",
    nargs="+",
    default=["standard", "words", "derived", "given"],
    help="Also none or small.",
)
add("--split_seeds", dest="split_seed", type=int, nargs="+")
add("--score_on", choices=("validation", "test"), default="validation", help="test: once all is fixed.")
add("--max_test_samples", type=int, help="By default the whole file.")
add("--max_unlabeled_samples", type=int)
add("--max_bias_samples", type=int, default=0, help="Also score so many sentences each of NRB and WTS.")

if __name__ == "__main__":
    grid = vars(parser.parse_args())
    grid["test_file"] = f"{grid.pop('score_on')}.txt"
    if size := grid.pop("max_bias_samples"):
        grid.update(output="name_bias", max_bias_samples=size)
    with short_errors():
        compare("compare_distillation", grid)
