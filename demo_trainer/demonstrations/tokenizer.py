"""The tokenizer that carries a demonstration into every checkpoint."""

import copy
import json
import logging
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import PreTrainedTokenizerFast

from ..errors import CheckpointError, DemoTrainerError
from .demonstration import Demonstration
from .record import find_file, given_options
from .repositories import create_repository, retried
from .tokenization import FILE_NAME, MARKER, has_marker, tokenizer_arguments

logger = logging.getLogger(__name__)

# A key of tokenizer_config.json. A stock tokenizer knows its name, but not the revision that was loaded.
_RECORD_COPY = "demonstration_record"


class RecordTokenizer(PreTrainedTokenizerFast):
    """Saves `demonstration.json` beside its own files, and itself as the generic tokenizer class."""

    demonstration: Any

    def save_pretrained(
        self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any
    ) -> tuple[str, ...]:
        if kwargs.get("push_to_hub"):
            raise DemoTrainerError(
                "Save first, then call push_to_hub() on the tokenizer, Tagger or Classifier."
            )
        record = self.demonstration.save_pretrained(save_directory)
        files = super().save_pretrained(save_directory, *args, **kwargs)
        config_path = Path(files[0])
        config = json.loads(config_path.read_text(encoding="utf-8"))
        config["tokenizer_class"] = "PreTrainedTokenizerFast"
        config[_RECORD_COPY] = json.dumps(json.loads(record.read_bytes()), ensure_ascii=False)
        config_path.write_text(json.dumps(config, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return (*files, str(record))

    def push_to_hub(
        self, repo_id: str, *, private: bool | None = None, token: str | bool | None = None, **kwargs: Any
    ) -> str:
        """Publish the tokenizer with its demonstration, which holds training sentences.

        Args:
            repo_id: The repository's name, with or without its owner.
            private: A new repository is private unless this is False. True also refuses one that is public.
            token: A token that may write; by default the one of `hf auth login`.
            kwargs: The other arguments of the stock `push_to_hub`.
        """
        repo_id = create_repository(repo_id, private, token)
        return retried(partial(super().push_to_hub, repo_id, token=token, **kwargs))


class DemoTokenizer(RecordTokenizer):
    """Adds a demonstration to every text, in stock transformers as well."""

    demonstration: Demonstration

    @classmethod
    def wrap(cls, tokenizer: PreTrainedTokenizerFast, demonstration: Demonstration) -> "DemoTokenizer":
        """A copy of `tokenizer` with this demonstration, in place of any that it had."""
        if isinstance(tokenizer, cls) and getattr(tokenizer, "demonstration", None) == demonstration:
            tokenizer = copy.copy(tokenizer)  # Each owner may calibrate its own.
            tokenizer.demonstration = demonstration
            return tokenizer
        demonstration.check_tokenizer(tokenizer)
        before, after = demonstration.prefix_ids, demonstration.suffix_ids
        arguments = tokenizer_arguments(tokenizer, demonstration.splitting_pattern, before, after)
        wrapped = cls(**arguments, model_max_length=demonstration.max_length, **{MARKER: FILE_NAME})
        wrapped.demonstration = demonstration
        return wrapped


def load_stock_tokenizer(name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> Any:
    config = find_file(name_or_path, "tokenizer_config.json", **hub_kwargs)
    if config is None and find_file(name_or_path, FILE_NAME, **hub_kwargs):
        advice = "Without it the text would be read wrongly: copy it from the original checkpoint."
        raise CheckpointError(f"tokenizer_config.json is missing from {name_or_path}. {advice}")
    try:
        stored = json.loads(config.read_bytes()) if config else {}
        if MARKER in stored and stored.get("tokenizer_class") == "PreTrainedTokenizerFast":
            return PreTrainedTokenizerFast.from_pretrained(name_or_path, **given_options(hub_kwargs))
        from transformers import AutoTokenizer  # It imports torch.

        return AutoTokenizer.from_pretrained(name_or_path, **given_options(hub_kwargs))
    except (OSError, ValueError) as error:
        raise CheckpointError(
            f"No tokenizer could be loaded from {name_or_path}. Give the folder or Hub id of a model "
            f"that was saved with its tokenizer. {error}"
        ) from error


def load_tokenizer(name_or_path: str | os.PathLike[str], **hub_kwargs: Any) -> Any:
    """A checkpoint's tokenizer: a `DemoTokenizer` if it has a demonstration, else the stock one."""
    has_record = find_file(name_or_path, FILE_NAME, **hub_kwargs) is not None
    tokenizer = load_stock_tokenizer(name_or_path, **hub_kwargs)
    if not has_record and not has_marker(tokenizer):
        return tokenizer
    return DemoTokenizer.wrap(tokenizer, Demonstration.from_pretrained(name_or_path, **hub_kwargs))


def carried_record(tokenizer: PreTrainedTokenizerFast, kind: Any, **hub_kwargs: Any) -> Any:
    """The `Demonstration` or `Prompt` that was saved with a tokenizer which stock transformers has loaded."""
    source, stored = tokenizer.name_or_path, tokenizer.init_kwargs.get(_RECORD_COPY)
    if Path(source).is_dir() or hub_kwargs.get("revision"):
        return kind.from_pretrained(source, **hub_kwargs)
    if stored:
        with TemporaryDirectory() as folder:
            Path(folder, FILE_NAME).write_text(stored, encoding="utf-8")
            return kind.from_pretrained(folder)
    record = kind.from_pretrained(source, **hub_kwargs)
    advice = "If you loaded another revision, use from_pretrained of Tagger or Classifier with that revision."
    if kind is Demonstration and tokenizer.encode("") != [*record.prefix_ids, *record.suffix_ids]:
        raise CheckpointError(
            f"This tokenizer has another demonstration than the main branch of {source}. {advice}"
        )
    if kind is not Demonstration:
        logger.warning("The prompt is that of the main branch of %s. %s", source, advice)
    return record
