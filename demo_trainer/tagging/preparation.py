"""Deciding, before training, which demonstration and labels a tagger has."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..checkpoints.run_record import RunRecord
from ..data.rules import Rules, read_rules
from ..data.schemes import merge_neighbours, scheme_labels
from ..data.sentences import Sentence, multiline_types, span_types
from ..data.words import WORD_PATTERNS
from ..demonstrations.demonstration import Demonstration
from ..demonstrations.templates import resolve_template
from ..errors import DataError, DemoTrainerError, setting
from ..modeling.loading import default_max_length, length_limit, position_offset
from ..modeling.shared_attention import supports_sharing
from ..training.starting import new_run
from .config import DemoConfig
from .decoding import new_decoding
from .labels import LabelSet, are_placeholders, config_labels
from .starting import Base, Support

logger = logging.getLogger(__name__)


def choose_demonstration(
    base: Base, support: Support, args: DemoConfig, types: Sequence[str] = ()
) -> Demonstration:
    """The checkpoint's own, the one that was given, or else a new one from the support set.

    Its record also holds the labels, the decoder and the rules. `types` are for a run without a support set.
    """
    model, tokenizer, inherited, given = base
    if inherited and given in (None, inherited):
        chosen = _keep_demonstration(inherited, model, support.sentences, args)
    elif support.sentences:
        chosen = _fit_demonstration(given, model, tokenizer, support.sentences, support.tag_names, args)
    elif types:
        chosen = _without_demonstration(model, tokenizer, types, args)
    else:
        raise DemoTrainerError("The model has no demonstration yet. Pass the support set as train_dataset.")
    return _with_rules(chosen, inherited, args)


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
        **dict.fromkeys(("demo_selection", "demo_examples", "demo_seed", "demo_length_ratio"), True),
    }
    defaults = DemoConfig.__dataclass_fields__
    if ignored := [
        name for name, differs in asked.items() if differs and getattr(args, name) != defaults[name].default
    ]:
        logger.warning(
            "The checkpoint keeps its own demonstration; %s will not change it.", ", ".join(ignored)
        )
    crossing = tuple(sorted({*inherited.decoding.multiline_types, *multiline_types(support)}))
    decoding = new_decoding("argmax") if args.decoder == "argmax" else inherited.decoding
    return replace(inherited, labels=tuple(labels), decoding=replace(decoding, multiline_types=crossing))


def _fit_demonstration(
    given: Demonstration | None,
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerFast,
    support: list[Sentence],
    dataset_labels: Sequence[str] | None,
    args: DemoConfig,
) -> Demonstration:
    """Build the demonstration, or take the one given, and fit it to the model and the data."""
    attention = args.demo_attention
    if given and (given.placement == "after" or given.attention == "shared"):
        attention = given.attention
    if attention == "shared" and not supports_sharing(model.config):
        logger.warning(
            "Shared attention is not available for %s models: using full attention.", model.config.model_type
        )
        attention = "full"
    demonstration = given or Demonstration.from_dataset(
        support,
        tokenizer,
        args.demo_mode,
        template=args.demo_template,
        selection=args.demo_selection,
        examples=args.demo_examples,
        length_ratio=args.demo_length_ratio,
        seed=args.demo_seed,
        placement=args.demo_placement or ("before" if attention == "shared" else "after"),
        word_splitting=args.word_splitting,
        max_length=args.max_length or default_max_length(length_limit(model), tokenizer),
    )
    max_length = demonstration.max_length
    if max_length > length_limit(model):
        if given is None or len(given.input_ids) + 2 * given.window_overlap > length_limit(model):
            raise DemoTrainerError(
                f"{setting('max_length')} is {max_length}, "
                f"but the model has {length_limit(model)} positions. Lower it."
            )
        max_length = length_limit(model)
    labels, scheme = _choose_labels(model, support, dataset_labels, args.tag_scheme)
    return replace(
        demonstration,
        attention=attention if demonstration.input_ids else "full",
        position_offset=position_offset(model),
        labels=tuple(labels),
        tag_scheme=scheme,
        max_length=max_length,
        decoding=new_decoding(args.decoder, multiline_types(support)),
    )


def _without_demonstration(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, types: Sequence[str], args: DemoConfig
) -> Demonstration:
    """The record of a model that has no labelled sentence to show, or to infer settings from."""
    labels = scheme_labels(types, "io" if args.tag_scheme == "auto" else args.tag_scheme)
    limit, splitting = length_limit(model), args.word_splitting.replace("auto", "punctuation")
    return replace(
        Demonstration.empty(
            tokenizer, labels, min(limit, args.max_length or default_max_length(limit, tokenizer))
        ),
        position_offset=position_offset(model),
        word_splitting=splitting,
        word_pattern=WORD_PATTERNS[splitting],
        decoding=new_decoding(args.decoder),
    )


def _choose_labels(
    model: PreTrainedModel, support: Sequence[Sentence], dataset_labels: Sequence[str] | None, wanted: str
) -> tuple[Sequence[str], str]:
    """The labels that the model was built for, if they suit the data; else those of the wanted scheme."""
    types, present = span_types(support), config_labels(model.config)
    candidates = [present]
    if are_placeholders(present):
        sized_for = [dataset_labels or [], scheme_labels(types, "bio")]
        candidates = [list(labels) for labels in sized_for if len(labels) == len(present)]
    for labels in candidates:
        label_set = LabelSet(labels)
        if label_set.covers(types) and wanted in ("auto", label_set.scheme):
            return labels, label_set.scheme
    if wanted == "auto":
        wanted = "bio" if any(len(merge_neighbours(one.spans)) < len(one.spans) for one in support) else "io"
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
