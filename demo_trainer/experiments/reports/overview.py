"""The top of the reproduction page: the papers' main findings beside ours, and what is still to run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ...analysis.tables import Table
from .claims import UNDECIDED, Claim
from .results import Results

_PAPERS = {
    "zhang": "**Zhang et al. 2022**, on demonstrations in tagging",
    "jian": "**Jian et al. 2022**, on the contrastive loss in prompt-based classifiers",
}
_SCALES = {
    "paper": "These runs follow the papers' protocol.",
    "cpu": "These runs are cut down for a CPU: fewer seeds and test rows, and no validation set.",
    "smoke": "These runs are a smoke test, and their numbers mean nothing.",
}
_FURTHER_SPLITS = (
    "Some claims that the first runs left open were given more splits, and their number was fixed before "
    "they were scored. The intervals do not allow for that second look, so a narrow verdict is weak evidence."
)
_HEADER = ["Main finding", "Paper", "Ours, with its 95% interval", "Pairs of runs", "Verdict"]


def overview(every: Sequence[Results], claims: Sequence[tuple[Results, Claim]]) -> Iterator[str]:
    """The paragraphs of the summary."""
    scale = _SCALES[every[0].scale]
    yield f"{scale} Each figure in this summary is a difference between two scores, in points."
    for prefix, title in _PAPERS.items():
        if own := [claim for results, claim in claims if results.name.startswith(prefix)]:
            yield findings(title, own).markdown()
    if every[0].scale == "cpu":
        yield _FURTHER_SPLITS
    yield from _missing_runs(every)


def findings(title: str, claims: Sequence[Claim]) -> Table:
    """A paper's main claims, and every other one that our runs go against."""
    verdicts = Counter(claim.verdict for claim in claims)
    counts = [f"reproduce {verdicts['reproduced']}", f"do not reproduce {verdicts['not reproduced']}"]
    counts += [f"did not run {verdicts['not run']}"] if verdicts["not run"] else []
    undecided = f"have too few runs for {verdicts[UNDECIDED]}"
    caption = f"{title}. Of {len(claims)} claims, we {', '.join(counts)}, and {undecided}."
    rows = [
        [claim.headline or claim.text, claim.stated, claim.found or "", claim.pairs, claim.verdict]
        for claim in claims
        if claim.headline or claim.verdict == "not reproduced"
    ]
    return Table("findings", caption, _HEADER, rows)


def _missing_runs(every: Sequence[Results]) -> Iterator[str]:
    planned = {run.name: (run, one.stored.get(run)) for one in every for run in one.planned}
    missing = [run for run, record in planned.values() if record is None]
    if not missing:
        return
    seconds = defaultdict(list)
    for run, record in planned.values():
        if record:
            seconds[run.kind].append(record["seconds"]["total"])
    hours = sum(fmean(seconds[run.kind] or [0]) for run in missing) / 3600
    cost = f" At the mean time of the finished runs, they take about {hours:.0f} hours." if hours >= 1 else ""
    names = " ".join(one.name for one in every if len(one.records) < len(one.planned))
    command = f"demo-trainer reproduce {names} --scale {every[0].scale}"
    yield f"Of {len(planned)} planned runs, {len(missing)} are not run. `{command}` does them.{cost}"
