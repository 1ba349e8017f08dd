"""`ClozeTeacher`: a first tagger and the rules propose spans, and a language model helps to type them."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset
from tqdm.auto import tqdm

from ..checkpoints.run_record import Teaching
from ..data.alignment import Offsets
from ..data.label_words import WordsSource
from ..data.rules import Rules, read_rules
from ..data.schemes import Span
from ..data.sentences import Sentence
from ..errors import DataError, setting
from ..modeling.loading import ModelSource
from ..tagging.config import DemoConfig
from ..tagging.starting import choose_model, read_support
from ..training.rows import Examples
from . import voting
from .cloze import Cloze, Mention, load_cloze
from .first_tagger import FirstTagger
from .label_words import choose_label_words, tokens_of
from .proposals import Proposal, doubted_words, propose
from .stages import Stages
from .teacher import Judged, labelled_dataset
from .trust import Trust, count, measure_trust

logger = logging.getLogger(__name__)

_USUAL_STEPS = 60
_SENTENCES_AT_ONCE = 256


class Votes(NamedTuple):
    """A row for each proposed span."""

    cloze: np.ndarray
    voted: np.ndarray
    probabilities: np.ndarray


class ClozeTeacher:
    """Labels sentences with what the support set, the rules and a few words for each type teach.

    After `label()`, `trust` says how often each of those sources was right about the support set.

    Args:
        support: The labelled sentences, or None. Then the label words name the types.
        label_words: A few words for each type, or a YAML or JSON file with them. By default they are derived.
        model, args, **kwargs: For the first tagger, as for `DemoTrainer`. A model object is not changed.
        teacher_model: The masked language model; by default the one that `model` was loaded from.
        proposer_steps: How long the first tagger is trained; by default as long as any tagger.

    Example:
        >>> words = {"LOC": "city", "ORG": "company", "PER": "person"}
        >>> teacher = ClozeTeacher(support, words, model="FacebookAI/roberta-base")  # doctest: +SKIP
        >>> teacher.label([["Ada", "left", "Lima"]]).save_to_disk("labels")  # doctest: +SKIP
    """

    def __init__(
        self,
        support: Examples | None,
        label_words: WordsSource | None = None,
        *,
        model: ModelSource | None = None,
        args: DemoConfig | None = None,
        teacher_model: ModelSource | Cloze | None = None,
        proposer_steps: int | None = None,
        **kwargs: Any,
    ) -> None:
        self._args = DemoConfig.from_arguments(args)
        given = read_support(support, label_words)
        model, _ = choose_model(model, [one.text for one in given.sentences], self._args, kwargs)
        self.first = FirstTagger(given, model, self._args, proposer_steps, kwargs)
        options = {"token": self._args.hub_token, **(kwargs.get("model_init_kwargs") or {})}
        self.cloze = load_cloze(teacher_model, model, options)
        self.cloze.model.to(self._args.device)
        self._words = choose_label_words(given.label_words, self.first.support, self.cloze)
        self.label_words, self.types = self._words.words, list(self._words.words)
        self.stages, self.trust = Stages(), Trust()
        self._doubted_words: Sequence[Sequence[int]] = []
        # By the number of each sentence in which the first tagger cut a word, where its words are then.
        self._cuts: dict[str, Offsets] = {}

    def describe(self) -> Teaching:
        return {**self._words.describe(self.cloze), "proposer_steps": self.first.steps or _USUAL_STEPS}

    def label(self, sentences: Sequence[Sequence[str] | Sentence]) -> Dataset:
        """A row for each list of words. With several processes, call it in all of them."""
        pool = [one if isinstance(one, Sentence) else Sentence(tuple(one)) for one in sentences]
        if not (proposals := [Proposal(*one) for one in self._stage("spans", self.propose, pool)]):
            advice = f", or raise {setting('proposer_steps')}" * bool(self.first.support)
            raise DataError(f"No entity was found in the unlabelled text. Give text that has some{advice}.")
        found: list[list[Judged]] = [[] for _ in sentences]
        words = self.words_of(pool)
        verdicts = self._stage("types", self._judge, words, proposals)
        for one, verdict in zip(proposals, verdicts, strict=True):
            if verdict is not None:  # The stages of version 0.1 have None for a span of no wanted type.
                type_, confidence, ignored = verdict
                span = Span(one.start, one.end, type_)
                found[one.sentence].append(Judged(span, confidence, one.origin, ignored))
        for number, at in self._doubted_words:
            found[number].append(Judged(Span(at, at + 1, ""), None, "tagger", ignored=True))
        for type_, line in self.trust.describe().items():
            logger.info("Right about the labelled %s: %s.", type_, line)
        return labelled_dataset(words, found)

    def words_of(self, sentences: Sequence[Sentence]) -> list[Sequence[str]]:
        """The words that the last proposals count."""
        words: list[Sequence[str]] = [one.words for one in sentences]
        for number, offsets in self._cuts.items():
            text = sentences[int(number)].text
            words[int(number)] = [text[start:end] for start, end in offsets]
        return words

    def _stage(self, name: str, compute: Any, *inputs: Any) -> list[Any]:
        def run() -> dict[str, Any]:
            entries = compute(*inputs)
            return {
                "entries": entries,
                "trust": asdict(self.trust),
                "doubted": self._doubted_words,
                "cuts": self._cuts,
            }

        result = self.stages.run(name, run, everywhere=name == "spans")
        self.trust, self._doubted_words = Trust(**result["trust"]), result.get("doubted", [])
        self._cuts = result.get("cuts", {})
        return result["entries"]

    def propose(self, sentences: Sequence[Sentence]) -> list[Proposal]:
        """All processes train the first tagger, and the main one alone reads the sentences."""
        first, decoder, probabilities = self.first, self.first.tagger.decoder, []
        if self._args.process_index:
            return []
        rules = read_rules(self._args.rules) or decoder.rules
        self.trust, self._cuts = measure_trust(first, rules), {}
        with tqdm(
            desc="Finding spans", total=len(sentences), unit="sentence", disable=self._args.disable_tqdm
        ) as bar:
            for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
                readings = first.read(sentences[start : start + _SENTENCES_AT_ONCE])
                for number, one in enumerate(readings, start):
                    if one.sentence.words != sentences[number].words:
                        _, self._cuts[str(number)] = one.sentence.written()
                probabilities += [one.probabilities for one in readings]
                bar.update(len(readings))
        believed = {type_: own for type_, own in rules.to_dict().items() if self.trust.believes_rules(type_)}
        proposals = propose(
            self.words_of(sentences), probabilities, decoder, self.types, first.support, Rules(believed)
        )
        self._doubted_words = doubted_words(probabilities, decoder, proposals)
        return proposals

    def vote(self, sentences: Sequence[Sequence[str]], proposals: Sequence[Proposal]) -> Votes:
        """Ask the cloze about the proposed and the labelled spans. The latter show how far to believe it."""
        types, words, size = self.types, list(self.label_words.values()), len(proposals)
        labelled = [(one.words, span) for one in self.first.checked for span in one.spans]
        mentions = [Mention(tuple(sentences[one.sentence]), one.start, one.end) for one in proposals]
        mentions += [Mention(own, span.start, span.end) for own, span in labelled]
        tokens = tokens_of(self.label_words, self.cloze.tokenizer)
        with self._args.autocast():
            logits, states = self.cloze.read(mentions, tokens, not self._args.disable_tqdm)
        known = [types.index(span.type) for _, span in labelled]
        tagger = np.array([one.types for one in proposals])
        cloze, about_known = np.split(voting.cloze_scores(logits, [*map(len, words)]), [size])
        answers = zip(known, about_known.argmax(axis=1), strict=True)
        self.trust.cloze = count((types[right], answer == right) for right, answer in answers)
        voted = voting.add_votes(
            cloze, tagger, self.trust.cloze_weights(types), self.trust.tagger_weights(types)
        )
        settled = {at: int(tagger[at].argmax()) for at, one in enumerate(proposals) if one.origin == "rule"}
        settled.update(enumerate(known, size))
        texts = [one.text for one in mentions[:size]]
        return Votes(cloze, voted, voting.type_spans(voted, texts, states, settled))

    def _judge(
        self, sentences: Sequence[Sequence[str]], proposals: Sequence[Proposal]
    ) -> list[tuple[str, float, bool]]:
        """Each span's type, its probability, and whether to ignore it."""
        logger.info("Typing %d spans with the label words.", len(proposals))
        probabilities = self.vote(sentences, proposals).probabilities
        doubts = voting.doubted_spans(probabilities, np.array([sum(one.types) for one in proposals]))
        return [
            (self.types[own.argmax()], float(own.max()), is_doubted)
            for is_doubted, own in zip(doubts.tolist(), probabilities, strict=True)
        ]
