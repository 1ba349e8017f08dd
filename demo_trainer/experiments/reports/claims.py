"""What each paper claims, as a difference between paired runs, and whether ours bear it out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any, NamedTuple

from ...analysis.statistics import Difference, paired_difference, subtract
from ...prompting.augmentation import AUGMENTATIONS
from ...prompting.presets import task_preset
from .bias import flips_of, mean_confidence, pairs
from .modes import SHORT
from .prompts import VARIANTS
from .published import CORPORA, ENSEMBLES, NAME_BIAS, POSTER, mode_score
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


def _between_modes(
    results: Results, text: str, corpus: str, of: str, over: str, score: str = "f1", alike: bool = False
) -> Claim:
    first, second = (mode_score(corpus, mode, score, results.name) or 0 for mode in (of, over))
    found = results.difference(score, "demo_mode", of, over, dataset_name=corpus)
    return Claim(f"{text} ({CORPORA[corpus]}, {SHORT[of]} - {SHORT[over]})", found, first - second, alike)


def _table3(results: Results) -> Iterator[Claim]:
    for corpus in CORPORA:
        yield _between_modes(results, "A demonstration helps", corpus, "standard", "none")
    yield _between_modes(results, "It raises recall", "conll2003", "standard", "none", "recall")
    for text, mode in [
        ("Wrong labels", "wrong_labels"),
        ("No labels", "no_labels"),
        ("Random support tokens", "random_support"),
    ]:
        yield _between_modes(results, f"{text} do as well", "conll2003", mode, "standard", alike=True)
    yield _between_modes(results, "Random tokens help too", "conll2003", "random_vocab", "none")
    yield _between_modes(results, "Relevant tokens help more", "conll2003", "random_support", "random_vocab")


def _table4(results: Results) -> Iterator[Claim]:
    yield _between_modes(results, "A demonstration helps RoBERTa", "conll2003", "standard", "none")
    yield _between_modes(
        results,
        "Random support tokens do as well there",
        "conll2003",
        "random_support",
        "standard",
        alike=True,
    )


def _figure3(results: Results) -> Iterator[Claim]:
    def between(of: float, over: float) -> Difference | None:
        return results.difference("f1", "demo_length_ratio", of, over, dataset_name="conll2003")

    yield Claim("A longer demonstration helps more (CoNLL03, 100% - 25%)", between(1, 0.25))
    yield Claim("Half the length is enough (CoNLL03, 50% - 100%)", between(0.5, 1), alike=True)


def _gain(results: Results, score: str, k_shot: int) -> dict[Any, float]:
    return subtract(
        *(results.by_split(score, demo_mode=mode, k_shot=k_shot) for mode in ("standard", "none"))
    )


def _figure4(results: Results) -> Iterator[Claim]:
    yield Claim(
        "The gain shrinks with more data (at K=5 - at K=20)",
        paired_difference(_gain(results, "f1", 5), _gain(results, "f1", 20)),
    )
    yield Claim(
        "It is gone at K=20 (ST - NO)",
        results.difference("f1", "demo_mode", "standard", "none", k_shot=20),
        alike=True,
    )


def _figure5(results: Results) -> Iterator[Claim]:
    paper = {name: NAME_BIAS[name, 5, "standard"] - NAME_BIAS[name, 5, "none"] for name in ("wts", "nrb")}
    found = results.difference("wts_f1", "demo_mode", "standard", "none", k_shot=5)
    yield Claim("A demonstration helps where names are regular (WTS, K=5, ST - NO)", found, paper["wts"])
    found = paired_difference(_gain(results, "wts_f1", 5), _gain(results, "nrb_f1", 5))
    yield Claim(
        "It helps less where they mislead (K=5, gain on WTS - gain on NRB)",
        found,
        paper["wts"] - paper["nrb"],
    )
    found = results.difference("nrb_f1", "demo_mode", "none", "standard", k_shot=20)
    yield Claim("With more data it hurts there (NRB, K=20, NO - ST)", found)


def _figure6(results: Results) -> Iterator[Claim]:
    shares: dict[str, dict[int, list[float]]] = {"wts": defaultdict(list), "nrb": defaultdict(list)}
    for before, after in pairs(results):
        for name, by_split in shares.items():
            every, right = (
                sum(n for (old, new), n in counts.items() if old != new)
                for counts in flips_of(before, after, name)
            )
            if every:
                by_split[before["settings"]["split_seed"]].append(100 * right / every)
    means = ({split: fmean(values) for split, values in one.items()} for one in shares.values())
    yield Claim(
        "Flips end right more often on WTS than on NRB (percentage points)", paired_difference(*means)
    )


def _figure7(results: Results) -> Iterator[Claim]:
    for kind, mode in (("standard", "standard"), ("random", "random_support")):
        found = results.difference(mean_confidence, "demo_mode", mode, "none")
        yield Claim(f"A {kind} demonstration raises confidence ({SHORT[mode]} - NO)", found)


def _across_tasks(
    results: Results, text: str, of: str, over: str, paper: Any = POSTER, alike: bool = False
) -> Claim:
    def score(record: dict[str, Any]) -> float:
        return 100 * record["scores"][task_preset(record["settings"]["task"]).metric]

    first, second = (results.by_split(score, **VARIANTS[one][1]) for one in (of, over))
    units: list[Any] = list(subtract(first, second))
    tasks = list(dict.fromkeys(task for task, _ in units))
    stated = [
        paper[task][of] - paper[task][over] for task in tasks if {of, over} <= paper.get(task, {}).keys()
    ]
    scope = f", on {', '.join(tasks) if len(tasks) < 5 else f'{len(tasks)} tasks'}" if tasks else ""
    title = f"{text} ({VARIANTS[of][0]} - {VARIANTS[over][0]}{scope})"
    return Claim(title, paired_difference(first, second), fmean(stated) if stated else None, alike)


def _figure8(results: Results) -> Iterator[Claim]:
    for mode in ("wrong_labels", "random_support"):
        yield _across_tasks(
            results, "Pathological demonstrations do as well in LM-BFF", mode, "standard", alike=True
        )


def _main(results: Results) -> Iterator[Claim]:
    for base in ("lmbff", "pet"):
        yield _across_tasks(results, "The contrastive loss helps", f"{base}_supcon", base)


def _augmentation(results: Results) -> Iterator[Claim]:
    for name in AUGMENTATIONS:
        yield _across_tasks(results, "Templates and demonstrations make a better view", "lmbff_supcon", name)


def _ensemble(results: Results) -> Iterator[Claim]:
    yield _across_tasks(
        results, "One contrastive model beats an ensemble", "lmbff_supcon", "ensemble", ENSEMBLES
    )


def _hardest(results: Results) -> Iterator[Claim]:
    # Hardness is the paper's: ranking tasks by our own baseline would favour those on which it was unlucky.
    tasks = sorted(results.values("task"), key=lambda task: POSTER[task]["lmbff"])
    gains = {
        task: subtract(
            *(
                results.by_split(task_preset(task).metric, task=task, method=one)
                for one in ("lmbff_supcon", "lmbff")
            )
        )
        for task in tasks
    }
    done = [{unit[1]: gain for unit, gain in own.items()} for own in gains.values() if own]  # type: ignore[index]
    seeds, half = set.intersection(*map(set, done)) if len(done) > 1 else set(), len(done) // 2
    hard, easy = (
        {seed: fmean(own[seed] for own in part) for seed in seeds} for part in (done[:half], done[half:])
    )
    yield Claim(
        "The gain is larger on hard tasks (the harder half - the rest)", paired_difference(hard, easy)
    )


def _finetuning(results: Results) -> Iterator[Claim]:
    yield _across_tasks(results, "A prompt beats standard fine-tuning", "pet", "finetune")


CLAIMS: dict[str, Callable[[Results], Iterator[Claim]]] = {
    "zhang_table3": _table3,
    "zhang_table4": _table4,
    "zhang_figure3": _figure3,
    "zhang_figure4": _figure4,
    "zhang_figure5": _figure5,
    "zhang_figure6": _figure6,
    "zhang_figure7": _figure7,
    "zhang_figure8": _figure8,
    "jian_main": _main,
    "jian_augmentation": _augmentation,
    "jian_ensemble": _ensemble,
    "jian_hardest": _hardest,
    "jian_finetuning": _finetuning,
}
