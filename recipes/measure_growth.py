"""Measure reading, writing a sheet and `demo-trainer predict` at a usual size and at ten times that.

python recipes/measure_growth.py my-tagger
python recipes/measure_growth.py --parts sheet
"""

import argparse

from demo_trainer.checkpoints.cards import table
from demo_trainer.experiments.benchmark.growth import measure_predicting, measure_reading, measure_sheet

PARTS = ("read", "sheet", "predict", "document")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="To predict with: a tagger or a classifier of single texts.")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="What to measure.")
    parser.add_argument("--read", type=int, default=1000, help="Sentences in the smaller file that is read.")
    parser.add_argument(
        "--predict", type=int, default=500, help="Lines in the smaller file that is labelled."
    )
    parser.add_argument("--dtype", help="As for demo-trainer predict; by default the model's own.")
    args = parser.parse_args()
    predicting = [part for part in ("predict", "document") if part in args.parts]
    if predicting and not args.model:
        parser.error("name a model, or leave predict and document out of --parts")

    works = measure_reading(args.read) if "read" in args.parts else {}
    if "sheet" in args.parts:
        works["Writing a sheet, one long text"] = measure_sheet(args.read)
    for part in predicting:
        start, *works[part] = measure_predicting(args.model, args.predict, part == "document", args.dtype)
        for one in works[part]:
            one["seconds"] -= start["seconds"]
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
    if predicting:
        print(f"\npredict also takes {start['seconds']:.1f} s to start.")


if __name__ == "__main__":
    main()
