"""How a tagger starts: its model, its warm start, and which of its layers are trained."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..data.sentences import Sentence, class_names, read_sentences, span_types
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.record import find_file
from ..demonstrations.tokenization import FILE_NAME, has_marker
from ..demonstrations.tokenizer import carried_record, load_tokenizer
from ..errors import DataError, DemoTrainerError, setting
from ..modeling.loading import ModelSource
from ..modeling.shared_attention import ARCHITECTURES, supports_sharing
from ..modeling.warm_start import WarmStart, choose_warm_start
from ..training.rows import Examples
from ..training.starting import find_tokenizer, first_model, hub_options
from .config import DemoConfig
from .models import has_trained_head, load_model

logger = logging.getLogger(__name__)

_FEW_MENTIONS_PER_TYPE = 20
_FEW_TAUGHT_SENTENCES = 240  # Fewer are too few to train the encoder on.


class Support(NamedTuple):
    """The labelled sentences. `tag_names` are the names of the dataset's integer tags."""

    sentences: list[Sentence]
    tag_names: Sequence[str] | None


class Base(NamedTuple):
    """A loaded model. It was trained with the demonstration `inherited`, and the user has `given` one."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerFast
    inherited: Demonstration | None
    given: Demonstration | None


class Start(NamedTuple):
    """All that is settled before a tagger's training."""

    support: Support
    base: Base
    demonstration: Demonstration
    warm: WarmStart | None


class Layers(NamedTuple):
    """How many of the lowest layers stay as they are, and why."""

    frozen: int
    reason: str


def read_support(dataset: Examples | None) -> Support:
    if dataset is None:
        return Support([], None)
    sentences = read_sentences(dataset)
    if not span_types(sentences):
        raise DataError("The support set has no entity: every tag is O. Label at least one mention per type.")
    return Support(sentences, class_names(dataset))


def load_base(model: ModelSource | None, args: DemoConfig, options: Mapping[str, Any]) -> Base:
    """Load the model and its tokenizer. `options` are arguments of `DemoTrainer`."""
    model_init_kwargs = options.get("model_init_kwargs")
    hub_kwargs = hub_options(args, model_init_kwargs)
    loaded = first_model(model, load_model, args, options.get("model_init"), model_init_kwargs)
    tokenizer = find_tokenizer(loaded, options.get("processing_class"), hub_kwargs, load_tokenizer)
    inherited = _inherited_demonstration(loaded, tokenizer, hub_kwargs)
    return Base(loaded, tokenizer, inherited, given_demonstration(options))


def given_demonstration(options: Mapping[str, Any]) -> Demonstration | None:
    """The one among these arguments of `DemoTrainer`, or that of their collator."""
    return options.get("demonstration") or getattr(options.get("data_collator"), "demonstration", None)


def _inherited_demonstration(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, hub_kwargs: dict[str, Any]
) -> Demonstration | None:
    if inherited := getattr(tokenizer, "demonstration", None):
        return inherited
    if has_marker(tokenizer):  # One of our checkpoints, loaded with AutoTokenizer.
        return carried_record(tokenizer, Demonstration, **hub_kwargs)
    source = model.config.name_or_path
    if source and Path(source).is_dir() and find_file(source, FILE_NAME, **hub_kwargs):
        return Demonstration.from_pretrained(source, **hub_kwargs)
    return None


def merge_warm_start(base: Base, support: Support, args: DemoConfig) -> WarmStart | None:
    """Add the entity adapter to the model's weights, and return it.

    `auto` leaves it out for chunks: the packaged one has learned that most of their words are O.
    """
    if hasattr(base.model, "peft_config"):  # Its checkpoints would lack the changed base weights.
        if args.warm_start not in ("auto", "none"):
            raise DemoTrainerError(
                f"A peft model saves only its adapter. Set {setting('warm_start')} to none."
            )
        return None
    words = sum(len(one.words) for one in support.sentences)
    inside = sum(span.end - span.start for one in support.sentences for span in one.spans)
    if args.warm_start == "auto" and 4 * inside > 3 * words:
        logger.info(
            "No warm start: over three quarters of the words are in spans, so these are not entities."
        )
        return None
    is_trained = base.inherited is not None or has_trained_head(base.model)
    warm = choose_warm_start(args.warm_start, base.model, is_trained, args.hub_token)
    if warm:
        warm.merge(base.model)
    return warm


def choose_layers(
    model: PreTrainedModel, support: Sequence[Sentence], args: DemoConfig, is_warm: bool, taught: int
) -> Layers:
    """Choose between the head alone and training layers. `taught` counts the model-labelled sentences.

    A validation set has no say in this.
    """
    layers = model.config.num_hidden_layers if supports_sharing(model.config) else 0
    if args.frozen_layers is not None:
        if not 0 <= args.frozen_layers <= layers:
            raise DemoTrainerError(
                f"{setting('frozen_layers')} is {args.frozen_layers}. It takes 0 to the number of layers, "
                "and a model "
                f"such as {' or '.join(ARCHITECTURES)}."
            )
        return Layers(args.frozen_layers, f"frozen_layers is {args.frozen_layers}")
    if not is_warm:
        return Layers(0, "the model has no warm start")

    upper_part = 2 * layers // 3 if taught else layers // 2  # Of taught sentences, a third learns enough.
    mentions = sum(len(one.spans) for one in support)
    if taught >= _FEW_TAUGHT_SENTENCES:
        return Layers(upper_part, f"there are {taught} model-labelled sentences")
    if mentions > _FEW_MENTIONS_PER_TYPE * len(span_types(support)):
        return Layers(upper_part, f"there are more than {_FEW_MENTIONS_PER_TYPE} mentions per type")
    if args.max_steps > 0:
        return Layers(upper_part, "max_steps asks for steps")
    if args.num_train_epochs > 0:
        return Layers(upper_part, "num_train_epochs asks for steps")
    return Layers(layers, f"the model is warm, and has at most {_FEW_MENTIONS_PER_TYPE} mentions per type")
