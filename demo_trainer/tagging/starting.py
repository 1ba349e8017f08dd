"""How a tagger starts: its model, its warm start, and which of its layers are trained."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..data.label_words import LabelWords, WordsSource, read_label_words
from ..data.rows import class_names, read_sentences
from ..data.sentences import Sentence, span_types
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.record import find_file
from ..demonstrations.tokenization import FILE_NAME, has_marker
from ..demonstrations.tokenizer import carried_record, load_tokenizer
from ..errors import DataError, DemoTrainerError, setting
from ..modeling.languages import detect_language, model_for
from ..modeling.loading import DEFAULT_MODEL, MULTILINGUAL_MODEL, ModelSource
from ..modeling.names import NameEncoder
from ..modeling.shared_attention import ARCHITECTURES, supports_sharing
from ..modeling.warm_start import WarmStart, choose_warm_start
from ..training.rows import Examples
from ..training.starting import find_tokenizer, first_model, hub_options
from .config import DemoConfig
from .labels import LabelSet
from .models import has_trained_head, load_model
from .prior import Prior, name_vectors

logger = logging.getLogger(__name__)

BOUND_TO_THE_MODEL = ("data_collator", "processing_class", "model_init", "demonstration")

_FEW_MENTIONS_PER_TYPE = 20
_FEW_TAUGHT_SENTENCES = 240  # Fewer are too few to train the encoder on.


class Support(NamedTuple):
    """What the user knows of the types.

    Attributes:
        sentences: The labelled sentences.
        tag_names: The names of the dataset's integer tags.
        label_words: Words for each type, if they were given.
    """

    sentences: list[Sentence]
    tag_names: Sequence[str] | None
    label_words: LabelWords | None

    @property
    def types(self) -> list[str]:
        return sorted(self.label_words or span_types(self.sentences))


class Base(NamedTuple):
    """A loaded model. It was trained with the demonstration `inherited`, and the user has `given` one."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerFast
    inherited: Demonstration | None
    given: Demonstration | None
    hub_kwargs: dict[str, Any]


class Start(NamedTuple):
    """All that is settled before a tagger's training."""

    support: Support
    base: Base
    demonstration: Demonstration
    warm: WarmStart | None
    language: str | None = None  # If it picked the model.


class Layers(NamedTuple):
    """How many of the lowest layers stay as they are, and why."""

    frozen: int
    reason: str


def read_support(dataset: Examples | None, label_words: WordsSource | None = None) -> Support:
    """Without a dataset, the label words name the types."""
    if dataset is None:
        return Support([], None, None if label_words is None else read_label_words(label_words))
    sentences = read_sentences(dataset)
    types = span_types(sentences)
    words = None
    if label_words is not None:
        # A type that was looked for, and not found yet, is known by its words.
        looked_for = {type_ for one in sentences for type_ in one.labelled_types or ()}
        words = read_label_words(label_words, types, optional=looked_for)
    if not (types or words):
        raise DataError("The support set has no entity: every tag is O. Label at least one mention per type.")
    return Support(sentences, class_names(dataset), words)


def choose_model(
    model: ModelSource | None, texts: Sequence[str], args: DemoConfig, options: Mapping[str, Any]
) -> tuple[ModelSource | None, str | None]:
    """The model, and the language of the texts if that picked it. `options` are for `DemoTrainer`."""
    has_parts = any(options.get(name) is not None for name in BOUND_TO_THE_MODEL)
    if model is not None or has_parts or args.warm_start not in ("auto", "none"):
        return model, None
    language = detect_language(texts)
    return model_for(language, DEFAULT_MODEL, MULTILINGUAL_MODEL), language


def load_base(model: ModelSource | None, args: DemoConfig, options: Mapping[str, Any]) -> Base:
    """Load the model and its tokenizer. `options` are arguments of `DemoTrainer`."""
    model_init_kwargs = options.get("model_init_kwargs")
    hub_kwargs = hub_options(args, model_init_kwargs)
    loaded = first_model(model, load_model, args, options.get("model_init"), model_init_kwargs)
    tokenizer = find_tokenizer(loaded, options.get("processing_class"), hub_kwargs, load_tokenizer)
    inherited = _inherited_demonstration(loaded, tokenizer, hub_kwargs)
    return Base(loaded, tokenizer, inherited, given_demonstration(options), hub_kwargs)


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


def find_warm_start(base: Base, support: Support, args: DemoConfig) -> WarmStart | None:
    """The adapter that is to be merged into the model's weights.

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
    return choose_warm_start(args.warm_start, base.model, is_trained, args.hub_token)


def load_prior(start: Start, args: DemoConfig) -> Prior | None:
    """What the warm start knows of the types before any label; nothing if it has no name head."""
    support, base, demonstration, warm, _ = start
    if warm is None or warm.name_encoder is None:
        return None
    labels = LabelSet(demonstration.labels)
    if not args.names_as_prior:
        return Prior(warm, labels, None)
    hub_kwargs = {name: base.hub_kwargs.get(name) for name in ("token", "cache_dir", "local_files_only")}
    encoder = NameEncoder(warm.name_encoder, **hub_kwargs)
    return Prior(warm, labels, name_vectors(encoder, labels.types, support.label_words))


def check_names(start: Start, args: DemoConfig) -> None:
    """For a run in which only the name head can make use of the label words."""
    if not (start.warm and start.warm.knows_names and args.names_as_prior):
        raise DemoTrainerError(
            "Label words need a warm start with a name head here, and this run has none. Use the default "
            f"model, {setting('warm_start')} and {setting('names_as_prior')}. For another model, give "
            f"labelled sentences, and either unlabelled text or no {setting('label_words')}."
        )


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
