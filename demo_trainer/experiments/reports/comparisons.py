"""The report of our own comparisons: variants against splits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ...analysis.plots import Chart, Plot, Series
from ...analysis.tables import Table
from ..sweep.records import Run
from .results import Results, split, subject


def comparison(
    results: Results, scores: dict[str, str], columns: dict[str, str] | None = None
) -> Iterator[Table]:
    """A table for each of `scores`, with the means of `columns` in the first. Both map keys to titles."""
    every = results.experiment.every_run(results.scale)
    splits = list(dict.fromkeys(split(run.settings) for run in every))
    groups = defaultdict(list)
    for run in every:
        title = results.experiment.variants[run.variant].get("title", run.variant)
        groups[subject(run.settings), title].append(run)
    for number, (score, caption) in enumerate(scores.items()):
        rows, means, further = [], defaultdict(list), columns if columns and not number else {}
        for (corpus, title), runs in groups.items():
            if number and all(_value(results, run, score) is None for run in runs):
                continue  # Such as F1 on NRB, which taggers of other types do not have.
            parts = [*([run for run in runs if split(run.settings) == one] for one in splits), runs]
            found = [_mean([_value(results, run, score) for run in part]) for part in parts]
            cells = [_show(mean) if part else "" for mean, part in zip(found, parts, strict=True)]
            extra = (_mean([_value(results, run, key) for run in runs]) for key in further)
            lacking = None if found[-1] is None else ""  # A run that was done need not have every column.
            rows.append([corpus, title, *cells, *(lacking if one is None else _show(one) for one in extra)])
            means[title].append(found[-1])
        for title, own in ((title, own) for title, own in means.items() if len(own) > 1):
            cells = [*[""] * len(splits), _show(_mean(own)), *[""] * len(further)]
            rows.append([f"Mean of {len(own)}", title, *cells])
        if rows:
            yield Table(score, f"{caption}.", ["Data", "Variant", *splits, "Mean", *further.values()], rows)


def curve(results: Results) -> Iterator[Table | Plot]:
    """F1 against the number of labelled sentences, which are the keys of each record's scores."""
    found: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for run in results.experiment.every_run(results.scale):
        if record := results.stored.get(run):
            title = results.experiment.variants[run.variant]["title"]
            found[subject(run.settings)][title] = record["scores"]
    sizes = sorted({size for own in found.values() for scores in own.values() for size in scores}, key=int)
    titles = list(dict.fromkeys(title for own in found.values() for title in own))
    rows, panels = [], []
    for corpus, own in found.items():
        points = {title: [_points(scores.get(size)) for size in sizes] for title, scores in own.items()}
        rows += [
            [corpus, title, *("" if one is None else one for one in row)] for title, row in points.items()
        ]
        # Every panel has every variant, so that a variant keeps its colour.
        series = {title: Series(points.get(title, [None] * len(sizes))) for title in titles}
        panels.append(Chart(corpus, sizes, series, "Labelled sentences", "F1"))
    yield Table("f1", "F1 by the number of labelled sentences.", ["Data", "Variant", *sizes], rows)
    yield Plot("f1", "F1 by the number of labelled sentences", panels)


def _points(fraction: float | None) -> float | None:
    return None if fraction is None else round(100 * fraction, 1)


def _value(results: Results, run: Run, key: str) -> float | None:
    """A fraction in points, or a count or a time as it is. A run that serves several variants scores each."""
    record = results.stored.get(run) or {"scores": {}}
    scores = record["scores"].get(run.variant, record["scores"])
    if key.endswith("_seconds"):
        return scores.get(key, record.get("seconds", {}).get(key.removesuffix("_seconds")))
    return 100 * scores[key] if isinstance(scores.get(key), float) else scores.get(key)


def _mean(values: Sequence[float | None]) -> float | None:
    """Splits differ so much that a mean over some of them would mislead."""
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None


def _show(value: float | None) -> float | None:
    return value and round(value, 1)
