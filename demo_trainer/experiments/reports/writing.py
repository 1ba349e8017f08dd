"""Writing an experiment's report, and the page that sums all of them up."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from ...analysis.plots import Plot
from ...analysis.tables import Table
from ...checkpoints.cards import escape
from ...data.writing import write_whole
from ..sweep.catalogue import Experiment
from ..sweep.records import Record, Records
from . import bias, comparisons, modes, prompts
from .claims import RULES, claims_of
from .further_runs import further_runs
from .overview import overview
from .published import CORPORA
from .results import Results, subject

logger = logging.getLogger(__name__)

_REPORTS: dict[str, Callable[..., Iterator[Table | Plot]]] = {
    report.__name__: report
    for report in (
        *(modes.statistics, modes.demonstrations, modes.modes, modes.lengths, modes.shots),
        *(bias.name_bias, bias.flips, bias.examples, bias.confidence),
        *(prompts.methods, prompts.hardest, comparisons.comparison, comparisons.curve),
    )
}
_NOTATION = (
    "Our scores are mean ± deviation (runs); a paper's are the authors' own. "
    "A difference is paired by split, and has its 95% interval (Student's t) in brackets."
)
_CLAIM_HEADER = ["Claim", "Ours", "Pairs", "Paper", "Verdict", "Pairs needed"]
_DIFFERENCES = (
    "[Where we differ from Zhang et al.](differences.md) examines two results that our cuts change: "
    "OntoNotes, and RoBERTa's lower scores."
)
_SMOKE = "**This is a smoke test, on a tiny random model and stand-in data. Its numbers mean nothing.**"


def write_report(results: Results, folder: Path) -> Path:
    """Write report.md, a CSV file per table and a PNG file per plot. They may show corpus text."""
    folder.mkdir(parents=True, exist_ok=True)
    blocks = _blocks(results)
    claims = [(results, claim) for claim in claims_of(results)]
    if rows := [claim.row() for _, claim in claims]:
        blocks.append(Table("claims", f"The paper's claims. {RULES}", _CLAIM_HEADER, rows))
    for table in (block for block in blocks if isinstance(block, Table)):
        (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
    parts = [f"# {results.experiment.title}", *_conditions(results)]
    parts += [_NOTATION] if results.experiment.is_papers else []
    parts += _render(blocks, folder, "{}.png")
    parts += further_runs(claims)
    path = folder / "report.md"
    write_whole(path, "\n\n".join(parts) + "\n")
    return path


def write_page(experiments: Sequence[Experiment], scale: str, records: Records, path: Path) -> None:
    """One page without corpus text. Its plots go into the folder `figures` beside it."""
    (path.parent / "figures").mkdir(parents=True, exist_ok=True)
    every = [Results(one, scale, records) for one in sorted(experiments, key=lambda one: one.order)]
    claims = [(results, claim) for results in every for claim in claims_of(results)]
    sections = []
    for results in (one for one in every if one.records):
        ran = [one.ran() if isinstance(one, Table) else one for one in _blocks(results)]
        shown = [one for one in ran if not isinstance(one, Table) or one.rows]
        blocks = _render(shown, path.parent, f"figures/{results.name}-{{}}.png")
        sections += [f"## {results.experiment.title}", *_conditions(results), *blocks]
    rows = [[results.name, *claim.row()] for results, claim in claims]
    has_differences = (path.parent / "differences.md").is_file()
    parts = [
        "# Reproduction",
        *overview(every, claims),
        *([_DIFFERENCES] if has_differences else []),
        "## Claims",
        f"`demo-trainer reproduce --page` generates this page from the records of runs. {_NOTATION}",
        Table("claims", RULES, ["Experiment", *_CLAIM_HEADER], rows).markdown(),
        *further_runs(claims),
        *sections,
    ]
    write_whole(path, "\n\n".join(parts) + "\n")


def _blocks(results: Results) -> list[Table | Plot]:
    blocks = _REPORTS[results.experiment.report](results, **results.experiment.show)
    return [one for one in blocks if (one.rows if isinstance(one, Table) else one.panels and results.records)]


def _conditions(results: Results) -> list[str]:
    """How much was run, on what, and how that differs from the paper."""
    experiment, scale, records = results.experiment, results.scale, results.records
    lines = [f"`{experiment.name}` at the `{scale}` scale: {len(records)} of {len(results.planned)} runs."]
    if changes := [f"{name}={','.join(map(str, own))}" for name, own in experiment.changes.items()]:
        lines.append(f"**Changed with `--set`:** {escape('; '.join(changes))}.")
    if hardware := sorted({record["hardware"] for record in records}):
        lines.append(f"Hardware: {escape(' and '.join(hardware))}.")
    if precisions := sorted({record["training"]["precision"] for record in records if "training" in record}):
        lines.append(f"Trained in {escape(' and '.join(precisions))}.")
    if experiment.is_papers and (names := sorted(_on_other_splits(records))):
        lines.append(f"**Not the paper's split:** {', '.join(names)}.")
    cuts = "\n".join(f"- {cut}." for cut in experiment.cuts(scale))
    return [*([_SMOKE] if scale == "smoke" else []), " ".join(lines), *([cuts] if cuts else [])]


def _on_other_splits(records: Sequence[Record]) -> Iterator[str]:
    """The corpora and tasks with a run on other data than the paper's."""
    runs = Counter(subject(one["settings"]) for one in records)
    others = Counter(subject(one["settings"]) for one in records if not one["papers_split"])
    for name, count in others.items():
        share = f" in {count} of its {runs[name]} runs" if count < runs[name] else ""
        yield CORPORA.get(name, name) + share


def _render(blocks: Sequence[Table | Plot], folder: Path, pattern: str) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield block.markdown()
        elif find_spec("matplotlib") is None:
            logger.warning("The plot %r needs matplotlib: pip install 'demo-trainer[plots]'.", block.name)
        else:
            block.save(folder / pattern.format(block.name))
            yield f"![{block.caption}]({pattern.format(block.name)})"
