"""The step that teaches: a teacher labels a pool of text, for a tagger to learn from."""

import copy
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from datasets import Dataset
from transformers import set_seed

from ..checkpoints.checkpoints import is_resuming, resolve_checkpoint
from ..checkpoints.run_record import RUN_FILE, RunRecord, Teaching, digest
from ..data.batching import evenly_spread
from ..data.label_words import WordsSource
from ..data.rows import IGNORED_COLUMN, memory_rows, read_sentences
from ..data.schemes import spans_to_tags
from ..data.sentences import Sentence
from ..data.unlabeled import Passage, Text, build_pool, read_unlabeled
from ..data.words import unspaced
from ..errors import DemoTrainerError, setting
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from ..tagging.models import load_model
from ..tagging.starting import BOUND_TO_THE_MODEL, Support, given_demonstration
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..teachers.cloze import Cloze
from ..teachers.cloze_teacher import ClozeTeacher
from ..teachers.stages import Stages
from ..teachers.teacher import Teacher
from ..training.rows import Examples
from ..training.starting import first_model, hub_options
from ..training.trainer import Resume
from .fallback import compare

logger = logging.getLogger(__name__)

MAX_UNLABELED_SAMPLES = 1500
_COLD_STUDENT_PASSES = 4
_TEXTS_READ = 200

NO_DEMONSTRATION = (
    "The final model has no demonstration: one that has learned from this many sentences gains nothing from "
    "it, and is faster without."
)


@dataclass(frozen=True)
class TeachingOptions:
    """What a tagger learns from besides its support set. `DistillationTrainer` describes each field."""

    unlabeled: Examples | str | os.PathLike[str] | None = None
    teacher: Teacher | None = None
    label_words: WordsSource | None = None
    teacher_model: ModelSource | Cloze | None = None
    max_unlabeled_samples: int | None = MAX_UNLABELED_SAMPLES
    proposer_steps: int | None = None
    student_model: ModelSource | None = None
    keep_better: bool = True
    student_demonstration: bool = False
    held_out: Sequence[Sequence[str]] = ()

    @cached_property
    def texts(self) -> list[Text] | None:
        return None if self.unlabeled is None else read_unlabeled(self.unlabeled)

    @classmethod
    def take_from(cls, options: dict[str, Any]) -> Self:
        """Remove these from `options`, which leaves the arguments of `DemoTrainer`."""
        return cls(**{one.name: options.pop(one.name) for one in fields(cls) if one.name in options})


def choose_teacher(
    teaching: TeachingOptions,
    support: Examples | None,
    model: ModelSource | None,
    args: DemoConfig,
    options: Mapping[str, Any],
) -> Teacher | None:
    """The user's teacher, or else the built-in one; none without text. `options` are for `DemoTrainer`."""
    teacher = teaching.teacher
    if teaching.unlabeled is None:
        _check_without_text(teaching)
        return None
    if teacher is None:
        return ClozeTeacher(
            support,
            teaching.label_words,
            model=_untouched_model(model, args, options),
            args=args,
            teacher_model=teaching.teacher_model,
            proposer_steps=teaching.proposer_steps,
            processing_class=options.get("processing_class"),
            demonstration=given_demonstration(options),
            model_init_kwargs=options.get("model_init_kwargs"),
        )
    if not isinstance(teacher, Teacher) or teaching.label_words or teaching.teacher_model:
        raise DemoTrainerError(
            f"A teacher needs a method label(sentences), and takes the place of {setting('label_words')} and "
            f"{setting('teacher_model')}. Give those to the teacher itself."
        )
    if support is None and not isinstance(teacher, ClozeTeacher):
        raise DemoTrainerError("A teacher of your own needs a support set, with an example of each type.")
    return teacher


def _check_without_text(teaching: TeachingOptions) -> None:
    if teaching.student_model is not None:
        raise DemoTrainerError("A student model learns from model-labelled text. Add --unlabeled_file.")
    if teaching.teacher is not None:
        raise DemoTrainerError("The teacher has nothing to label. Give unlabelled text too.")
    if teaching.teacher_model is not None:
        raise DemoTrainerError("The teacher model has nothing to read. Add --unlabeled_file.")


