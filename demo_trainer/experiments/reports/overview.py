"""The first screen of the reproduction page: what held, what did not, and what is still to run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from .claims import Claim
from .results import Results

_TITLES = {
    "reproduced": "Held",
    "not reproduced": "Did not hold",
    "too few runs to tell": "Too few runs to tell",
}


def verdict_list(claims: Sequence[Claim]) -> str:
    """The claims by verdict. One with several verdicts, such as one per corpus, says where it has each."""
    verdicts, by_verdict = defaultdict(set), defaultdict(list)
    for claim in claims:
        verdicts[claim.gist].add(claim.verdict)
    for claim in claims:
        by_verdict[claim.verdict].append(claim.text if len(verdicts[claim.gist]) > 1 else claim.gist)
    lines = []
    for verdict, title in _TITLES.items():
        texts = "; ".join(one[0].lower() + one[1:] for one in dict.fromkeys(by_verdict[verdict]))
        lines.append(f"- **{title} ({len(by_verdict[verdict])}):** {texts or 'none'}.")
    if count := len(by_verdict["not run"]):
        lines.append(f"- **Not run ({count}):** see the table of claims.")
    return "\n".join(lines)


def overview(every: Sequence[Results], claims: Sequence[Claim]) -> Iterator[str]:
    scale = every[0].scale
    planned = {run.name: (run, one.stored.get(run)) for one in every for run in one.planned}
    done = sum(record is not None for _, record in planned.values())
    yield (
        f"The two papers make {len(claims)} claims that runs can test. This page has {done} of "
        f"{len(planned)} runs at the `{scale}` scale. Each section says how they differ from the paper's."
    )
    yield verdict_list(claims)

    seconds: dict[str, list[float]] = defaultdict(list)
    for run, record in planned.values():
        seconds[run.kind] += [record["seconds"]["total"]] if record else []
    if missing := [run for run, record in planned.values() if record is None]:
        names = " ".join(one.name for one in every if len(one.records) < len(one.planned))
        hours = sum(fmean(seconds[run.kind] or [0]) for run in missing) / 3600
        cost = f" At the mean time of the finished runs, they take about {hours:.0f} hours." * (hours >= 1)
        yield f"Not run: {len(missing)} runs, by `demo-trainer reproduce {names} --scale {scale}`.{cost}"
