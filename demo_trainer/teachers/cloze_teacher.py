"""`ClozeTeacher`: a first tagger proposes spans, and a masked language model types them."""

import logging
from collections.abc import Sequence
from typing import Any

from datasets import Dataset

from ..data.schemes import Span
from ..data.sentences import Sentence, read_sentences
from ..errors import DataError
from ..hub.run_record import Teaching
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from . import voting
from .cloze import Cloze, load_cloze
from .evidence import gather_evidence
from .label_words import WordsSource, choose_label_words
from .proposals import PROPOSER_STEPS, Proposal, Proposer
from .stages import Stages
from .teacher import Judged, labelled_dataset

logger = logging.getLogger(__name__)

Verdict = tuple[str, float | None, bool] | None  # Type, confidence and whether it is ignored; or no entity.


class ClozeTeacher:
    """Labels sentences with what the support set and a few words for each type teach.

    Args:
        support: The labelled sentences.
        label_words: A few words for each type, or a YAML or JSON file with them. By default they are derived.
        model, args, **kwargs: For the first tagger, as for `DemoTrainer`. A model object is not changed.
        teacher_model: The masked language model; by default the one that `model` was loaded from.
        proposer_steps: How long the first tagger is trained.

    Example:
        >>> words = {"LOC": "city", "ORG": "company", "PER": "person"}
        >>> teacher = ClozeTeacher(support, words, model="FacebookAI/roberta-base")  # doctest: +SKIP
        >>> teacher.label([["Ada", "left", "Lima"]]).save_to_disk("labels")  # doctest: +SKIP
    """

    def __init__(
        self,
        support: Any,
        label_words: WordsSource | None = None,
        *,
        model: ModelSource | None = None,
        args: DemoConfig | None = None,
        teacher_model: ModelSource | Cloze | None = None,
        proposer_steps: int = PROPOSER_STEPS,
        **kwargs: Any,
    ) -> None:
        self._args, self._support = DemoConfig.from_arguments(args), read_sentences(support)
        self.proposer = Proposer(support, model, self._args, proposer_steps, kwargs)
        options = {"token": self._args.hub_token, **(kwargs.get("model_init_kwargs") or {})}
        self.cloze = load_cloze(teacher_model, model, options)
        self._words = choose_label_words(label_words, self._support, self.cloze)
        self.label_words = self._words.words
        self.stages = Stages()

    def describe(self) -> Teaching:
        return {**self._words.describe(self.cloze), "proposer_steps": self.proposer.steps}

    def propose(self, sentences: Sequence[Sequence[str]]) -> list[Proposal]:
        found = self.stages.run("spans", lambda: self.proposer.propose(sentences), everywhere=True)
        return [Proposal(*one) for one in found]

    def label(self, sentences: Sequence[Sequence[str]]) -> Dataset:
        """A row for each list of words. With several processes, call it in all of them."""
        if not (proposals := self.propose(sentences)):
            raise DataError(
                "No entity was found in the unlabelled text. "
                "Give text like that of the support set, or raise proposer_steps."
            )
        found: list[list[Judged]] = [[] for _ in sentences]
        verdicts = self.stages.run("types", lambda: self._judge(sentences, proposals))
        for one, verdict in zip(proposals, verdicts, strict=True):
            if isinstance(verdict, str):  # Format version 1 has the type alone, and "" for an ignored span.
                verdict = verdict, None, not verdict
            if verdict is not None:
                type_, confidence, ignored = verdict
                span = Span(one.start, one.end, type_)
                found[one.sentence].append(Judged(span, confidence, "cloze", ignored))
        return labelled_dataset(sentences, found)

    def _judge(self, sentences: Sequence[Sequence[str]], proposals: Sequence[Proposal]) -> list[Verdict]:
        logger.info("Typing %d spans with the label words.", len(proposals))
        args, words, pool = self._args, self.label_words, [Sentence(tuple(one)) for one in sentences]
        self.cloze.model.to(args.device)
        with args.autocast():
            evidence = gather_evidence(
                self.cloze, words, self._support, pool, proposals, self.proposer.types, not args.disable_tqdm
            )
        probabilities = evidence.probabilities(voting.TAGGER_WEIGHT[self._words.source])
        kept, types = voting.keep_confident(probabilities, evidence.tagger.sum(axis=1)), list(words)
        return [
            None if at == voting.REJECTED else (types[own.argmax()], float(own.max()), at == voting.UNSURE)
            for at, own in zip(kept.tolist(), probabilities, strict=True)
        ]