def _untouched_model(
    model: ModelSource | None, args: DemoConfig, options: Mapping[str, Any]
) -> ModelSource | None:
    """The model as it is before the student's training changes it: its name, or a copy."""
    model_init = options.get("model_init")
    if model_init is None and (model is None or isinstance(model, str | os.PathLike)):
        return model
    return copy.deepcopy(first_model(model, load_model, args, model_init, None))


def texts_of(support: Support, teaching: TeachingOptions) -> list[str]:
    """The user's text, for its language. Label words stand in for it if there is none."""
    unlabeled = teaching.texts or []
    texts = [one.text for one in support.sentences]
    texts += [one if isinstance(one, str) else " ".join(one) for one in evenly_spread(unlabeled, _TEXTS_READ)]
    return texts or [word for words in (support.label_words or {}).values() for word in words]


def with_teachers_words(support: Support, teacher: Teacher | None) -> Support:
    """Without a support set, a teacher that was built apart has the label words that name the types."""
    if not support.types and isinstance(teacher, ClozeTeacher):
        return support._replace(label_words=teacher.label_words)
    return support


def student_settings(args: DemoConfig, options: Mapping[str, Any]) -> tuple[DemoConfig, dict[str, Any]]:
    """For another model than the teacher's, whose tokenizer, revision and named warm start these are."""
    hub_kwargs = hub_options(args, options.get("model_init_kwargs"))
    own = {name: value for name, value in options.items() if name not in BOUND_TO_THE_MODEL}
    own["model_init_kwargs"] = {key: hub_kwargs[key] for key in ("token", "cache_dir", "local_files_only")}
    warm_start = "none" if args.warm_start == "none" else "auto"
    return args.changed(warm_start=warm_start), own


