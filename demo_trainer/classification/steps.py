"""Which examples the steps of the method `contrastive` learn from, and how many steps there are."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from ..data.texts import LabelledText, has_label_lists
from ..errors import setting
from ..prompting.config import PromptConfig

_TOKEN_BUDGET = 60_000  # What the usual 60 steps read of 32 sentences: a few minutes on two cores.
_USUAL_BATCH = 32  # Another batch size, or more devices, must not change the choice.
_LEAST_EPOCHS = 3
_LEAST_STEPS = 15  # Fewer are hardly past the warm-up.
_MOST_TIMES_MEDIAN = 2


class Steps(NamedTuple):
    """Without `examples`, the encoder stays as it is. A `length` of None leaves it to the settings."""

    examples: Sequence[LabelledText]
    length: int | None = None
    tokens: int = 0  # How many one process reads in all steps together.
    reason: str = ""


def even_examples(support: Sequence[LabelledText], seed: int) -> list[LabelledText]:
    """The support set, with no class above twice the median class's size.

    An encoder that sees far more texts of one class learns to put every unfamiliar text there.
    """
    if not support or has_label_lists(support):
        return list(support)
    by_class = defaultdict(list)
    for at, one in enumerate(support):
        by_class[one.label].append(at)
    most = _MOST_TIMES_MEDIAN * median_low(map(len, by_class.values()))
    rng = random.Random(seed)
    kept = [at for own in by_class.values() for at in rng.sample(own, min(most, len(own)))]
    return [support[at] for at in sorted(kept)]


def choose_steps(examples: Sequence[LabelledText], tokens_per_epoch: int, args: PromptConfig) -> Steps:
    """Choose between training the encoder and fitting the head alone. Longer texts get fewer steps."""
    if not examples:
        return Steps((), 1, reason="there are only descriptions")
    if args.max_steps <= 0 and args.num_train_epochs == 0:
        return Steps((), 1, reason="the settings ask for no step")
    per_epoch = args.steps_per_epoch(len(examples))
    tokens_per_step = tokens_per_epoch // (per_epoch * args.world_size)
    if args.max_steps > 0 or args.num_train_epochs >= 0:
        asked = args.max_steps if args.max_steps > 0 else math.ceil(args.num_train_epochs * per_epoch)
        return Steps(examples, None, asked * tokens_per_step, "the settings give the number of steps")

    usual_epochs = args.plan(len(examples), has_validation=False)["num_train_epochs"]
    tokens_per_text = tokens_per_epoch / len(examples)
    affordable_steps = _TOKEN_BUDGET / (tokens_per_text * min(len(examples), _USUAL_BATCH))
    affordable_epochs = max(_LEAST_EPOCHS, int(affordable_steps / per_epoch))
    count = min(usual_epochs, affordable_epochs) * per_epoch
    if count < _LEAST_STEPS:
        advice = f"{setting('max_steps')} asks for some"
        return Steps((), 1, reason=f"steps on these few long texts would be slow ({advice})")
    reason = "it has its usual steps" if usual_epochs <= affordable_epochs else "long texts get fewer steps"
    return Steps(examples, count, count * tokens_per_step, reason)


def rough_duration(seconds: float) -> str:
    """As one would say it.

    Example:
        >>> [rough_duration(seconds) for seconds in (20, 70, 200, 9000)]
        ['less than a minute', 'about a minute', 'about 3 minutes', 'about 2.5 hours']
    """
    if seconds < 45:
        return "less than a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 2 * 3600:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.1f} hours"
