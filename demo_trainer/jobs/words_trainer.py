"""`LabelWordsTrainer`: a tagger that has label words, and no text but its support set."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping
from typing import Any

from transformers import TrainingArguments

from ..data.sentences import span_types
from ..errors import DemoTrainerError
from ..hub.run_record import RunRecord
from ..modeling.loading import HUB_OPTIONS, hub_id
from ..tagging.config import DemoConfig
from ..tagging.loaders import Rows
from ..tagging.trainer import DemoTrainer
from ..teachers.cloze import Cloze
from ..teachers.invention import invent_names, swap_names
from ..teachers.label_words import derive_label_words, read_label_words, tokens_of

logger = logging.getLogger(__name__)

_COPIES = 480


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


class LabelWordsTrainer(DemoTrainer):
    """Trains on the support set, and on copies of it with names that a masked language model thinks of.

    `label_words` and `teacher_model` are as for `DistillationTrainer`, and the rest as for `DemoTrainer`.
    """

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        *,
        label_words: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        teacher_model: str | os.PathLike[str] | None = None,
        **kwargs: Any,
    ) -> None:
        if kwargs.get("train_dataset") is None:
            raise DemoTrainerError("Label words need a support set. Pass it as train_dataset.")
        self._given_words = label_words
        self._teacher_model = teacher_model
        self._hub_kwargs = kwargs.get("model_init_kwargs") or {}
        super().__init__(model, args, **kwargs)

    def _plan_rows(self, model: Any, config: DemoConfig, run: RunRecord) -> DemoConfig:
        support, cloze = self._support[1], self._load_cloze(model, config)
        facts = self._choose_words(cloze)
        self.names = invent_names(support, self.label_words, cloze, config.seed)
        for type_, names in self.names.items():
            if names:
                logger.info("%d names for %s, such as %s.", len(names), type_, ", ".join(names[:5]))
            else:
                logger.warning("No names were found for %s, so it learns from its mentions alone.", type_)
        run.distillation = {
            "unlabeled_sentences": 0,
            **facts,
            "invented_names": sum(map(len, self.names.values())),
        }
        run.data_sha256 = digest(run.data_sha256, self.names, run.distillation)

        rows = [*support, *swap_names(support, self.names, _COPIES, config.seed)]
        self._train_rows = Rows(rows, self._encoder, self.labels, config.label_all_tokens)
        if config.num_train_epochs < 0:  # About as many steps as the support set alone would get.
            epochs = config.for_rows(len(support), has_validation=False).num_train_epochs
            epochs *= config.steps_per_epoch(len(support)) / config.steps_per_epoch(len(rows))
            config = config.changed(num_train_epochs=max(1, round(epochs)))
        return config

    def _load_cloze(self, model: Any, config: DemoConfig) -> Cloze:
        name = self._teacher_model or model.config.name_or_path
        if not name:
            raise DemoTrainerError("The model was not loaded by name, so give one as teacher_model.")
        options = {"token": config.hub_token, **self._hub_kwargs}
        own = ("revision", "subfolder") if self._teacher_model else ()
        return Cloze.from_pretrained(name, **{key: options.get(key) for key in HUB_OPTIONS if key not in own})

    def _choose_words(self, cloze: Cloze) -> dict[str, Any]:
        """Set `label_words`, and return what the run's record says of them."""
        support, source = self._support[1], "derived" if self._given_words is None else "given"
        if self._given_words is None:
            self.label_words = derive_label_words(support, cloze)
        else:
            self.label_words = read_label_words(self._given_words, span_types(support))
        tokens_of(self.label_words, cloze.tokenizer)  # Unusable words fail now.
        for type_, words in self.label_words.items():
            logger.info("Label words of %s (%s): %s", type_, source, ", ".join(words))
        return {
            "label_words": self.label_words,
            "label_words_source": source,
            "teacher_model": hub_id(cloze.model),
        }
