"""How a tagger starts: whether it gets a warm start, and how much of it is then trained."""

import logging
from collections.abc import Sequence

from transformers import PreTrainedModel

from ..data.sentences import Sentence, span_types
from ..errors import DemoTrainerError
from ..modeling.shared_attention import ARCHITECTURES, supports_sharing
from ..modeling.warm_start import WarmStart, choose_warm_start
from .config import DemoConfig

logger = logging.getLogger(__name__)

_FEW_MENTIONS_PER_TYPE = 20
_FEW_TAUGHT_SENTENCES = 240  # Fewer are too few to train the encoder on.


def find_warm_start(
    model: PreTrainedModel, support: Sequence[Sentence], args: DemoConfig, is_checkpoint: bool
) -> WarmStart | None:
    """`auto` leaves it out for chunks: the packaged one has learned that most of their words are O."""
    if hasattr(model, "peft_config"):  # Its checkpoints would lack the changed base weights.
        if args.warm_start not in ("auto", "none"):
            raise DemoTrainerError("A peft model saves only its adapter. Set warm_start to none.")
        return None
    inside = sum(span.end - span.start for one in support for span in one.spans)
    if args.warm_start == "auto" and 4 * inside > 3 * sum(len(one.words) for one in support):
        logger.info(
            "No warm start: over three quarters of the words are in spans, so these are not entities."
        )
        return None
    bias = getattr(getattr(model, "classifier", None), "bias", None)
    is_trained = is_checkpoint or (bias is not None and bool(bias.any()))
    return choose_warm_start(args.warm_start, model, is_trained, args.hub_token)


def count_frozen_layers(
    model: PreTrainedModel, support: Sequence[Sentence], args: DemoConfig, is_warm: bool, taught: int = 0
) -> int:
    """A warm encoder is not trained on little data, unless the settings ask for steps to choose from.

    `taught` counts the model-labelled sentences. Of those, the top third of the layers learns enough.
    """
    can_freeze = supports_sharing(model.config) and not (args.fsdp or args.deepspeed)
    layers = model.config.num_hidden_layers if can_freeze else 0
    if args.frozen_layers is not None:
        if not 0 <= args.frozen_layers <= layers:
            raise DemoTrainerError(
                f"frozen_layers is {args.frozen_layers}. It takes 0 to the number of layers, a model such as "
                f"{' or '.join(ARCHITECTURES)}, and neither FSDP nor DeepSpeed."
            )
        return args.frozen_layers
    if not is_warm:
        return 0
    is_few = sum(len(one.spans) for one in support) <= _FEW_MENTIONS_PER_TYPE * len(span_types(support))
    wants_steps = max(args.max_steps, args.num_train_epochs) > 0 or args.load_best_model_at_end
    if is_few and taught < _FEW_TAUGHT_SENTENCES and not wants_steps:
        return layers
    return 2 * layers // 3 if taught else layers // 2
