"""The tables of the experiments with prompts."""

from collections.abc import Iterator
from statistics import fmean

from ...analysis.plots import Chart, Plot, Series
from ...analysis.statistics import gains_on_hardest, paired_difference
from ...analysis.tables import Table
from ...prompting.augmentation import AUGMENTATIONS
from ...prompting.presets import task_preset
from .modes import SHORT
from .published import POSTER, TABLES, stated
from .results import Results

# A variant's title, and the settings that pick its runs.
VARIANTS: dict[str, tuple[str, dict[str, str]]] = {
    "finetune": ("Standard", {"method": "finetune"}),
    "pet": ("PET", {"method": "pet"}),
    "pet_supcon": ("PET + SupCon", {"method": "pet_supcon"}),
    "lmbff": ("LM-BFF", {"method": "lmbff"}),
    "lmbff_supcon": ("LM-BFF + SupCon", {"method": "lmbff_supcon", "second_view": "both"}),
    "ensemble": ("LM-BFF ensemble", {"method": "lmbff"}),
    **{one: (one.replace("_", " "), {"method": "lmbff_supcon", "second_view": one}) for one in AUGMENTATIONS},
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


def methods(
    results: Results, variants: list[str], contrasts: list[list[str]], paper: str | None
) -> Iterator[Table | Plot]:
    """The scores of `variants` and the differences within `contrasts`, beside the table named `paper`."""
    scores, differences, panels = [], [], []
    labels = [VARIANTS[one][0].replace(" + ", "\n+ ") for one in variants]
    for name, (task, score) in task_rows(results).items():
        known, metric = TABLES[paper].get(name, {}), score.removeprefix("mismatched_")
        ours = [results.summary(score, task=task, **VARIANTS[one][1]) for one in variants]
        for variant, summary in zip(variants, ours, strict=True):
            scores.append([name, metric, VARIANTS[variant][0], summary, stated(known.get(variant))])
        for of, over in contrasts:
            pair = (results.by_split(score, task=task, **VARIANTS[one][1]) for one in (of, over))
            gain = f"{known[of] - known[over]:+.1f}" if of in known and over in known else ""
            contrast = f"{VARIANTS[of][0]} - {VARIANTS[over][0]}"
            differences.append([name, contrast, paired_difference(*pair), gain])
        if any(ours):
            series = Series(ours, [known.get(one) for one in variants])
            panels.append(Chart(name, labels, {"ours": series}, y_label=metric, joined=False))
    yield Table("scores", "Scores from 0 to 100.", ["Task", "Metric", "Method", "Score", "Paper"], scores)
    header = ["Task", "Methods", "Difference", "Paper"]
    yield Table("differences", "Differences in score.", header, differences)
    yield Plot("scores", "Scores by method", panels)


def hardest(results: Results) -> Iterator[Table | Plot]:
    rows, panels = [], []
    for base in ("lmbff", "pet"):
        title, pair = VARIANTS[base][0], (base, f"{base}_supcon")
        means: tuple[dict[str, float], ...] = ({}, {})
        for name, (task, score) in task_rows(results).items():
            before, after = (results.by_split(score, task=task, method=method) for method in pair)
            if both := before.keys() & after.keys():
                means[0][name], means[1][name] = (fmean(one[key] for key in both) for one in (before, after))
        ours = gains_on_hardest(*means)
        paper = gains_on_hardest(*({name: POSTER[name][method] for name in means[0]} for method in pair))
        for count, ((task, gain), (_, theirs)) in enumerate(zip(ours, paper, strict=True), 1):
            rows.append([title, count, task, round(gain, 1), round(theirs, 1)])
        if ours:
            series = {"ours": Series([gain for _, gain in ours], [gain for _, gain in paper])}
            counts = [str(count + 1) for count in range(len(ours))]
            panels.append(Chart(title, counts, series, "The K hardest tasks", "Mean gain from SupCon"))
    caption = (
        "Tasks go from the lowest baseline up. "
        "The paper's column is computed from its main table, on the same tasks."
    )
    yield Table("hardest", caption, ["Baseline", "K", "Task added", "Mean gain", "Paper"], rows)
    yield Plot("hardest", "The mean gain on the K hardest tasks", panels)
