"""Spans from a tagger whose types are not to be trusted."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm
from transformers import IntervalStrategy
from transformers.trainer_utils import SaveStrategy

from ..data.schemes import Span
from ..data.sentences import Sentence, read_sentences, span_types
from ..errors import DemoTrainerError
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from ..tagging.labels import LabelSet
from ..tagging.tagger import Tagger
from ..tagging.trainer import DemoTrainer

PROPOSER_STEPS = 60


class Proposal(NamedTuple):
    """`types` has the tagger's probability of each type; the rest is that of no entity."""

    sentence: int
    start: int
    end: int
    types: list[float]


class Proposer:
    """A first tagger, trained on the support set alone. `options` are those of `DemoTrainer`."""

    def __init__(
        self, support: Any, model: ModelSource | None, args: DemoConfig, steps: int, options: dict[str, Any]
    ) -> None:
        if steps < 1:
            raise DemoTrainerError(f"proposer_steps is {steps}. Ask for at least 1.")
        self._support, self._model, self._args, self._options = support, model, args, options
        self.steps, self.types = steps, span_types(read_sentences(support))

    def train(self) -> Tagger:
        with TemporaryDirectory() as folder:
            args = self._args.changed(
                max_steps=self.steps,
                output_dir=folder,
                eval_strategy=IntervalStrategy.NO,
                eval_on_start=False,
                save_strategy=SaveStrategy.NO,
                load_best_model_at_end=False,
                resume_from_checkpoint=None,
                push_to_hub=False,
                report_to=[],
            )
            trainer = DemoTrainer(
                copy.deepcopy(self._model), args, train_dataset=self._support, **self._options
            )
            trainer.progress.title = "First tagger"
            trainer.train()
        tagger = trainer.task.predictor(trainer.model)
        # A trainer is in reference cycles, which would keep these until the student needs their memory.
        trainer.accelerator.free_memory()
        trainer.model = trainer.model_wrapped = trainer.task.model = trainer.optimizer = (
            trainer.lr_scheduler
        ) = None
        return tagger

    def propose(self, sentences: Sequence[Sequence[str]]) -> list[Proposal]:
        """All processes train, and the main one alone reads the sentences."""
        tagger, probabilities = self.train(), []
        if self._args.process_index:
            return []
        with tqdm(
            desc="Finding spans", total=len(sentences), unit="sentence", disable=self._args.disable_tqdm
        ) as bar:
            for start in range(0, len(sentences), 256):
                probabilities += tagger.predict_probabilities(sentences[start : start + 256])
                bar.update(len(probabilities) - start)
        found = propose(probabilities, tagger.labels, spans_often_touch(read_sentences(self._support)))
        columns = [tagger.types.index(type_) for type_ in self.types]  # A checkpoint may know further types.
        return [one._replace(types=[one.types[at] for at in columns]) for one in found]


def spans_often_touch(support: Sequence[Sentence]) -> bool:
    """Where they do, a change of type ends a span. Elsewhere it mostly shows doubt about one span."""
    touching = sum(left.end == right.start for one in support for left, right in pairwise(one.spans))
    return 10 * touching > sum(len(one.spans) for one in support)


def propose(probabilities: Sequence[np.ndarray], labels: LabelSet, split_types: bool) -> list[Proposal]:
    """The runs of words that are more likely inside an entity than outside."""
    columns = labels.columns()
    is_inside = columns.sum(axis=1)
    proposals = []
    for sentence, scores in enumerate(probabilities):
        best = np.where(scores @ is_inside > 0.5, (scores * is_inside).argmax(axis=1), is_inside.argmin())
        spans: list[Span] = []
        for span in labels.decode(best):
            if spans and not split_types and spans[-1].end == span.start and spans[-1].type != span.type:
                span = span._replace(start=spans.pop().start)
            spans.append(span)
        proposals += [
            Proposal(sentence, start, end, (scores[start:end] @ columns).mean(axis=0).tolist())
            for start, end, _ in spans
        ]
    return proposals
