"""`DistillationTrainer`: a tagger that also learns from unlabelled text, with the help of label words."""

import copy
import logging
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list
from tqdm.auto import tqdm
from transformers import IntervalStrategy, TrainingArguments, set_seed
from transformers.trainer_utils import SaveStrategy

from ..data.schemes import Span
from ..data.sentences import Sentence
from ..data.unlabeled import build_pool, read_unlabeled
from ..demonstrations.demonstration import Demonstration
from ..errors import DataError, DemoTrainerError
from ..hub.run_record import RunRecord
from ..tagging.config import DemoConfig
from ..tagging.encoding import IGNORE
from ..tagging.labels import LabelSet
from ..tagging.loaders import Rows
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer
from ..teachers import voting
from ..teachers.cloze import Cloze
from ..teachers.evidence import gather_evidence
from ..teachers.proposals import Proposal, propose, spans_often_touch
from ..teachers.stages import Stages
from .words_trainer import LabelWordsTrainer, digest

logger = logging.getLogger(__name__)

MAX_UNLABELED_SAMPLES = 1500
PROPOSER_STEPS = 60

_STUDENT_STEPS = 200
_POOL_SENTENCES_PER_SUPPORT_SENTENCE = 20
_DOUBTED = ""  # The type of a span that the student learns nothing about.


class _DoubtingLabels(LabelSet):
    def encode(self, sentence: Sentence, inner: bool = False) -> list[int]:
        ids = super().encode(sentence, inner)
        for start, end, type_ in sentence.spans:
            if type_ == _DOUBTED:
                ids[start:end] = [IGNORE] * (end - start)
        return ids