class Lesson:
    """A pool of text, which `teacher` labels for `trainer`. A stopped run keeps the finished stages."""

    def __init__(self, trainer: DemoTrainer, teacher: Teacher, teaching: TeachingOptions) -> None:
        self._trainer = trainer
        self.teacher: Teacher | None = teacher
        self.pseudo_labels: Dataset | None = None
        has_own_student = teaching.student_model is not None
        self._may_fall_back = teaching.keep_better and teaching.teacher is None and not has_own_student
        self._passes = _COLD_STUDENT_PASSES if has_own_student and not trainer.warm else 1

        shown = trainer.demonstration
        self._shown_ids = shown.input_ids
        self._drops_demonstration = trainer.has_built_demonstration and not teaching.student_demonstration
        if self._drops_demonstration:
            nothing = replace(shown, text="", input_ids=(), mode="none", placement="after", attention="full")
            trainer.use_demonstration(nothing)

        self._gold = [one for rows in trainer.validation_rows for one in rows.sentences]
        labelled = [one.words for one in (*trainer.support, *self._gold)]
        left_out = [*labelled, *teaching.held_out]
        passages = build_pool(
            teaching.texts or [], shown.word_pattern, left_out, teaching.max_unlabeled_samples
        )
        self.pool = [_as_sentence(one) for one in passages]

        facts: Teaching = {"teacher": type(teacher).__name__}
        if isinstance(teacher, ClozeTeacher):
            facts = teacher.describe()
        self._support_sha256 = trainer.run.data_sha256
        self._identify({"unlabeled_sentences": len(self.pool), **facts})
        trainer.learn_also(self.pool, passes=self._passes)

    def teach(self, resume: Resume = None) -> Resume:
        """Label the pool, unless that has been done, and return how the student's training is to resume."""
        trainer = self._trainer
        resume = trainer.args.resume_request(resume)
        if str(resume).lower() in ("true", "last") and self._stages.finished():
            resume = "auto"  # A run that stopped before the student's first checkpoint has its stages.
        if self.pseudo_labels is not None:
            return resume
        if checkpoint := resolve_checkpoint(resume, Path(trainer.args.output_dir)):
            self._keep_derived_words(checkpoint)
        trainer.claim_output(resume)  # A folder that is taken must not cost the teacher's time.
        self._stages.has_checkpoint = trainer.resumed_from is not None
        if not is_resuming(resume):
            self._stages.forget()
        self.pseudo_labels = self._label()
        self.pool = _in_their_texts(read_sentences(self.pseudo_labels), self.pool)
        trainer.learn_also(self.pool, passes=self._passes)
        spans = sum(len(one.spans) for one in self.pool)
        logger.info("Training on %d spans in %d model-labelled sentences.", spans, len(self.pool))
        set_seed(trainer.args.seed)  # The student must not depend on which stages had to run.
        return resume

    def keep_better(self) -> None:
        """Go back to the teacher's first tagger if the trained student scores lower."""
        teacher, self.teacher = self.teacher, None  # Its models are not needed again.
        if isinstance(teacher, ClozeTeacher):
            self._check_student(teacher)
        if self._drops_demonstration and not self._trainer.demonstration.input_ids:
            logger.info(NO_DEMONSTRATION)

    def _identify(self, facts: Teaching) -> None:
        """Say what a run must have in common with this one, for this one to resume it."""
        run, args, rules = self._trainer.run, self._trainer.args, self._trainer.demonstration.rules
        run.data_sha256 = self._support_sha256
        run.add_teaching([one.words for one in self.pool], facts)
        any_rules = [rules.to_dict()] if rules else []
        fingerprint = digest(run.data_sha256, self._shown_ids, args.seed, args.learning_rate, *any_rules)
        self._stages = Stages(Path(args.output_dir, "stages"), fingerprint)

    def _keep_derived_words(self, checkpoint: Path) -> None:
        """Another release may derive other words than those that the stored labels came from."""
        facts = self._trainer.run.distillation
        stored = RunRecord.load(checkpoint / RUN_FILE).distillation
        if facts.get("label_words_source") == stored.get("label_words_source") == "derived":
            self._identify({**facts, "label_words": stored["label_words"]})

    def _label(self) -> Dataset:
        teacher = self.teacher
        assert teacher is not None
        words = [list(one.words) for one in self.pool]
        if not isinstance(teacher, ClozeTeacher):
            return Dataset.from_list(self._stages.run("labels", lambda: _plain_rows(teacher.label(words))))
        teacher.stages = self._stages  # It has stages of its own, and trains in all processes.
        try:
            return teacher.label(self.pool)
        finally:
            teacher.stages = Stages()

    def _check_student(self, teacher: ClozeTeacher) -> None:
        trainer = self._trainer
        student = Tagger(trainer.model, trainer.processing_class)
        found = compare(student, teacher, self._gold)
        if not found:
            return
        facts = trainer.run.distillation
        facts.update({"trust": teacher.trust.describe(), "comparison": found})
        scores = 100 * found["student_f1"], 100 * found["first_tagger_f1"], found["sentences"]
        message = "The student has %.1f F1 and the first tagger %.1f, on the %s sentences."
        if found["student_f1"] > 0 and found["student_f1"] >= found["first_tagger_f1"]:
            logger.info(message, *scores)
        elif not self._may_fall_back:
            logger.warning(f"{message} Train the student for longer, or on more text.", *scores)
        else:
            logger.warning(f"{message} So the first tagger is kept, and the text is not used.", *scores)
            facts["kept_first_tagger"] = True
            first = teacher.first.tagger
            trainer.use_demonstration(first.demonstration)
            trainer.model.load_state_dict(first.model.state_dict())  # type: ignore[union-attr]
            trainer.run.scores.clear()


def _as_sentence(passage: Passage) -> Sentence:
    sentence = Sentence(passage.words)
    came_as_words = passage.text == " ".join(passage.words)
    return sentence if came_as_words else sentence.placed_in(passage.text) or sentence


def _in_their_texts(labelled: Sequence[Sentence], pool: Sequence[Sentence]) -> list[Sentence]:
    """A teacher gives words. The student must read them as they were written, as it will later."""
    texts = {unspaced(one.words): one.text for one in pool if one.is_raw}
    placed = (None if one.is_raw else one.placed_in(texts.get(unspaced(one.words), "")) for one in labelled)
    return [raw or one for raw, one in zip(placed, labelled, strict=True)]


def _plain_rows(labels: Examples) -> list[dict[str, Any]]:
    """A teacher's dataset as JSON values, for the stage's file."""
    rows = []
    for row, sentence in zip(memory_rows(labels), read_sentences(labels), strict=True):
        tags = spans_to_tags(sentence.spans, len(sentence.words))
        rows.append({**row.fields, "ner_tags": tags, IGNORED_COLUMN: sentence.ignored})
    return rows
