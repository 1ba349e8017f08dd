"""Zhang et al.'s tables of data, modes, lengths and support sizes."""

import logging
from collections.abc import Iterator, Mapping
from itertools import product

from ...analysis.plots import Chart, Plot, Series
from ...analysis.statistics import summarise
from ...analysis.tables import Table
from ...demonstrations.demonstration import Demonstration
from ...demonstrations.modes import ABBREVIATIONS
from ...errors import DemoTrainerError
from ...workflows.tagging_inputs import TaggingInputs
from ..sweep.corpora import build_demonstrations
from ..sweep.execution import build_job
from .published import CORPORA, GAINS_BY_SHOTS, TABLE_2, mode_score, stated
from .results import Results

logger = logging.getLogger(__name__)

SHORT = {mode: short for short, mode in ABBREVIATIONS.items()}

_SCORES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


def statistics(results: Results) -> Iterator[Table]:
    rows = []
    for record in results.records:
        corpus, ours = record["settings"]["dataset_name"], record["scores"]
        types, length, support, test = TABLE_2[corpus]
        words, tokens = round(ours["words"], 1), round(ours["tokens"], 1)
        sizes = [summarise(ours["support"]), support, ours["test"], test]
        rows.append([CORPORA[corpus], ours["types"], types, words, tokens, length, *sizes])
    header = ["Corpus", "Types", "Paper", "Words", "Tokens", "Paper"]
    header += ["Support sentences", "Paper", "Test sentences", "Paper"]
    caption = "Lengths are means over the test sentences; support sets are 5-shot."
    yield Table("statistics", caption, header, rows)


def demonstrations(results: Results) -> Iterator[Table]:
    texts: dict[str, dict[str, Demonstration]] = {}
    for run in results.planned if results.place else ():
        try:
            assert results.place is not None
            job = build_job(TaggingInputs, results.place.settings(run))
            texts[run.settings["dataset_name"]] = build_demonstrations(job)
        except DemoTrainerError as error:
            logger.warning("The table goes without the demonstrations' text. %s", error)
    rows = []
    for record in results.records:
        corpus = record["settings"]["dataset_name"]
        for mode, one in record["scores"].items():
            text = [texts[corpus][mode].text if corpus in texts else ""] if texts else []
            rows.append([CORPORA[corpus], SHORT[mode], one["tokens"], one["sha256"][:12], *text])
    header = ["Corpus", "Mode", "Tokens", "SHA-256 of the text", *(["Text"] if texts else [])]
    yield Table("demonstrations", "The demonstrations of split 42.", header, rows)


def modes(results: Results) -> Iterator[Table | Plot]:
    scores, differences, panels = [], [], []
    for corpus in results.values("dataset_name"):
        own = results.values("demo_mode", dataset_name=corpus)
        paper = {mode: mode_score(corpus, mode, table=results.name) for mode in own}
        for mode in own:
            row: list[object] = [CORPORA[corpus], SHORT[mode]]
            for score in _SCORES:
                ours = results.summary(score, dataset_name=corpus, demo_mode=mode)
                row += [ours, stated(mode_score(corpus, mode, score, results.name))]
            scores.append([*row, results.summary("original_spans_f1", dataset_name=corpus, demo_mode=mode)])
        for over in ("none", "standard"):
            for mode in (mode for mode in own if mode not in ("none", over)):
                found = results.difference("f1", "demo_mode", mode, over, dataset_name=corpus)
                gain = (paper[mode] or 0) - (paper[over] or 0)
                differences.append([CORPORA[corpus], f"{SHORT[mode]} - {SHORT[over]}", found, f"{gain:+.1f}"])
        f1 = [results.summary("f1", dataset_name=corpus, demo_mode=mode) for mode in own]
        if any(f1):
            series, names = {"ours": Series(f1, list(paper.values()))}, [SHORT[one] for one in own]
            panels.append(Chart(CORPORA[corpus], names, series, y_label="F1", bars=True))
    titles = (title for name in _SCORES.values() for title in (name, f"Paper's {name}"))
    caption = "Touching spans of one type count as one, as in the paper, except in the last column."
    yield Table("scores", caption, ["Corpus", "Mode", *titles, "F1 on the original spans"], scores)
    yield Table("differences", "Differences in F1.", ["Corpus", "Modes", "Difference", "Paper"], differences)
    yield Plot("modes", "F1 by demonstration mode", panels)


def lengths(results: Results) -> Iterator[Table | Plot]:
    rows, panels, ratios = [], [], sorted(results.values("demo_length_ratio"))
    names = [f"{ratio:.0%}" for ratio in ratios]
    for corpus in results.values("dataset_name"):
        ours = [results.summary("f1", dataset_name=corpus, demo_length_ratio=ratio) for ratio in ratios]
        known = {0: mode_score(corpus, "none"), 1: mode_score(corpus, "random_support")}
        for ratio, name, summary in zip(ratios, names, ours, strict=True):
            gain = results.difference("f1", "demo_length_ratio", ratio, 0, dataset_name=corpus)
            rows.append([CORPORA[corpus], name, summary, stated(known.get(ratio)), gain if ratio else ""])
        series = {"ours": Series(ours, [known.get(ratio) for ratio in ratios])}
        panels.append(Chart(CORPORA[corpus], names, series, "Length of the SR demonstration", "F1"))
    header = ["Corpus", "Length", "F1", "Paper", "Gain"]
    yield Table("lengths", "A length of 0% is no demonstration.", header, rows)
    yield Plot("lengths", "F1 by the demonstration's length", panels)


def by_shots(
    results: Results, score: str, title: str, paper: Mapping[tuple[int, str], float | None]
) -> tuple[list[list[object]], Chart]:
    """Rows of support size, mode, F1, the paper's F1 and the gain over NO; and their chart."""
    sizes, own = results.values("k_shot"), results.values("demo_mode")
    names = [str(size or "all") for size in sizes]
    ours = {mode: [results.summary(score, k_shot=size, demo_mode=mode) for size in sizes] for mode in own}
    rows = []
    for (at, size), mode in product(enumerate(sizes), own):
        gain = "" if mode == "none" else results.difference(score, "demo_mode", mode, "none", k_shot=size)
        rows.append([names[at], SHORT[mode], ours[mode][at], stated(paper.get((size, mode))), gain])
    series = {SHORT[mode]: Series(ours[mode], [paper.get((size, mode)) for size in sizes]) for mode in own}
    return rows, Chart(title, names, series, "Mentions per type (K)", "F1", bars=len(sizes) == 1)


def shots(results: Results) -> Iterator[Table | Plot]:
    paper = {(5, mode): mode_score("conll2003", mode) for mode in SHORT}
    rows, chart = by_shots(results, "f1", "CoNLL03", paper)
    gains = {str(size): gain for size, gain in GAINS_BY_SHOTS.items()}
    rows = [[*row, stated(gains.get(str(row[0])) if row[1] == "ST" else None)] for row in rows]
    yield Table("shots", "CoNLL03.", ["K", "Mode", "F1", "Paper", "Gain over NO", "Paper's gain"], rows)
    yield Plot("shots", "F1 by the size of the support set", [chart])
