"""`DistillationTrainer`: a teacher labels a pool of text, and a tagger then learns from it."""

import copy
import logging
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import TrainingArguments, set_seed

from ..checkpoints.checkpoints import is_resuming, resolve_checkpoint
from ..checkpoints.run_record import RUN_FILE, RunRecord, Teaching, digest
from ..data.schemes import spans_to_tags
from ..data.sentences import IGNORED_COLUMN, Sentence, memory_rows, read_sentences
from ..data.unlabeled import build_pool, read_unlabeled
from ..demonstrations.demonstration import Demonstration
from ..errors import DemoTrainerError
from ..modeling.loading import ModelSource
from ..tagging.callbacks import TaggingSteps
from ..tagging.config import DemoConfig
from ..tagging.models import load_model
from ..tagging.task import TaggingTask
from ..teachers.cloze import Cloze
from ..teachers.cloze_teacher import ClozeTeacher
from ..teachers.label_words import WordsSource
from ..teachers.stages import Stages
from ..teachers.teacher import Teacher
from ..training.output import exclusive
from ..training.task import Setup
from ..training.trainer import FewShotTrainer
from .fallback import compare

logger = logging.getLogger(__name__)

MAX_UNLABELED_SAMPLES = 1500
_COLD_STUDENT_PASSES = 4

NO_DEMONSTRATION = (
    "The final model has no demonstration: one that has learned from this many sentences gains nothing from "
    "it, and is faster without."
)


