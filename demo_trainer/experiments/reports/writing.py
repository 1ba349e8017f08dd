"""Writing an experiment's report, and the page that sums all of them up."""

import logging
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...analysis.plots import Plot
from ...analysis.tables import Table
from ...hub.cards import escape
from ..sweep.catalogue import Experiment
from ..sweep.execution import Workplace
from ..sweep.records import Records
from . import bias, modes, prompts
from .claims import CLAIMS, RULES
from .published import CORPORA
from .results import Results

logger = logging.getLogger(__name__)

_REPORTS: dict[str, Callable[[Results], Iterator[Any]]] = {
    report.__name__: report
    for report in (
        *(modes.statistics, modes.demonstrations, modes.modes, modes.lengths, modes.shots),
        *(bias.name_bias, bias.flips, bias.examples, bias.confidence),
        *(prompts.methods, prompts.augmentations, prompts.ensemble, prompts.finetuning),
        *(prompts.prompt_modes, prompts.hardest),
    )
}
_NOTATION = (
    "Our scores are mean ± deviation (runs); a paper's are the authors' own. "
    "A difference is paired by split, and has "
    "its 95% interval (Student's t) in brackets."
)
_SMOKE = "**This is a smoke test, on a tiny random model and stand-in data. Its numbers mean nothing.**"


def write_report(
    experiment: Experiment, scale: str, records: Records, folder: Path, place: Workplace
) -> Path:
    """Write report.md, a CSV file per table and a PNG file per plot. They may show corpus text."""
    results = Results.collect(experiment, scale, records, place)
    folder.mkdir(parents=True, exist_ok=True)
    blocks = _blocks(experiment, results)
    if claims := _claim_rows(results):
        blocks.append(Table("claims", f"The paper's claims. {RULES}", _CLAIM_HEADER, claims))
    for table in (block for block in blocks if isinstance(block, Table)):
        (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
    parts = [
        f"# {experiment.title}",
        *_conditions(experiment, scale, results),
        _NOTATION,
        *_render(blocks, folder, "{}.png"),
    ]
    path = folder / "report.md"
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path


def write_page(experiments: Sequence[Experiment], scale: str, records: Records, path: Path) -> None:
    """One page without corpus text. Its plots go into the folder `figures` beside it."""
    (path.parent / "figures").mkdir(parents=True, exist_ok=True)
    claims, sections, missing = [], [], []
    for experiment in sorted(experiments, key=lambda one: _ORDER.index(one.report)):
        results = Results.collect(experiment, scale, records)
        claims += [[experiment.name, *row] for row in _claim_rows(results)]
        if results.records:
            blocks = _render(_blocks(experiment, results), path.parent, f"figures/{experiment.name}-{{}}.png")
            sections += [f"## {experiment.title}", *_conditions(experiment, scale, results), *blocks]
        else:
            missing.append(f"`{experiment.name}`")
    parts = [
        "# Reproduction",
        f"`demo-trainer reproduce --page` generates this page from the records of runs at the `{scale}` "
        f"scale. {_NOTATION}",
        "## Claims",
        Table("claims", RULES, ["Experiment", *_CLAIM_HEADER], claims).markdown(),
        *([f"No run has been done for {', '.join(missing)}."] if missing else []),
        *sections,
    ]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


_ORDER = (
    "statistics modes lengths shots name_bias flips examples confidence prompt_modes demonstrations "
    "methods augmentations ensemble hardest finetuning"
).split()
_CLAIM_HEADER = ["Claim", "Ours", "Pairs", "Paper", "Verdict"]


def _blocks(experiment: Experiment, results: Results) -> list[Table | Plot]:
    blocks = _REPORTS[experiment.report](results)
    return [one for one in blocks if (one.rows if isinstance(one, Table) else one.panels and results.records)]


def _claim_rows(results: Results) -> list[list[Any]]:
    return [
        [
            claim.text,
            claim.found or "",
            claim.found.pairs if claim.found else 0,
            "" if claim.paper is None else f"{claim.paper:+.1f}",
            claim.verdict,
        ]
        for claim in (CLAIMS[results.name](results) if results.name in CLAIMS else ())
    ]


def _conditions(experiment: Experiment, scale: str, results: Results) -> list[str]:
    """How much was run, on what, and how that differs from the paper."""
    records = results.records
    lines = [f"`{experiment.name}` at the `{scale}` scale: {len(records)} of {len(results.planned)} runs."]
    if hardware := sorted({record["hardware"] for record in records}):
        lines.append(f"Hardware: {escape(' and '.join(hardware))}.")
    if precisions := sorted({record["training"]["precision"] for record in records if "training" in record}):
        lines.append(f"Trained in {escape(' and '.join(precisions))}.")
    names = (
        one["settings"].get("task") or CORPORA[one["settings"]["dataset_name"]]
        for one in records
        if not one["papers_split"]
    )
    if others := sorted(set(names)):
        lines.append(f"**Not the paper's split:** {', '.join(others)}.")
    cuts = "\n".join(f"- Cuts: {cut}." for cut in experiment.cuts(scale))
    return [*([_SMOKE] if scale == "smoke" else []), " ".join(lines), *([cuts] if cuts else [])]


def _render(blocks: Sequence[Table | Plot], folder: Path, pattern: str) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield block.markdown()
        elif find_spec("matplotlib") is None:
            logger.warning("The plot %r needs matplotlib: pip install 'demo-trainer[plots]'.", block.name)
        else:
            block.save(folder / pattern.format(block.name))
            yield f"![{block.caption}]({pattern.format(block.name)})"
