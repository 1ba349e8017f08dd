"""`DistillationTrainer`: a teacher labels a pool of text, and a tagger then learns from it."""

import os
from collections.abc import Sequence
from typing import Any

from datasets import Dataset
from transformers import TrainingArguments
from transformers.trainer_utils import TrainOutput

from ..data.label_words import WordsSource
from ..data.sentences import Sentence
from ..errors import DemoTrainerError
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from ..tagging.preparation import start_tagger
from ..tagging.starting import choose_model, read_support
from ..tagging.trainer import DemoTrainer
from ..teachers.cloze import Cloze
from ..teachers.teacher import Teacher
from ..training.output import exclusive
from ..training.rows import Examples
from ..training.trainer import Resume
from .teaching import (
    MAX_UNLABELED_SAMPLES,
    Lesson,
    TeachingOptions,
    choose_teacher,
    student_settings,
    texts_of,
    with_teachers_words,
)


class DistillationTrainer(DemoTrainer):
    """Has a teacher label unlabelled sentences, and trains `model` on them and on the support set.

    After `train()`, `pseudo_labels` is the teacher's dataset, and `pool` has its sentences.

    Args:
        model: As for `DemoTrainer`.
        args: A `DemoConfig`, for the last training.
        unlabeled: A file or folder, a dataset, or a list of texts or of word lists.
        train_dataset: The support set. Without one, the label words name the types.
        teacher: Any `Teacher`. By default a `ClozeTeacher` whose first tagger is a copy of `model`.
        label_words: For that default teacher: a few words for each type, or a file with them.
        teacher_model: The masked language model that reads those words; by default `model`.
        max_unlabeled_samples: The size of a fixed random sample of the sentences, or None for all.
        proposer_steps: How long the first tagger is trained; by default as long as any tagger.
        student_model: The encoder of the final model, if not `model`, which then only teaches. Without a
            warm start, it makes four passes by default.
        keep_better: Whether to end with the first tagger, should the student score lower.
        student_demonstration: Whether `model` gets the demonstration too, and not just the copy. One that
            is given as `demonstration`, or that `model` was trained with, is always kept.
        held_out: Word lists to leave out of the unlabelled sentences, such as those of a test set.
            The support and validation sets are always left out.
        **kwargs: Passed to `DemoTrainer`.
    """

    def __init__(
        self,
        model: ModelSource | None = None,
        args: TrainingArguments | None = None,
        *,
        unlabeled: Examples | str | os.PathLike[str],
        train_dataset: Examples | None = None,
        teacher: Teacher | None = None,
        label_words: WordsSource | None = None,
        teacher_model: ModelSource | Cloze | None = None,
        max_unlabeled_samples: int | None = MAX_UNLABELED_SAMPLES,
        proposer_steps: int | None = None,
        student_model: ModelSource | None = None,
        keep_better: bool = True,
        student_demonstration: bool = False,
        held_out: Sequence[Sequence[str]] = (),
        **kwargs: Any,
    ) -> None:
        config = DemoConfig.from_arguments(args)
        teaching = TeachingOptions(
            unlabeled=unlabeled,
            teacher=teacher,
            label_words=label_words,
            teacher_model=teacher_model,
            max_unlabeled_samples=max_unlabeled_samples,
            proposer_steps=proposer_steps,
            student_model=student_model,
            keep_better=keep_better,
            student_demonstration=student_demonstration,
            held_out=held_out,
        )
        support = read_support(train_dataset, label_words)
        if unlabeled is None:
            raise DemoTrainerError("This method needs unlabelled text. Give some, or use train_tagger.")
        model, language = choose_model(model, texts_of(support, teaching), config, kwargs)
        teacher = choose_teacher(teaching, train_dataset, model, config, kwargs)
        assert teacher is not None
        if student_model is not None:
            model = student_model
            config, kwargs = student_settings(config, kwargs)
        start = start_tagger(model, with_teachers_words(support, teacher), config, kwargs)
        super().__init__(start._replace(language=language), config, train_dataset=train_dataset, **kwargs)
        self._lesson = Lesson(self, teacher, teaching)

    @property
    def teacher(self) -> Teacher | None:
        """It is let go after training."""
        return self._lesson.teacher

    @property
    def label_words(self) -> dict[str, list[str]] | None:
        return self.run.distillation.get("label_words")

    @property
    def pool(self) -> list[Sentence]:
        return self._lesson.pool

    @property
    def pseudo_labels(self) -> Dataset | None:
        return self._lesson.pseudo_labels

    def train(self, resume_from_checkpoint: Resume = None, *args: Any, **kwargs: Any) -> TrainOutput:
        """Label the pool, unless that has been done, and then train as `Trainer.train`."""
        with exclusive(self.args):
            resume = self._lesson.teach(resume_from_checkpoint)
            output = super().train(resume, *args, **kwargs)
            self._lesson.keep_better()
        return output
