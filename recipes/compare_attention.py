"""Train with no demonstration, full attention and shared attention on five splits, and tabulate the F1.

    python recipes/compare_attention.py --train_file train.txt --test_file test.txt --output_dir runs

These flags change the grid of `demo-trainer reproduce compare_attention`.
"""

from pathlib import Path

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.reproduce import compare, comparison_parser

parser = comparison_parser(__doc__)
add = parser.add_argument
add("--train_file", required=True)
add("--test_file", required=True)
add("--config", type=Path, help="The recipe's YAML; without it, the defaults.")
add("--variants", dest="variant", nargs="+", help="none, full or shared; by default all.")
add("--split_seeds", dest="split_seed", type=int, nargs="+")
add("--max_test_samples", type=int)

if __name__ == "__main__":
    grid = vars(parser.parse_args())
    files = {name: grid.pop(name) for name in ("train_file", "test_file")}
    with short_errors():
        compare("compare_attention", grid, **files)
