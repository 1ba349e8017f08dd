"""Deciding, before training, which demonstration and labels a tagger has."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..checkpoints.run_record import RunRecord
from ..data.rules import Rules, read_rules
from ..data.schemes import merge_neighbours, scheme_labels
from ..data.sentences import Sentence, span_types
from ..data.words import WORD_PATTERNS
from ..demonstrations.decoding import Decoding
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.templates import resolve_template
from ..errors import DataError, DemoTrainerError, setting
from ..modeling.loading import ModelSource, default_max_length, length_limit, position_offset
from ..modeling.shared_attention import supports_sharing
from ..modeling.warm_start import WarmStart
from ..training.starting import new_run
from .config import DemoConfig
from .decoding import new_decoding, with_decoder
from .encoding import Encoder
from .labels import LabelSet, are_placeholders, config_labels
from .layout import learn_cut_costs, multiline_types
from .starting import Base, Start, Support, choose_model, find_warm_start, load_base

logger = logging.getLogger(__name__)


def start_tagger(
    model: ModelSource | None, support: Support, args: DemoConfig, options: Mapping[str, Any]
) -> Start:
    """The first steps of `run_tagging`, for a trainer that is used alone. `options` are its arguments."""
    model, language = choose_model(model, [one.text for one in support.sentences], args, options)
    base = load_base(model, args, options)
    warm = find_warm_start(base, support, args)
    demonstration = choose_demonstration(base, support, warm, args)
    if warm:
        warm.merge(base.model)
    return Start(support, base, demonstration, warm, language)


def choose_demonstration(
    base: Base, support: Support, warm: WarmStart | None, args: DemoConfig
) -> Demonstration:
    """The checkpoint's own, the one that was given, or else a new one from the support set.

    Its record also holds the labels, the decoder and the rules.
    """
    if base.inherited and base.given in (None, base.inherited):
        chosen = _keep_demonstration(base.inherited, base.model, support.sentences, args)
    elif support.types:
        knows_begins = warm is not None and warm.knows_names
        chosen = _fit_demonstration(base, support, knows_begins, args)
        chosen = replace(
            chosen, decoding=_learn_decoding(chosen, base.tokenizer, support, knows_begins, args)
        )
    else:
        raise DemoTrainerError("The model has no demonstration yet. Pass the support set as train_dataset.")
    return _with_rules(chosen, base.inherited, args)


def _keep_demonstration(
    inherited: Demonstration, model: PreTrainedModel, support: Sequence[Sentence], args: DemoConfig
) -> Demonstration:
    """Go on training with a checkpoint's own demonstration and labels."""
    labels = config_labels(model.config)
    labels = list(inherited.labels) if are_placeholders(labels) else labels
    if unknown := sorted(set(span_types(support)) - set(LabelSet(labels).types)):
        raise DataError(
            f"The data has the types {unknown}, which the checkpoint's labels and demonstration lack. "
            "Start from the base model, keep its types with --types, or in Python pass a new "
            "demonstration=Demonstration.from_dataset(support, tokenizer)."
        )
    asked = {
        "demo_mode": args.demo_mode != inherited.mode,
        "demo_template": resolve_template(args.demo_template) != inherited.template,
        "demo_attention": args.demo_attention != inherited.attention,
        "tag_scheme": args.tag_scheme != inherited.tag_scheme,
        "max_length": args.max_length != inherited.max_length,
        "tokenization": args.tokenization != inherited.tokenization,
        **dict.fromkeys(
            ("demo_selection", "demo_examples", "demo_seed", "demo_length_ratio", "demo_share"), True
        ),
    }
    defaults = DemoConfig.__dataclass_fields__
    if ignored := [
        name for name, differs in asked.items() if differs and getattr(args, name) != defaults[name].default
    ]:
        logger.warning(
            "The checkpoint keeps its own demonstration; %s will not change it.", ", ".join(ignored)
        )
    shown = multiline_types(support, reads_text=inherited.tokenization == "text")
    crossing = tuple(sorted({*inherited.decoding.multiline_types, *shown}))
    decoding = with_decoder(inherited.decoding, "argmax") if args.decoder == "argmax" else inherited.decoding
    return replace(inherited, labels=tuple(labels), decoding=replace(decoding, multiline_types=crossing))


