"""Measure reading, writing a sheet and `demo-trainer predict` at a usual size and at ten times that.

python recipes/measure_growth.py my-tagger
"""

import argparse

from demo_trainer.checkpoints.cards import table
from demo_trainer.experiments.benchmark.growth import measure_predicting, measure_reading, measure_sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="A tagger or a classifier of single texts.")
    parser.add_argument("--read", type=int, default=1000, help="Sentences in the smaller file that is read.")
    parser.add_argument(
        "--predict", type=int, default=500, help="Lines in the smaller file that is labelled."
    )
    args = parser.parse_args()

    start, *predicting = measure_predicting(args.model, args.predict)
    for one in predicting:
        one["seconds"] -= start["seconds"]
    works = measure_reading(args.read)
    works["Writing a sheet, one long text"] = measure_sheet(args.read)
    works["predict"] = predicting
    rows = [
        [
            title,
            f"{small['sentences']} and {large['sentences']}",
            f"{small['seconds']:.2f} and {large['seconds']:.2f}",
            f"{large['seconds'] / small['seconds']:.1f}",
            f"{small['megabytes']:.1f} and {large['megabytes']:.1f}",
        ]
        for title, (small, large) in works.items()
    ]
    print(table(["Work", "Sentences", "Seconds", "Ratio", "Peak MB"], rows))
    print(f"\npredict also takes {start['seconds']:.1f} s to start.")


if __name__ == "__main__":
    main()
