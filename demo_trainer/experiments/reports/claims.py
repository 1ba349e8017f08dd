"""What each paper claims, as a difference between paired runs, and whether ours bear it out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from ...analysis.statistics import Difference, paired_difference, subtract
from ...prompting.presets import task_preset
from ..sweep.records import Record
from .bias import flips_of, mean_confidence, pairs
from .modes import SHORT
from .prompts import VARIANTS
from .published import CORPORA, NAME_BIAS, POSTER, TABLES, mode_score
from .results import Results, Unit

MARGIN = 3.0
LEAST_PAIRS = 3
MOST_PAIRS = 500
UNDECIDED = "too few runs to tell"
RULES = (
    f"A verdict needs {LEAST_PAIRS} pairs. A claimed gain is reproduced if the whole interval is above 0. "
    "It is not reproduced if the interval is wholly below 0, or includes 0 and lies below the paper's gain. "
    f"A claim that two things are alike is reproduced if the interval lies within {MARGIN:.0f} points of 0, "
    "and not reproduced if it lies wholly outside."
)


@dataclass(frozen=True)
class Claim:
    """A paper's claim that a difference is above 0, or with `alike` that it is near 0.

    Args:
        text: The claim, with what was compared in brackets.
        found: Our difference, if any pair was run.
        paper: The paper's difference, if it gives one.
        headline: The claim in plain words, if it is a main finding of its paper.
        only: The settings that pick its runs out of the experiment's, as for `--only`.
        tasks: The number of pairs on each task, if the claim is about classification.
    """

    text: str
    found: Difference | None
    paper: float | None = None
    alike: bool = False
    headline: str = ""
    only: Mapping[str, Sequence[object]] = field(default_factory=dict)
    tasks: Counter[str] = field(default_factory=Counter)

    @property
    def pairs_per_split(self) -> int:
        return len(self.tasks) or 1

    @property
    def pairs(self) -> str:
        """Their number. A task with most of them is named, because the verdict is mainly about it."""
        total = self.found.pairs if self.found else 0
        for task, count in self.tasks.items():
            if count > total / 2:
                return f"{total}, {'all' if count == total else count} on {task}"
        return str(total)

    @property
    def verdict(self) -> str:
        return "not run" if self.found is None else self._verdict(self.found)

    def _verdict(self, found: Difference) -> str:
        _, low, high, count = found
        if low is not None and high is not None and count >= LEAST_PAIRS:
            if (low >= -MARGIN and high <= MARGIN) if self.alike else low > 0:
                return "reproduced"
            if (low > MARGIN or high < -MARGIN) if self.alike else high <= max(0, self.paper or 0):
                return "not reproduced"
        return UNDECIDED

    @property
    def pairs_needed(self) -> int | None:
        """The fewest pairs with our mean and deviation that give a verdict. None if `MOST_PAIRS` do not."""
        if self.found is None or self.found.pairs == 1:
            return LEAST_PAIRS
        counts = range(self.found.pairs, MOST_PAIRS + 1)
        return next((n for n in counts if self._verdict(self.found.with_pairs(n)) != UNDECIDED), None)

    @property
    def needed(self) -> str:
        if self.verdict != UNDECIDED:
            return ""
        if self.found and self.found.pairs == 1:  # It has no deviation to go by.
            return f"at least {LEAST_PAIRS}"
        return f"about {self.pairs_needed}" if self.pairs_needed else f"over {MOST_PAIRS}"

    @property
    def stated(self) -> str:
        return "" if self.paper is None else f"{self.paper:+.1f}".replace("-0.0", "0.0")

    def row(self) -> list[object]:
        return [self.text, self.found or "", self.pairs, self.stated, self.verdict, self.needed]


def _between_modes(
    results: Results,
    text: str,
    corpus: str,
    of: str,
    over: str,
    score: str = "f1",
    alike: bool = False,
    headline: str = "",
) -> Claim:
    first, second = (mode_score(corpus, mode, score, results.name) or 0 for mode in (of, over))
    found = results.difference(score, "demo_mode", of, over, dataset_name=corpus)
    title = f"{text} ({CORPORA[corpus]}, {SHORT[of]} - {SHORT[over]})"
    only = {"dataset_name": [corpus], "demo_mode": [of, over]}
    return Claim(title, found, first - second, alike, headline, only)


def _figure3(results: Results) -> Iterator[Claim]:
    def between(text: str, of: float, over: float, alike: bool = False) -> Claim:
        found = results.difference("f1", "demo_length_ratio", of, over, dataset_name="conll2003")
        only: dict[str, Sequence[object]] = {"dataset_name": ["conll2003"], "demo_length_ratio": [of, over]}
        return Claim(f"{text} (CoNLL03, {of:.0%} - {over:.0%})", found, alike=alike, only=only)

    yield between("A longer demonstration helps more", 1, 0.25)
    yield between("Half the length is enough", 0.5, 1, alike=True)


def _gain(results: Results, score: str, k_shot: int) -> dict[Unit, float]:
    standard, none = (results.by_split(score, demo_mode=mode, k_shot=k_shot) for mode in ("standard", "none"))
    return subtract(standard, none)


def _runs_of_gain(*k_shots: int) -> dict[str, Sequence[object]]:
    return {"demo_mode": ("standard", "none"), "k_shot": k_shots}


def _figure4(results: Results) -> Iterator[Claim]:
    found = paired_difference(_gain(results, "f1", 5), _gain(results, "f1", 20))
    text = "The gain shrinks with more data (at K=5 - at K=20)"
    yield Claim(text, found, headline="The gain is larger at K=5 than at K=20", only=_runs_of_gain(5, 20))
    found = results.difference("f1", "demo_mode", "standard", "none", k_shot=20)
    yield Claim("It is gone at K=20 (ST - NO)", found, alike=True, only=_runs_of_gain(20))


def _figure5(results: Results) -> Iterator[Claim]:
    wts, nrb = (NAME_BIAS[name, 5, "standard"] - NAME_BIAS[name, 5, "none"] for name in ("wts", "nrb"))
    found = results.difference("wts_f1", "demo_mode", "standard", "none", k_shot=5)
    text = "A demonstration helps where names are regular (WTS, K=5, ST - NO)"
    yield Claim(text, found, wts, only=_runs_of_gain(5))
    found = paired_difference(_gain(results, "wts_f1", 5), _gain(results, "nrb_f1", 5))
    text = "It helps less where they mislead (K=5, gain on WTS - gain on NRB)"
    headline = "The gain is larger on regular names than on misleading ones"
    yield Claim(text, found, wts - nrb, headline=headline, only=_runs_of_gain(5))
    found = results.difference("nrb_f1", "demo_mode", "none", "standard", k_shot=20)
    yield Claim("With more data it hurts there (NRB, K=20, NO - ST)", found, only=_runs_of_gain(20))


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
        text = f"A {kind} demonstration raises confidence ({SHORT[mode]} - NO)"
        yield Claim(text, found, only={"demo_mode": [mode, "none"]})


def _across_tasks(
    results: Results, text: str, of: str, over: str, alike: bool = False, headline: str = ""
) -> Claim:
    def score(record: Record) -> float:
        return 100 * record["scores"][task_preset(record["settings"]["task"]).metric]

    first, second = (results.by_split(score, **VARIANTS[one][1]) for one in (of, over))
    tasks = Counter(task for task, split in first if (task, split) in second)
    known = (TABLES[results.experiment.show["paper"]].get(task, {}) for task in tasks)
    stated = [one[of] - one[over] for one in known if {of, over} <= one.keys()]
    scope = f", on {', '.join(tasks) if len(tasks) < 5 else f'{len(tasks)} tasks'}" if tasks else ""
    title = f"{text} ({VARIANTS[of][0]} - {VARIANTS[over][0]}{scope})"
    paper = fmean(stated) if stated else None
    only = {"task": list(tasks), **_runs_of_variants(of, over)}
    found = paired_difference(first, second)
    return Claim(title, found, paper, alike, headline, only, tasks)


def _runs_of_variants(of: str, over: str) -> dict[str, list[str]]:
    first, second = VARIANTS[of][1], VARIANTS[over][1]
    return {name: list(dict.fromkeys([first[name], second[name]])) for name in first if name in second}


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
    text = "The gain is larger on hard tasks (the harder half - the rest)"
    yield Claim(text, paired_difference(*means), only=_runs_of_variants("lmbff_supcon", "lmbff"))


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