class DistillationTrainer(LabelWordsTrainer):
    """Labels unlabelled sentences, and trains `model` on them and on the support set.

    A copy of `model` learns the support set and proposes spans. A masked language model types them.

    Args:
        model, args, **kwargs: As for `DemoTrainer`. `args` are those of the last training.
        unlabeled: A file or folder, a dataset, or a list of texts or of word lists.
        label_words: A few words for each type, or a YAML or JSON file with them. By default they are derived.
        teacher_model: The masked language model; by default the one that `model` was loaded from.
        max_unlabeled_samples: The size of a fixed random sample of the sentences, or None for all.
        proposer_steps: How long the copy is trained.
        student_demonstration: Whether `model` gets the demonstration too, and not just the copy. One that
            is given as `demonstration`, or that `model` was trained with, is always kept.
        held_out: Word lists to leave out of the unlabelled sentences, such as those of a test set.
            The support and validation sets are always left out.
    """

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        *,
        unlabeled: Any,
        label_words: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        teacher_model: str | os.PathLike[str] | None = None,
        max_unlabeled_samples: int | None = MAX_UNLABELED_SAMPLES,
        proposer_steps: int = PROPOSER_STEPS,
        student_demonstration: bool = False,
        held_out: Sequence[Sequence[str]] = (),
        **kwargs: Any,
    ) -> None:
        if unlabeled is None or kwargs.get("train_dataset") is None:
            raise DemoTrainerError(
                "This method needs a support set and unlabelled text. Give both, or use train_tagger."
            )
        if proposer_steps < 1:
            raise DemoTrainerError(f"proposer_steps is {proposer_steps}. Ask for at least 1.")
        self._texts = read_unlabeled(unlabeled)
        self._pool_size = max_unlabeled_samples
        self._proposer_steps = proposer_steps
        self._student_demonstration = student_demonstration
        self._built: Demonstration | None = None
        self._held_out = held_out
        super().__init__(model, args, label_words=label_words, teacher_model=teacher_model, **kwargs)

    def _adopt(self, built: Demonstration) -> Demonstration:
        self._built = built
        if self._student_demonstration:
            return built
        return replace(built, text="", input_ids=(), mode="none", placement="after", attention="full")

    def _plan_rows(self, model: Any, config: DemoConfig, run: RunRecord) -> DemoConfig:
        support = self._support[1]
        labelled = [*support, *(one for _, rows in self._encoded.values() for one in rows.sentences)]
        without = [*(one.words for one in labelled), *self._held_out]
        passages = build_pool(self._texts, self.demonstration.word_pattern, without, self._pool_size)
        self.pool = [Sentence(one.words) for one in passages]
        self._texts = []

        self._cloze: Cloze | None = self._load_cloze(model, config)
        run.distillation = {
            "unlabeled_sentences": len(self.pool),
            **self._choose_words(self._cloze),
            "proposer_steps": self._proposer_steps,
        }
        run.data_sha256 = digest(run.data_sha256, [one.words for one in self.pool], run.distillation)
        shown = self._built or self.demonstration
        fingerprint = digest(run.data_sha256, shown.input_ids, config.seed, config.learning_rate)
        self._stages = Stages(Path(config.output_dir), fingerprint)

        self._train_rows = self._student_rows(config)
        if config.num_train_epochs < 0:
            steps = config.steps_per_epoch(len(self._train_rows))
            config = config.changed(num_train_epochs=max(1, round(_STUDENT_STEPS / steps)))
        return config

    def _student_rows(self, config: DemoConfig) -> Rows:
        support = self._support[1]
        repeats = math.ceil(len(self.pool) / (_POOL_SENTENCES_PER_SUPPORT_SENTENCE * len(support)))
        labels = _DoubtingLabels(self.labels.names)
        return Rows([*support * repeats, *self.pool], self._encoder, labels, config.label_all_tokens)

    def _find_checkpoint(self, request: str | bool | None) -> Path | None:
        # A run that stopped before the student's first checkpoint has its stages to go on from.
        if str(request).lower() in ("true", "last") and self._stages.has("spans"):
            request = "auto"
        return super()._find_checkpoint(request)

    def _before_training(self, resuming: bool) -> None:
        if self._cloze is None:  # The pool has its labels from an earlier call.
            return
        if not resuming and self.is_world_process_zero():
            self._stages.forget("spans", "types")
        self.accelerator.wait_for_everyone()
        stored = [self._stages.load(name) for name in ("spans", "types") if self.is_world_process_zero()]
        spans, types = broadcast_object_list(stored or [None, None])
        if spans is None:
            spans, types = self._propose(), None
        proposals = [Proposal(*one) for one in spans]
        if not proposals:
            raise DataError(
                "No entity was found in the unlabelled text. "
                "Give text like that of the support set, or raise proposer_steps."
            )
        if types is None:
            types = self._share("types", self._type(self._cloze, proposals))
        found: list[list[Span]] = [[] for _ in self.pool]
        for one, type_ in zip(proposals, types, strict=True):
            if type_ is not None:
                found[one.sentence].append(Span(one.start, one.end, type_))
        self.pool = [Sentence(one.words, tuple(own)) for one, own in zip(self.pool, found, strict=True)]
        self._train_rows, self._cloze = self._student_rows(self.args), None
        kept = sum(map(bool, types))
        logger.info("Stage 3 of 3: training on %d of %d spans, and on the support set.", kept, len(types))
        set_seed(self.args.seed)  # The student must not depend on which stages had to run.

    def _share(self, stage: str, result: Any) -> Any:
        """Store the first process's result, and hand it to all."""
        if self.is_world_process_zero():
            self._stages.save(stage, result)
        return broadcast_object_list([result])[0]

    def _propose(self) -> list[Any]:
        logger.info("Stage 1 of 3: training a first tagger, to find spans in %d sentences.", len(self.pool))
        args = self.args.changed(
            max_steps=self._proposer_steps,
            output_dir=str(self._stages.folder),
            eval_strategy=IntervalStrategy.NO,
            eval_on_start=False,
            save_strategy=SaveStrategy.NO,
            load_best_model_at_end=False,
            resume_from_checkpoint=None,
            push_to_hub=False,
            report_to=[],
            # The demonstration is built already.
            **{
                name: getattr(DemoConfig, name)
                for name in ("demo_selection", "demo_examples", "demo_seed", "demo_length_ratio")
            },
        )
        proposer = DemoTrainer(
            copy.deepcopy(self.model),
            args,
            train_dataset=self.train_dataset,
            processing_class=self.processing_class,
            demonstration=self._built,
        )
        proposer.train()
        proposals = None
        if self.is_world_process_zero():
            tagger, probabilities = Tagger(proposer.model, proposer.processing_class), []
            with tqdm(total=len(self.pool), unit="sentence", disable=args.disable_tqdm, leave=False) as bar:
                for start in range(0, len(self.pool), 256):
                    part = [one.words for one in self.pool[start : start + 256]]
                    probabilities += tagger.predict_probabilities(part)
                    bar.update(len(part))
            proposals = propose(probabilities, self.labels, spans_often_touch(self._support[1]))
        # A trainer is in reference cycles, which would keep these until the student needs their memory.
        proposer.accelerator.free_memory()
        proposer.model = proposer.model_wrapped = proposer.optimizer = proposer.lr_scheduler = None
        return self._share("spans", proposals)

    def _type(self, cloze: Cloze, proposals: Sequence[Proposal]) -> list[str | None] | None:
        """Each span's type, or None for one that is no entity."""
        if not self.is_world_process_zero():
            return None
        logger.info("Stage 2 of 3: typing %d spans with the label words.", len(proposals))
        cloze.model.to(self.args.device)
        with self.accelerator.autocast():
            evidence = gather_evidence(
                cloze,
                self.label_words,
                self._support[1],
                self.pool,
                proposals,
                self.labels.types,
                not self.args.disable_tqdm,
            )
        weight = voting.TAGGER_WEIGHT[self.run.distillation["label_words_source"]]
        kept = voting.keep_confident(evidence.probabilities(weight), evidence.tagger.sum(axis=1))
        types = {**dict(enumerate(self.label_words)), voting.UNSURE: _DOUBTED, voting.REJECTED: None}
        return [types[at] for at in kept]


def train_tagger(
    support: Any,
    label_words: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    unlabeled: Any = None,
    args: TrainingArguments | None = None,
    *,
    model: Any = None,
    **kwargs: Any,
) -> Tagger:
    """Train a tagger, save it in `args.output_dir` and return it.

    The arguments are those of `DistillationTrainer`. Label words and unlabelled text each work alone;
    with neither, it is plain training.
    """
    if unlabeled is None and label_words is None:
        trainer = DemoTrainer(model, args, train_dataset=support, **kwargs)
    elif unlabeled is None:
        trainer = LabelWordsTrainer(model, args, train_dataset=support, label_words=label_words, **kwargs)
    else:
        trainer = DistillationTrainer(
            model, args, train_dataset=support, unlabeled=unlabeled, label_words=label_words, **kwargs
        )
    trainer.train()
    trainer.save_model()
    tagger = Tagger(
        trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False), trainer.processing_class
    )
    tagger.run = trainer.current_run()
    return tagger