def _fit_demonstration(base: Base, support: Support, knows_begins: bool, args: DemoConfig) -> Demonstration:
    """Build the demonstration, or take the one given, and fit it to the model and the data."""
    model, given = base.model, base.given
    attention = args.demo_attention
    if given and (given.placement == "after" or given.attention == "shared"):
        attention = given.attention
    if attention == "shared" and not supports_sharing(model.config):
        logger.warning(
            "Shared attention is not available for %s models: using full attention.", model.config.model_type
        )
        attention = "full"
    demonstration = given or _build_demonstration(base, support, attention, args)
    max_length = demonstration.max_length
    if max_length > length_limit(model):
        if given is None or len(given.input_ids) + 2 * given.window_overlap > length_limit(model):
            raise DemoTrainerError(
                f"{setting('max_length')} is {max_length}, but the model has {length_limit(model)} "
                "positions. Lower it."
            )
        max_length = length_limit(model)
    labels, scheme = _choose_labels(model, support, args.tag_scheme, knows_begins)
    return replace(
        demonstration,
        attention=attention if demonstration.input_ids else "full",
        position_offset=position_offset(model),
        labels=tuple(labels),
        tag_scheme=scheme,
        max_length=max_length,
        precision="fastest" if demonstration.tokenization == "text" else demonstration.precision,
    )


def _build_demonstration(base: Base, support: Support, attention: str, args: DemoConfig) -> Demonstration:
    max_length = args.max_length or default_max_length(length_limit(base.model), base.tokenizer)
    if not span_types(support.sentences):  # There is no mention to show.
        splitting = args.word_splitting.replace("auto", "punctuation")
        return replace(
            Demonstration.empty(base.tokenizer, scheme_labels(support.types), max_length),
            tokenization=args.chosen_tokenization,
            word_splitting=splitting,
            word_pattern=WORD_PATTERNS[splitting],
        )
    return Demonstration.from_dataset(
        support.sentences,
        base.tokenizer,
        args.demo_mode,
        template=args.demo_template,
        selection=args.demo_selection,
        examples=args.demo_examples,
        length_ratio=args.demo_length_ratio,
        seed=args.demo_seed,
        placement=args.demo_placement or ("before" if attention == "shared" else "after"),
        word_splitting=args.word_splitting,
        max_length=max_length,
        share=args.demo_share,
        tokenization=args.chosen_tokenization,
    )


def _learn_decoding(
    record: Demonstration,
    tokenizer: PreTrainedTokenizerFast,
    support: Support,
    knows_begins: bool,
    args: DemoConfig,
) -> Decoding:
    """The decoder's settings, with what the support set shows of line breaks and of cuts inside words."""
    reads_text = record.tokenization == "text"
    decoding = new_decoding(args.decoder, knows_begins and reads_text and record.tag_scheme == "bio")
    decoding = replace(decoding, multiline_types=tuple(multiline_types(support.sentences, reads_text)))
    if not reads_text:
        return decoding
    raw = [one for one in support.sentences if one.is_raw]
    tokenized = Encoder(tokenizer, record).tokenize(raw) if raw else []
    return replace(decoding, cut_costs=learn_cut_costs(raw, tokenized))


def _choose_labels(
    model: PreTrainedModel, support: Support, wanted: str, knows_begins: bool
) -> tuple[Sequence[str], str]:
    """The labels that the model was built for, if they suit the data; else those of the wanted scheme."""
    types, present = support.types, config_labels(model.config)
    candidates = [present]
    if are_placeholders(present):
        sized_for = [support.tag_names or [], scheme_labels(types, "bio")]
        candidates = [list(labels) for labels in sized_for if len(labels) == len(present)]
    for labels in candidates:
        label_set = LabelSet(labels)
        if label_set.covers(types) and wanted in ("auto", label_set.scheme):
            return labels, label_set.scheme
    if wanted == "auto":
        touch = any(len(merge_neighbours(one.spans)) < len(one.spans) for one in support.sentences)
        wanted = "bio" if touch or knows_begins else "io"
    return scheme_labels(types, wanted), wanted


def _with_rules(chosen: Demonstration, inherited: Demonstration | None, args: DemoConfig) -> Demonstration:
    """The rules of the settings, even if empty; else the demonstration's own; else the checkpoint's."""
    kept = chosen.rules or (inherited.rules if inherited else Rules())
    rules = kept if args.rules is None else read_rules(args.rules)
    learned = LabelSet(chosen.labels).types
    for type_ in sorted(set(rules.types) - set(learned)):
        if similar := [one for one in learned if one.casefold() == type_.casefold()]:
            logger.warning("The rules' type %r is not the data's %r. Spell them alike.", type_, similar[0])
    return replace(chosen, rules=rules)


def describe_run(support: Sequence[Sentence], model: PreTrainedModel) -> RunRecord:
    rows = [(one.words, one.spans, *one.ignored) for one in support]
    return new_run(rows, [span.type for one in support for span in one.spans], model)
