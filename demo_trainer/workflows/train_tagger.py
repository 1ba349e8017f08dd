"""Training a tagger, from the support set to the saved model. `run_tagging` shows the whole way."""

import os
import time
from typing import Any

from transformers import TrainingArguments

from ..data.label_words import WordsSource
from ..data.rules import RulesSource, read_rules
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from ..tagging.preparation import choose_demonstration
from ..tagging.starting import Start, check_names, choose_model, find_warm_start, load_base, read_support
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..training.output import exclusive
from ..training.rows import Examples
from .inputs import Splits
from .outcome import Outcome, announce, save_results
from .scoring import score_tagger
from .teaching import (
    Lesson,
    TeachingOptions,
    choose_teacher,
    student_settings,
    texts_of,
    with_teachers_words,
)


def run_tagging(
    splits: Splits, args: DemoConfig, model: ModelSource | None = None, save: bool = True, **options: Any
) -> Outcome[Tagger]:
    """Train a tagger, score it on the test sets, and save it in `args.output_dir`.

    `options` are the arguments of `DistillationTrainer`. Without `save`, it stops after the training.
    """
    # Read. The text's language picks the model, unless one is named.
    teaching = TeachingOptions.take_from(options)
    support = read_support(splits.support, teaching.label_words)
    model, language = choose_model(model, texts_of(support, teaching), args, options)
    teacher = choose_teacher(teaching, splits.support, model, args, options)  # None without unlabelled text.
    support = with_teachers_words(support, teacher)
    if teaching.student_model is not None:
        model = teaching.student_model
        args, options = student_settings(args, options)
    base = load_base(model, args, options)

    # Choose the demonstration, and warm-start the encoder.
    warm = find_warm_start(base, support, args)
    demonstration = choose_demonstration(base, support, warm, args)
    start = Start(support, base, demonstration, warm, language)
    if support.label_words and teacher is None:
        check_names(start, args)
    if warm:
        warm.merge(base.model)
    trainer = DemoTrainer(
        start, args, train_dataset=splits.support, eval_dataset=splits.validation, **options
    )

    with exclusive(args):
        announce(trainer.run, splits, args)
        began = time.perf_counter()

        # Teach. This is the slow step, so it waits until all that can be refused has been checked.
        lesson, resume = None, None
        if teacher is not None:
            lesson = Lesson(trainer, teacher, teaching)
            resume = lesson.teach()

        # Learn. The head starts from the types' names. With a few mentions per type, no layer is trained.
        with trainer.training(resume):
            trainer.fit_head()
            trainer.train_layers()
            trainer.calibrate()
        if lesson is not None:
            lesson.keep_better()
        seconds = time.perf_counter() - began
        tagger = trainer.predictor()
        if not save:
            return Outcome(tagger, {}, trainer.current_run())

        # Score and save. The weights go first, so that a failure while scoring does not cost the model.
        trainer.save_local()
        scores = score_tagger(trainer, tagger, splits.tests)
        tagger.run = trainer.current_run()
        results = save_results(scores, tagger.run, splits, args, seconds)
        trainer.finish()
    return Outcome(tagger, results, tagger.run)


def train_tagger(
    support: Examples | None,
    label_words: WordsSource | None = None,
    unlabeled: Examples | str | os.PathLike[str] | None = None,
    args: TrainingArguments | None = None,
    *,
    model: ModelSource | None = None,
    rules: RulesSource | None = None,
    **kwargs: Any,
) -> Tagger:
    """Train a tagger, save it in `args.output_dir` and return it.

    Label words alone are enough. Labelled sentences and unlabelled text each make the tagger better.

    Args:
        support: The labelled sentences. With label words, it may be None.
        label_words: A few words for each type, or a YAML or JSON file with them.
        unlabeled: Text to learn from too: a file or folder, a dataset, or a list of texts or of word lists.
        args: A `DemoConfig`.
        model: A Hub id, a folder or a token-classification model; by default roberta-base for English
            text, and else xlm-roberta-base.
        rules: Known names and patterns for each type, or a file with them. They replace `args.rules`.
        **kwargs: The other arguments of `DistillationTrainer`, such as `eval_dataset` and `teacher`.
    """
    config = DemoConfig.from_arguments(args)
    if rules is not None:
        config = config.changed(rules=read_rules(rules))
    splits = Splits(support, validation=kwargs.pop("eval_dataset", None))
    outcome = run_tagging(splits, config, model, label_words=label_words, unlabeled=unlabeled, **kwargs)
    return outcome.predictor