class DistillationTrainer(FewShotTrainer):
    """Has a teacher label unlabelled sentences, and trains `model` on them and on the support set.

    After `train()`, `pseudo_labels` is the teacher's dataset, and `pool` has its sentences.

    Args:
        model, args, **kwargs: As for `DemoTrainer`. `args` are those of the last training. Without a
            `train_dataset`, the label words name the types.
        unlabeled: A file or folder, a dataset, or a list of texts or of word lists.
        teacher: Any `Teacher`. By default a `ClozeTeacher` whose first tagger is a copy of `model`.
        label_words, teacher_model, proposer_steps: For that default teacher.
        student_model: The encoder of the final model, if not `model`, which then only teaches. Without a
            warm start, it makes four passes by default.
        keep_better: Whether to end with the first tagger, should the student score lower.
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
        proposer_steps: int | None = None,
        student_model: ModelSource | None = None,
        keep_better: bool = True,
        student_demonstration: bool = False,
        held_out: Sequence[Sequence[str]] = (),
        demonstration: Demonstration | None = None,
        **kwargs: Any,
    ) -> None:
        if unlabeled is None:
            raise DemoTrainerError("This method needs unlabelled text. Give some, or use train_tagger.")
        if teacher is not None and (not isinstance(teacher, Teacher) or label_words or teacher_model):
            raise DemoTrainerError(
                "A teacher needs a method label(sentences), and takes the place of label_words and "
                "teacher_model. Give those to the teacher itself."
            )
        texts, config = read_unlabeled(unlabeled), DemoConfig.from_arguments(args)
        setup = Setup(
            model, config, **{one.name: kwargs.pop(one.name) for one in fields(Setup) if one.name in kwargs}
        )
        facts: Teaching = {"teacher": type(teacher).__name__}
        self._may_fall_back = keep_better and teacher is None and student_model is None
        self.teacher: Teacher | None = teacher or ClozeTeacher(
            setup.train_dataset,
            label_words,
            model=_untouched_model(setup),
            args=config,
            teacher_model=teacher_model,
            proposer_steps=proposer_steps,
            processing_class=setup.processing_class,
            demonstration=demonstration or getattr(setup.data_collator, "demonstration", None),
            model_init_kwargs=setup.model_init_kwargs,
        )
        if isinstance(self.teacher, ClozeTeacher):
            facts, self.label_words = self.teacher.describe(), self.teacher.label_words
        elif setup.train_dataset is None:
            raise DemoTrainerError("A teacher of your own needs a support set, with an example of each type.")
        if student_model is not None:
            setup, demonstration = _student_setup(setup, student_model), None
        task = TaggingTask(setup, demonstration, student_demonstration, list(facts.get("label_words", ())))
        super().__init__(replace(setup, train_dataset=setup.train_dataset or []), task, **kwargs)
        self.add_callback(TaggingSteps(task))
        self.labels = task.labels
        self._passes = _COLD_STUDENT_PASSES if student_model is not None and not task.warm else 1
        self._gold = [one for rows in self.validation_rows for one in rows.sentences]
        without = [*(one.words for one in (*task.support, *self._gold)), *held_out]
        passages = build_pool(texts, self.demonstration.word_pattern, without, max_unlabeled_samples)
        self.pool = [Sentence(one.words) for one in passages]
        self.pseudo_labels: Dataset | None = None
        self._support_sha256 = self.run.data_sha256
        self._identify({"unlabeled_sentences": len(self.pool), **facts})
        task.learn_also(self.pool, passes=self._passes)
        self.replan()

    def _identify(self, facts: Teaching) -> None:
        """Say what a run must have in common with this one, for this one to resume it."""
        run, args, shown = self.run, self.args, self.task.built or self.demonstration
        run.data_sha256 = self._support_sha256
        run.add_teaching([one.words for one in self.pool], facts)
        rules = [self.demonstration.rules.to_dict()] if self.demonstration.rules else []
        fingerprint = digest(run.data_sha256, shown.input_ids, args.seed, args.learning_rate, *rules)
        self._stages = Stages(Path(args.output_dir, "stages"), fingerprint)

    def _keep_derived_words(self, checkpoint: Path) -> None:
        """Another release may derive other words than those that the stored labels came from."""
        facts, stored = self.run.distillation, RunRecord.load(checkpoint / RUN_FILE).distillation
        if facts.get("label_words_source") == stored.get("label_words_source") == "derived":
            self.label_words = stored["label_words"]
            self._identify({**facts, "label_words": self.label_words})

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        """Label the pool, unless that has been done, and then train as `Trainer.train`."""
        with exclusive(self.args):
            return self._label_and_train(self.args.resume_request(resume_from_checkpoint), *args, **kwargs)

    def _label_and_train(self, request: str | bool | None, *args: Any, **kwargs: Any) -> Any:
        if str(request).lower() in ("true", "last") and self._stages.finished():
            request = "auto"  # A run that stopped before the student's first checkpoint has its stages.
        if (teacher := self.teacher) is not None:
            if checkpoint := resolve_checkpoint(request, Path(self.args.output_dir)):
                self._keep_derived_words(checkpoint)
            self.claim_output(request)
            if not is_resuming(request):
                self._stages.forget()
            self.pseudo_labels, self.teacher = self._label(teacher), None
            self.pool = read_sentences(self.pseudo_labels)
            self._learn_pool()
        output = super().train(request, *args, **kwargs)
        if isinstance(teacher, ClozeTeacher):
            self._check_student(teacher)
        if self.task.built and not self.demonstration.input_ids:
            logger.info(NO_DEMONSTRATION)
        return output

    def _learn_pool(self) -> None:
        rows = len(self.task.train_rows)
        self.task.learn_also(self.pool, passes=self._passes)
        if len(self.task.train_rows) != rows:
            self.replan()
        spans = sum(len(one.spans) for one in self.pool)
        logger.info("Training on %d spans in %d model-labelled sentences.", spans, len(self.pool))
        set_seed(self.args.seed)  # The student must not depend on which stages had to run.

    def _check_student(self, teacher: ClozeTeacher) -> None:
        student = self.task.predictor(self.accelerator.unwrap_model(self.model))
        if not (found := compare(student, teacher, self._gold)):
            return
        facts = self.run.distillation
        facts.update({"trust": teacher.trust.describe(), "comparison": found})
        scores = 100 * found["student_f1"], 100 * found["first_tagger_f1"], found["sentences"]
        message = "The student has %.1f F1 and the first tagger %.1f, on the %s sentences."
        if found["student_f1"] >= found["first_tagger_f1"]:
            logger.info(message, *scores)
        elif not self._may_fall_back:
            logger.warning(f"{message} Train the student for longer, or on more text.", *scores)
        else:
            logger.warning(f"{message} So the first tagger is kept, and the text is not used.", *scores)
            facts["kept_first_tagger"] = True
            self.task.adopt(teacher.first.tagger)
            self.data_collator, self.processing_class = self.task.collator, self.task.tokenizer
            self.validation_rows = [self.task.scored_rows(one) for one in self._validation if one is not None]
            self.run.scores.clear()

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


def _untouched_model(setup: Setup) -> ModelSource | None:
    """The model as it is before the student's training changes it: its name, or a copy."""
    if isinstance(setup.model, str | os.PathLike) or (setup.model is None and setup.model_init is None):
        return setup.model
    return copy.deepcopy(setup.first_model(load_model))


def _student_setup(setup: Setup, student_model: ModelSource) -> Setup:
    """The tokenizer, the revision and a named warm start are those of the teacher's model."""
    shared = {key: setup.hub_kwargs[key] for key in ("token", "cache_dir", "local_files_only")}
    args = setup.args.changed(warm_start="none" if setup.args.warm_start == "none" else "auto")
    return Setup(student_model, args, None, setup.train_dataset, setup.eval_dataset, model_init_kwargs=shared)
