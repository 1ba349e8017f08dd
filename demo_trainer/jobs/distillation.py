"""`DistillationTrainer`: a teacher labels a pool of text, and a tagger then learns from it."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import TrainingArguments, set_seed

from ..data.schemes import spans_to_tags
from ..data.sentences import IGNORED_COLUMN, Sentence, memory_rows, read_sentences
from ..data.unlabeled import build_pool, read_unlabeled
from ..demonstrations.demonstration import Demonstration
from ..errors import DemoTrainerError
from ..hub.checkpoints import is_resuming
from ..hub.run_record import Teaching, digest
from ..modeling.loading import ModelSource
from ..tagging.callbacks import TaggingSteps
from ..tagging.config import DemoConfig
from ..tagging.task import TaggingTask
from ..teachers.cloze import Cloze
from ..teachers.cloze_teacher import ClozeTeacher
from ..teachers.label_words import WordsSource
from ..teachers.proposals import PROPOSER_STEPS
from ..teachers.stages import Stages
from ..teachers.teacher import Teacher
from ..training.task import Setup
from ..training.trainer import FewShotTrainer

logger = logging.getLogger(__name__)

MAX_UNLABELED_SAMPLES = 1500

_SELECTION = ("demo_selection", "demo_examples", "demo_seed", "demo_length_ratio")


class DistillationTrainer(FewShotTrainer):
    """Has a teacher label unlabelled sentences, and trains `model` on them and on the support set.

    After `train()`, `pseudo_labels` is the teacher's dataset, and `pool` has its sentences.

    Args:
        model, args, **kwargs: As for `DemoTrainer`. `args` are those of the last training.
        unlabeled: A file or folder, a dataset, or a list of texts or of word lists.
        teacher: Any `Teacher`. By default a `ClozeTeacher` whose first tagger is a copy of `model`.
        label_words, teacher_model, proposer_steps: For that default teacher.
        max_unlabeled_samples: The size of a fixed random sample of the sentences, or None for all.
        student_demonstration: Whether `model` gets the demonstration too, and not just the copy. One that
            is given as `demonstration`, or that `model` was trained with, is always kept.
        held_out: Word lists to leave out of the unlabelled sentences, such as those of a test set.
            The support and validation sets are always left out.
    """

    task: TaggingTask

    def __init__(
        self,
        model: ModelSource | None = None,
        args: TrainingArguments | None = None,
        *,
        unlabeled: Any,
        teacher: Teacher | None = None,
        label_words: WordsSource | None = None,
        teacher_model: ModelSource | Cloze | None = None,
        max_unlabeled_samples: int | None = MAX_UNLABELED_SAMPLES,
        proposer_steps: int = PROPOSER_STEPS,
        student_demonstration: bool = False,
        held_out: Sequence[Sequence[str]] = (),
        demonstration: Demonstration | None = None,
        **kwargs: Any,
    ) -> None:
        if unlabeled is None or kwargs.get("train_dataset") is None:
            raise DemoTrainerError(
                "This method needs a support set and unlabelled text. Give both, or use train_tagger."
            )
        if teacher is not None and (not isinstance(teacher, Teacher) or label_words or teacher_model):
            raise DemoTrainerError(
                "A teacher needs a method label(sentences), and takes the place of label_words and "
                "teacher_model. Give those to the teacher itself."
            )
        texts, config = read_unlabeled(unlabeled), DemoConfig.from_arguments(args)
        setup = Setup(
            model, config, **{one.name: kwargs.pop(one.name) for one in fields(Setup) if one.name in kwargs}
        )
        task = TaggingTask(setup, demonstration, attach_built=student_demonstration)
        super().__init__(setup, task, **kwargs)
        self.add_callback(TaggingSteps(task))
        self.labels = task.labels
        validation = (one for rows in self.validation_rows for one in rows.sentences)
        without = [*(one.words for one in (*task.support, *validation)), *held_out]
        passages = build_pool(texts, self.demonstration.word_pattern, without, max_unlabeled_samples)
        self.pool = [Sentence(one.words) for one in passages]
        self.pseudo_labels: Dataset | None = None
        self.teacher: Teacher | None = teacher or ClozeTeacher(
            setup.train_dataset,
            label_words,
            model=task.model,
            # The demonstration is built, and any warm start merged.
            args=config.changed(
                warm_start="none", **{name: getattr(DemoConfig, name) for name in _SELECTION}
            ),
            teacher_model=teacher_model,
            proposer_steps=proposer_steps,
            processing_class=task.tokenizer,
            demonstration=task.built,
            model_init_kwargs=setup.model_init_kwargs,
        )
        facts: Teaching = {"teacher": type(self.teacher).__name__}
        if isinstance(self.teacher, ClozeTeacher):
            facts, self.label_words = self.teacher.describe(), self.teacher.label_words
        self.run.add_teaching(
            [one.words for one in self.pool], {"unlabeled_sentences": len(self.pool), **facts}
        )
        shown = task.built or self.demonstration
        fingerprint = digest(self.run.data_sha256, shown.input_ids, config.seed, config.learning_rate)
        self._stages = Stages(Path(config.output_dir, "stages"), fingerprint)
        task.learn_also(self.pool)
        self.replan()

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        """Label the pool, unless that has been done, and then train as `Trainer.train`."""
        request = self.args.resume_request(resume_from_checkpoint)
        if str(request).lower() in ("true", "last") and self._stages.finished():
            request = "auto"  # A run that stopped before the student's first checkpoint has its stages.
        if self.teacher is not None:
            self.claim_output(request)
            if not is_resuming(request):
                self._stages.forget()
            self.pseudo_labels, self.teacher = self._label(self.teacher), None  # That frees its models.
            self.pool, rows = read_sentences(self.pseudo_labels), len(self.task.train_rows)
            self.task.learn_also(self.pool)
            if len(self.task.train_rows) != rows:
                self.replan()
            logger.info(
                "Training on %d spans, and on the support set.", sum(len(one.spans) for one in self.pool)
            )
            set_seed(self.args.seed)  # The student must not depend on which stages had to run.
        return super().train(request, *args, **kwargs)

    def _label(self, teacher: Teacher) -> Dataset:
        words = [list(one.words) for one in self.pool]
        if isinstance(teacher, ClozeTeacher):  # It has stages of its own, and trains in all processes.
            teacher.stages = self._stages
            try:
                return teacher.label(words)
            finally:
                teacher.stages = Stages()

        def rows() -> list[dict[str, Any]]:
            pairs = zip(memory_rows(labels := teacher.label(words)), read_sentences(labels), strict=True)
            return [
                {
                    **row.fields,
                    "ner_tags": spans_to_tags(one.spans, len(one.words)),
                    IGNORED_COLUMN: one.ignored,
                }
                for row, one in pairs
            ]

        return Dataset.from_list(self._stages.run("labels", rows))
