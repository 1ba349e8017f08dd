"""Zhang et al.'s analyses on NRB and WTS. They look at the words of each sentence's annotated entity."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from operator import itemgetter
from statistics import fmean
from typing import Any

from ...analysis.plots import Chart, Heatmap, Plot, Series
from ...analysis.statistics import summarise
from ...analysis.tables import Table
from ...analysis.words import count_flips, cumulative_shares
from ...errors import DemoTrainerError
from ..sweep.corpora import BIAS_SETS, load_bias_set
from ..sweep.records import Record
from .modes import SHORT, by_shots
from .published import NAME_BIAS, RIGHT_FLIPS, stated
from .results import Results

logger = logging.getLogger(__name__)


def _words(record: Record, name: str) -> dict[str, Any]:
    return record["outputs"]["name_bias"][name]


def _types(record: Record, name: str, field: str) -> list[str]:
    words = _words(record, name)
    return [words["types"][int(digit)] for digit in words[field]]


def pairs(results: Results) -> list[tuple[Record, Record]]:
    """Each NO run with the ST run of the same seeds."""
    seeds = itemgetter("split_seed", "seed")
    every = product(results.select(demo_mode="none"), results.select(demo_mode="standard"))
    return [(one, other) for one, other in every if seeds(one["settings"]) == seeds(other["settings"])]


def _gold_old_new(before: Record, after: Record, name: str) -> tuple[list[str], list[str], list[str]]:
    return _types(before, name, "gold"), _types(before, name, "predicted"), _types(after, name, "predicted")


def flips_of(before: Record, after: Record, name: str) -> tuple[Counter[tuple[str, str]], ...]:
    return count_flips(*_gold_old_new(before, after, name))


def mean_confidence(record: Record, names: tuple[str, ...] = BIAS_SETS) -> float:
    return fmean(value for name in names for value in _words(record, name)["confidence"])


def name_bias(results: Results) -> Iterator[Table | Plot]:
    rows, panels = [], []
    for name in BIAS_SETS:
        paper = {key[1:]: value for key, value in NAME_BIAS.items() if key[0] == name}
        own, chart = by_shots(results, f"{name}_f1", name.upper(), paper)
        rows += [[name.upper(), *row] for row in own]
        panels.append(chart)
    caption = "Models trained on CoNLL03, scored on the one annotated entity of each sentence."
    yield Table("name_bias", caption, ["Set", "K", "Mode", "F1", "Paper", "Gain over NO"], rows)
    yield Plot("name_bias", "F1 on NRB and WTS", panels)


def flips(results: Results) -> Iterator[Table | Plot]:
    rows, panels, matched = [], [], pairs(results)
    for name in BIAS_SETS if matched else ():
        counted = [flips_of(*pair, name) for pair in matched]
        every, right = (sum(counts, Counter[tuple[str, str]]()) for counts in zip(*counted, strict=True))
        for (before, after), count in every.most_common():
            share, paper = round(100 * right[before, after] / count), RIGHT_FLIPS.get((name, before, after))
            rows.append([name.upper(), before, after, count, right[before, after], share, stated(paper)])
        types = _words(matched[0][0], name)["types"]
        for title, counts in (("all", every), ("right with ST", right)):
            axes = "Prediction with ST", "Prediction with NO"
            panels.append(Heatmap(f"{name.upper()}: {title}", types, counts, *axes))
    header = ["Set", "NO", "ST", "Words", "Right with ST", "Share right, %", "Paper"]
    caption = f"Entity words by their two predictions, summed over {len(matched)} pairs of runs."
    yield Table("flips", caption, header, rows)
    yield Plot("flips", "Predictions from NO (row) to ST (column)", panels, columns=2)


def examples(results: Results) -> Iterator[Table]:
    rows, types = [], []
    for before, after in pairs(results)[:1]:
        for name in BIAS_SETS:
            types, sentences = _words(before, name)["types"], _sentences(results, name, before)
            gold, old, new = _gold_old_new(before, after, name)
            first: dict[str, int] = {}
            for at in range(len(_words(before, name)["examples"])):
                change = "stays" if old[at] == new[at] else "flips to"
                first.setdefault(f"{change} {'right' if new[at] == gold[at] else 'wrong'}", at)
            for (kind, at), record in product(sorted(first.items()), (before, after)):
                sentence, word, *shares = _words(record, name)["examples"][at]
                text, mode = f"sentence {sentence}, word {word}", record["settings"]["demo_mode"]
                if sentences:
                    words = sentences[sentence]
                    text = " ".join([*words[:word], f"[{words[word]}]", *words[word + 1 :]])
                rows.append([name.upper(), kind, text, gold[at], SHORT[mode], *shares])
    caption = (
        "The first word of each kind in the scored sample, with the probability of each type in percent."
    )
    yield Table("examples", caption, ["Set", "Kind", "Word", "Gold", "Mode", *types], rows)


def _sentences(results: Results, name: str, record: Record) -> list[list[str]] | None:
    if results.place is None:
        return None
    try:
        size = record["settings"].get("max_bias_samples")
        return list(load_bias_set(name, results.place.data_dir, size)["tokens"])
    except DemoTrainerError as error:
        logger.warning("The table goes without its sentences. %s", error)
        return None


def confidence(results: Results) -> Iterator[Table | Plot]:
    rows, panels, thresholds = [], [], list(range(101))
    for name in BIAS_SETS:
        mean, series = partial(mean_confidence, names=(name,)), {}
        for mode in results.values("demo_mode"):
            records = results.select(demo_mode=mode)
            gain = "" if mode == "none" else results.difference(mean, "demo_mode", mode, "none")
            rows.append([name.upper(), SHORT[mode], summarise(map(mean, records)), gain])
            if pooled := [value for record in records for value in _words(record, name)["confidence"]]:
                series[SHORT[mode]] = Series(cumulative_shares(pooled, thresholds))
        axes = "Confidence in the prediction, %", "Cumulative share of words"
        panels.append(Chart(name.upper(), thresholds, series, *axes))
    caption = (
        "The mean probability, in percent, of the predicted type of entity words. The paper gives no values."
    )
    yield Table("confidence", caption, ["Set", "Mode", "Confidence", "Gain over NO"], rows)
    yield Plot("confidence", "The distribution of confidence; further right is more confident", panels)
