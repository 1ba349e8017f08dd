"""What each paper claims, as a difference between paired runs, and whether ours bear it out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any, NamedTuple

from ...analysis.statistics import Difference, paired_difference, subtract
from ...prompting.presets import task_preset
from .bias import flips_of, mean_confidence, pairs
from .modes import SHORT
from .prompts import VARIANTS
from .published import CORPORA, NAME_BIAS, POSTER, TABLES, mode_score
from .results import Results

MARGIN = 3.0
LEAST_PAIRS = 3
RULES = (
    f"A verdict needs {LEAST_PAIRS} pairs. A claimed gain is reproduced if the whole interval is above 0. "
    "It is not reproduced if the interval is wholly below 0, or includes 0 and lies below the paper's gain. "
    f"A claim that two things are alike is reproduced if the interval lies within {MARGIN:.0f} points of 0, "
    "and not reproduced if it lies wholly outside."
)


class Claim(NamedTuple):
    text: str
    found: Difference | None
    paper: float | None = None
    alike: bool = False

    @property
    def gist(self) -> str:
        """The text without its brackets, which say what was compared."""
        return self.text.partition(" (")[0]

    @property
    def verdict(self) -> str:
        if self.found is None:
            return "not run"
        _, low, high, count = self.found
        if low is not None and high is not None and count >= LEAST_PAIRS:
            if (low >= -MARGIN and high <= MARGIN) if self.alike else low > 0:
                return "reproduced"
            if (low > MARGIN or high < -MARGIN) if self.alike else high <= max(0, self.paper or 0):
                return "not reproduced"
        return "too few runs to tell"

    def row(self) -> list[Any]:
        paper = "" if self.paper is None else f"{self.paper:+.1f}"
        return [self.text, self.found or "", self.found.pairs if self.found else 0, paper, self.verdict]


def _between_modes(
    results: Results, text: str, corpus: str, of: str, over: str, score: str = "f1", alike: bool = False
) -> Claim:
    first, second = (mode_score(corpus, mode, score, results.name) or 0 for mode in (of, over))
    found = results.difference(score, "demo_mode", of, over, dataset_name=corpus)
    return Claim(f"{text} ({CORPORA[corpus]}, {SHORT[of]} - {SHORT[over]})", found, first - second, alike)


def _figure3(results: Results) -> Iterator[Claim]:
    def between(of: float, over: float) -> Difference | None:
        return results.difference("f1", "demo_length_ratio", of, over, dataset_name="conll2003")

    yield Claim("A longer demonstration helps more (CoNLL03, 100% - 25%)", between(1, 0.25))
    yield Claim("Half the length is enough (CoNLL03, 50% - 100%)", between(0.5, 1), alike=True)


def _gain(results: Results, score: str, k_shot: int) -> dict[Any, float]:
    standard, none = (results.by_split(score, demo_mode=mode, k_shot=k_shot) for mode in ("standard", "none"))
    return subtract(standard, none)


def _figure4(results: Results) -> Iterator[Claim]:
    found = paired_difference(_gain(results, "f1", 5), _gain(results, "f1", 20))
    yield Claim("The gain shrinks with more data (at K=5 - at K=20)", found)
    found = results.difference("f1", "demo_mode", "standard", "none", k_shot=20)
    yield Claim("It is gone at K=20 (ST - NO)", found, alike=True)


def _figure5(results: Results) -> Iterator[Claim]:
    wts, nrb = (NAME_BIAS[name, 5, "standard"] - NAME_BIAS[name, 5, "none"] for name in ("wts", "nrb"))
    found = results.difference("wts_f1", "demo_mode", "standard", "none", k_shot=5)
    yield Claim("A demonstration helps where names are regular (WTS, K=5, ST - NO)", found, wts)
    found = paired_difference(_gain(results, "wts_f1", 5), _gain(results, "nrb_f1", 5))
    yield Claim("It helps less where they mislead (K=5, gain on WTS - gain on NRB)", found, wts - nrb)
    found = results.difference("nrb_f1", "demo_mode", "none", "standard", k_shot=20)
    yield Claim("With more data it hurts there (NRB, K=20, NO - ST)", found)


def _figure6(results: Results) -> Iterator[Claim]:
    shares: dict[str, dict[int, list[float]]] = {"wts": defaultdict(list), "nrb": defaultdict(list)}
    for before, after in pairs(results):
        for name, by_split in shares.items():
            counted = flips_of(before, after, name)
            every, right = (sum(n for (old, new), n in one.items() if old != new) for one in counted)
            if every:
                by_split[before["settings"]["split_seed"]].append(100 * right / every)
    wts, nrb = ({split: fmean(values) for split, values in one.items()} for one in shares.values())
    found = paired_difference(wts, nrb)
    yield Claim("Flips end right more often on WTS than on NRB (percentage points)", found)


def _figure7(results: Results) -> Iterator[Claim]:
    for kind, mode in (("standard", "standard"), ("random", "random_support")):
        found = results.difference(mean_confidence, "demo_mode", mode, "none")
        yield Claim(f"A {kind} demonstration raises confidence ({SHORT[mode]} - NO)", found)


def _across_tasks(results: Results, text: str, of: str, over: str, alike: bool = False) -> Claim:
    def score(record: dict[str, Any]) -> float:
        return 100 * record["scores"][task_preset(record["settings"]["task"]).metric]

    first, second = (results.by_split(score, **VARIANTS[one][1]) for one in (of, over))
    tasks = list(dict.fromkeys(task for task, split in first if (task, split) in second))
    known = (TABLES[results.experiment.show["paper"]].get(task, {}) for task in tasks)
    stated = [one[of] - one[over] for one in known if {of, over} <= one.keys()]
    scope = f", on {', '.join(tasks) if len(tasks) < 5 else f'{len(tasks)} tasks'}" if tasks else ""
    title = f"{text} ({VARIANTS[of][0]} - {VARIANTS[over][0]}{scope})"
    return Claim(title, paired_difference(first, second), fmean(stated) if stated else None, alike)


def _hardest(results: Results) -> Iterator[Claim]:
    # Hardness is the paper's: ranking tasks by our own baseline would favour those on which it was unlucky.
    tasks = sorted(results.values("task"), key=lambda task: POSTER[task]["lmbff"])
    done = []
    for task in tasks:
        metric, methods = task_preset(task).metric, ("lmbff_supcon", "lmbff")
        after, before = (results.by_split(metric, task=task, method=one) for one in methods)
        if gains := {unit[1]: after[unit] - before[unit] for unit in after if unit in before}:
            done.append(gains)
    seeds, half = set.intersection(*map(set, done)) if len(done) > 1 else set(), len(done) // 2
    halves = done[:half], done[half:]
    means = ({seed: fmean(own[seed] for own in part) for seed in seeds} for part in halves)
    yield Claim("The gain is larger on hard tasks (the harder half - the rest)", paired_difference(*means))


_COMPUTED: dict[str, Callable[[Results], Iterator[Claim]]] = {
    "zhang_figure3": _figure3,
    "zhang_figure4": _figure4,
    "zhang_figure5": _figure5,
    "zhang_figure6": _figure6,
    "zhang_figure7": _figure7,
    "jian_hardest": _hardest,
}


def claims_of(results: Results) -> Iterator[Claim]:
    """A claim about two modes or methods is a line of the experiment's file; the others are functions."""
    compare = _between_modes if results.experiment.kind == "tagging" else _across_tasks
    yield from (compare(results, **one) for one in results.experiment.claims)
    if results.name in _COMPUTED:
        yield from _COMPUTED[results.name](results)
