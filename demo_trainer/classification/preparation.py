"""Deciding, before training, which tokenizer and prompt a run has."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..checkpoints.run_record import RunRecord
from ..data.labels import as_tuple
from ..data.texts import LabelledText, has_label_lists, read_texts, used_labels
from ..demonstrations.record import find_record, record_task
from ..demonstrations.tokenization import boundary_ids, has_marker, vocabulary_fingerprint
from ..demonstrations.tokenizer import carried_record
from ..errors import DataError, DemoTrainerError, setting
from ..modeling.loading import DEFAULT_MAX_LENGTH, default_max_length, length_limit
from ..prompting.collator import PromptDataCollator, default_length
from ..prompting.config import PromptConfig
from ..prompting.label_words import LabelWords
from ..prompting.models import load_model
from ..prompting.prompt import TASK, LabelDecoding, Prompt
from ..training.rows import Examples
from ..training.starting import TokenizerSource, find_tokenizer, new_run
from .views import describe_classes

logger = logging.getLogger(__name__)


def load_for_training(name: str, has_mask: bool, labels: int, **options: Any) -> PreTrainedModel:
    """A model without a mask gets a head of that many labels."""
    head = {} if has_mask else {"num_labels": labels, "ignore_mismatched_sizes": True}
    return load_model(name, has_mask, **{**options, **head})


def build_collator(
    model: PreTrainedModel,
    processing_class: TokenizerSource | None,
    dataset: Examples,
    args: PromptConfig,
    hub_kwargs: dict[str, Any],
) -> PromptDataCollator:
    """What `args` leave open comes from the task, else from the checkpoint, else from the generic preset."""
    tokenizer = find_tokenizer(model, processing_class, hub_kwargs)
    support = read_texts(dataset)
    labels = set(used_labels(support))
    preset = args.preset(len(support[0].texts))
    earlier = _earlier_prompt(tokenizer, hub_kwargs)
    if args.task is None and earlier and earlier.has_mask and labels <= set(earlier.labels):
        logger.info("The checkpoint's template and label words apply, unless others are given.")
        words = dict(zip(earlier.labels, earlier.label_words, strict=True))
        preset = replace(preset, template=earlier.template, label_words=words, max_length=earlier.max_length)
    limit = length_limit(model)
    return PromptDataCollator(
        tokenizer,
        dataset,
        args.template or preset.template,
        args.label_words if isinstance(args.label_words, dict) else preset.label_words,
        method=args.method,
        mode=args.demo_mode,
        second_view=args.second_view,
        further_templates=args.further_templates or preset.further_templates,
        augmentation_rate=args.augmentation_rate,
        similarity_model=args.demo_similarity_model,
        demo_sets=args.demo_sets,
        attention=args.demo_attention,
        max_length=args.max_length or min(limit, preset.max_length or default_length(len(labels), limit)),
        seed=args.seed if args.demo_seed is None else args.demo_seed,
    )


def choose_classes(
    support: Sequence[LabelledText], names: Sequence[str] | None, words: LabelWords | None
) -> list[str]:
    """For the method `contrastive`, a class needs an example, or a name that says what it is."""
    if support and len(support[0].texts) == 2:
        raise DemoTrainerError(
            "The method contrastive reads single texts. For pairs, use lmbff_supcon or pet."
        )
    used = used_labels(support)
    labels = list(dict.fromkeys([*(names or ()), *used, *map(str, words or ())]))
    if len(labels) < 2:
        raise DataError(f"The labels are {labels}. Give examples or label words for at least two classes.")
    if without := [label for label in labels if label not in used]:
        if unknown := sorted(set(without) - {one.label for one in describe_classes(without, words)}):
            raise DataError(f"The labels {unknown} have no example and no name. Give them label words.")
        if support:
            logger.warning("The labels %s have no example. They are learned from their words alone.", without)
    return labels


def contrastive_prompt(
    support: Sequence[LabelledText],
    labels: Sequence[str],
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerFast,
    args: PromptConfig,
    stated_length: int | None,
) -> Prompt:
    """`stated_length` is the length that a sentence-transformers model was made for."""
    start, separator = boundary_ids(tokenizer)
    limit = length_limit(model)
    own_length = (
        min(stated_length, limit, DEFAULT_MAX_LENGTH)
        if stated_length
        else default_max_length(limit, tokenizer)
    )
    if args.max_length is not None and args.max_length < 3:
        raise DemoTrainerError(
            f"{setting('max_length')} is {args.max_length}, which leaves no room for a text. Raise it."
        )
    return Prompt(
        method=args.method,
        texts=1,
        labels=tuple(labels),
        label_words=(),
        label_word_ids=(),
        template="",
        parts=(),
        demonstrations=(),
        mode="none",
        seed=args.seed if args.demo_seed is None else args.demo_seed,
        max_length=args.max_length or own_length,
        start_token_id=start,
        separator_token_id=separator,
        vocabulary_sha256=vocabulary_fingerprint(tokenizer),
        decoding=LabelDecoding(multi_label=has_label_lists(support)),
        long_texts="windows",
        precision="fastest",
    )


def _earlier_prompt(tokenizer: PreTrainedTokenizerFast, hub_kwargs: dict[str, Any]) -> Prompt | None:
    if not has_marker(tokenizer):
        return None
    if isinstance(carried := getattr(tokenizer, "demonstration", None), Prompt):
        return carried
    if carried or record_task(find_record(tokenizer.name_or_path, **hub_kwargs)) != TASK:
        raise DemoTrainerError(
            "This is a tagger's tokenizer, which adds its demonstration. Use the base model's."
        )
    return carried_record(tokenizer, Prompt, **hub_kwargs)


def check_settings(prompt: Prompt, model: PreTrainedModel, positive_label: str | None) -> None:
    if prompt.max_length > length_limit(model):
        raise DemoTrainerError(
            f"{setting('max_length')} is {prompt.max_length}, "
            f"but the model has {length_limit(model)} positions. Lower it."
        )
    if positive_label is not None and positive_label not in prompt.labels:
        raise DemoTrainerError(
            f"{setting('positive_label')} is {positive_label!r}; choose one of {list(prompt.labels)}."
        )


def describe_run(support: Sequence[LabelledText], model: PreTrainedModel) -> RunRecord:
    rows = [(one.texts, one.label) for one in support]
    return new_run(rows, [label for one in support for label in as_tuple(one.label)], model)
