"""Run pet, lmbff, lmbff_supcon and SetFit with their defaults on the same splits, and tabulate them.

    python recipes/compare_classifiers.py --task sst2 --data_dir DATA --output_dir runs

These flags change the grid of `demo-trainer reproduce compare_classifiers`.
"""

from demo_trainer.cli.errors import short_errors
from demo_trainer.cli.reproduce import compare, comparison_parser

parser = comparison_parser(__doc__)
add = parser.add_argument
add("--task")
add("--methods", nargs="+", default=["lmbff_supcon", "pet", "lmbff", "setfit"])
add("--split_seeds", dest="split_seed", type=int, nargs="+")
add("--max_test_samples", type=int)
add("--setfit_model", default="sentence-transformers/all-mpnet-base-v2", help="SetFit is the extra `setfit`.")

if __name__ == "__main__":
    grid = vars(parser.parse_args())
    methods, own = grid.pop("methods"), {"setfit": {"model_name_or_path": grid.pop("setfit_model")}}
    with short_errors():
        compare("compare_classifiers", *({**grid, "variant": one, **own.get(one, {})} for one in methods))
