"""The commands that would run enough pairs to settle a claim."""

import json
import math
import shlex
from collections.abc import Iterator, Sequence

from ...checkpoints.cards import fenced
from .claims import MOST_PAIRS, UNDECIDED, Claim
from .results import Results

_METHOD = (
    "The pairs needed are the fewest that give a verdict if the mean and the deviation stay as they are. "
    "Both are uncertain, so that many pairs settle a claim about every other time. Fix the number before you "
    "see the scores: the intervals do not allow for stopping at a verdict.\n\n"
    "Each command adds splits to the same settings, on a GPU if there is one, and writes the claim's new "
    "verdict into its report. Add `--data_dir`, and an `--output_dir` with the finished records to reuse "
    "them. For several GPUs, start it as `accelerate launch --multi_gpu -m demo_trainer reproduce`."
)


def further_runs(claims: Sequence[tuple[Results, Claim]]) -> Iterator[str]:
    """A section with a command for each undecided claim, if there is one."""
    entries = []
    for results, claim in claims:
        if claim.verdict == UNDECIDED:
            entries.append(f"# {claim.text}: {claim.needed} pairs\n{command(results, claim)}")
    if entries:
        yield "## Runs that would settle the undecided claims"
        yield _METHOD
        yield fenced("\n".join(entries), "sh")


def command(results: Results, claim: Claim) -> str:
    pairs = claim.pairs_needed or MOST_PAIRS
    words = ["demo-trainer", "reproduce", results.name]
    if results.scale != "cpu":
        words += ["--scale", results.scale]
    words += ["--splits", str(math.ceil(pairs / claim.pairs_per_split))]
    for name, values in results.experiment.changes.items():
        if name != "split_seed":
            words += ["--set", f"{name}={json.dumps(values)}"]
    for name, wanted in claim.only.items():
        words += ["--only", f"{name}={','.join(map(str, wanted))}"]
    return shlex.join(words)
