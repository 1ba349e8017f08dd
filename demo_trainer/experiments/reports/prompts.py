"""The tables of the experiments with prompts."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...analysis.plots import Chart, Plot, Series
from ...analysis.statistics import gains_on_hardest, paired_difference
from ...analysis.tables import Table
from ...prompting.augmentation import AUGMENTATIONS
from ...prompting.presets import task_preset
from .modes import SHORT
from .published import ENSEMBLES, POSTER, stated
from .results import Results

# A variant's title, and the settings that pick its runs.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "finetune": ("Standard", {"method": "finetune"}),
    "pet": ("PET", {"method": "pet"}),
    "pet_supcon": ("PET + SupCon", {"method": "pet_supcon"}),
    "lmbff": ("LM-BFF", {"method": "lmbff"}),
    "lmbff_supcon": ("LM-BFF + SupCon", {"method": "lmbff_supcon", "second_view": "both"}),
    "ensemble": ("LM-BFF ensemble", {"method": "lmbff"}),
    **{
        name: (name.replace("_", " "), {"method": "lmbff_supcon", "second_view": name})
        for name in AUGMENTATIONS
    },
    **{mode: (short, {"demo_mode": mode}) for mode, short in SHORT.items()},
}


def task_rows(results: Results) -> dict[str, tuple[str, str]]:
    """The task and the score of each row. MNLI has two test sets."""
    rows = {}
    for task in results.values("task"):
        rows[task] = task, task_preset(task).metric
        if task == "mnli":
            rows["mnli-mm"] = task, "mismatched_accuracy"
    return rows


def _compare(
    results: Results,
    variants: list[str],
    contrasts: list[tuple[str, str]],
    paper: Mapping[str, Mapping[str, float]],
) -> Iterator[Table | Plot]:
    scores, differences, rows = [], [], task_rows(results)
    series = {}
    for name, (task, score) in rows.items():
        known, metric = paper.get(name, {}), score.removeprefix("mismatched_")
        for variant in variants:
            title, where = VARIANTS[variant]
            series[name, variant] = results.summary(score, task=task, **where)
            scores.append([name, metric, title, series[name, variant], stated(known.get(variant))])
        for of, over in contrasts:
            found = paired_difference(
                *(results.by_split(score, task=task, **VARIANTS[one][1]) for one in (of, over))
            )
            gain = f"{known[of] - known[over]:+.1f}" if of in known and over in known else ""
            differences.append([name, f"{VARIANTS[of][0]} - {VARIANTS[over][0]}", found, gain])
    yield Table("scores", "Scores from 0 to 100.", ["Task", "Metric", "Method", "Score", "Paper"], scores)
    yield Table(
        "differences", "Differences in score.", ["Task", "Methods", "Difference", "Paper"], differences
    )
    panels = [
        Chart(
            name,
            [VARIANTS[one][0].replace(" + ", "\n+ ") for one in variants],
            {
                "ours": Series(
                    [series[name, one] for one in variants],
                    [paper.get(name, {}).get(one) for one in variants],
                )
            },
            y_label=score.removeprefix("mismatched_"),
            joined=False,
        )
        for name, (_, score) in rows.items()
        if any(series[name, one] for one in variants)
    ]
    yield Plot("scores", "Scores by method", panels)


def methods(results: Results) -> Iterator[Table | Plot]:
    contrasts = [("lmbff_supcon", "lmbff"), ("pet_supcon", "pet")]
    return _compare(results, ["lmbff", "lmbff_supcon", "pet", "pet_supcon"], contrasts, POSTER)


def augmentations(results: Results) -> Iterator[Table | Plot]:
    others = ["lmbff", *AUGMENTATIONS]
    return _compare(results, [*others, "lmbff_supcon"], [("lmbff_supcon", one) for one in others], POSTER)


def ensemble(results: Results) -> Iterator[Table | Plot]:
    return _compare(results, ["lmbff_supcon", "ensemble"], [("lmbff_supcon", "ensemble")], ENSEMBLES)


def finetuning(results: Results) -> Iterator[Table | Plot]:
    return _compare(
        results, ["finetune", "pet", "lmbff"], [("pet", "finetune"), ("lmbff", "finetune")], POSTER
    )


def prompt_modes(results: Results) -> Iterator[Table | Plot]:
    return _compare(results, list(SHORT), [(mode, "standard") for mode in SHORT if mode != "standard"], {})


def hardest(results: Results) -> Iterator[Table | Plot]:
    rows, panels = [], []
    for base in ("lmbff", "pet"):
        methods = base, f"{base}_supcon"
        means: tuple[dict[str, float], ...] = ({}, {})
        for name, (task, score) in task_rows(results).items():
            before, after = (results.by_split(score, task=task, method=method) for method in methods)
            if both := before.keys() & after.keys():
                means[0][name], means[1][name] = (
                    sum(one[key] for key in both) / len(both) for one in (before, after)
                )
        ours = gains_on_hardest(*means)
        paper = gains_on_hardest(*({name: POSTER[name][method] for name in means[0]} for method in methods))
        for count, ((task, gain), (_, theirs)) in enumerate(zip(ours, paper, strict=True), 1):
            rows.append([VARIANTS[base][0], count, task, round(gain, 1), round(theirs, 1)])
        if ours:
            series = {"ours": Series([gain for _, gain in ours], [gain for _, gain in paper])}
            counts = [str(count + 1) for count in range(len(ours))]
            panels.append(
                Chart(VARIANTS[base][0], counts, series, "The K hardest tasks", "Mean gain from SupCon")
            )
    caption = (
        "Tasks go from the lowest baseline up. "
        "The paper's column is computed from its main table, on the same tasks."
    )
    yield Table("hardest", caption, ["Baseline", "K", "Task added", "Mean gain", "Paper"], rows)
    yield Plot("hardest", "The mean gain on the K hardest tasks", panels)
