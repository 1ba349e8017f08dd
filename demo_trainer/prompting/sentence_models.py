"""What a sentence-transformers model says in its own files. Its vectors are wrong without that."""

import json
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from tokenizers import normalizers
from transformers import PreTrainedTokenizerFast

from ..demonstrations.record import find_file
from ..errors import CheckpointError, DemoTrainerError

_FOLLOWED_MODULES = ("Transformer", "Pooling", "Normalize")
_FOLLOWED_POOLINGS = ("mean", "cls")


class SentenceSettings(NamedTuple):
    """The defaults are for an encoder that states nothing, such as roberta-base."""

    is_stated: bool = False
    pooling: str = "mean"
    max_length: int | None = None
    lower_case: bool = False

    def apply_case(self, tokenizer: PreTrainedTokenizerFast) -> None:
        """Make the tokenizer read lower case, if the model was trained so."""
        backend = tokenizer.backend_tokenizer
        if self.lower_case:
            own = [backend.normalizer] if backend.normalizer else []
            backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])


def read_sentence_settings(name_or_path: str, **hub_kwargs: Any) -> SentenceSettings:
    """Refuses a model with a step that cannot be followed."""

    def read(file: str) -> Any:
        path = find_file(name_or_path, file, **hub_kwargs)
        try:
            return json.loads(path.read_bytes()) if path else {}
        except ValueError as error:
            raise CheckpointError(f"{path} is not valid JSON. Download or copy the model again.") from error

    modules = read("modules.json") if name_or_path else None
    if not modules:
        return SentenceSettings()
    folders = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    if others := [kind for kind in folders if kind not in _FOLLOWED_MODULES]:
        raise cannot_follow(name_or_path, f"has a {others[0]} layer")

    pooling_file = PurePosixPath(folders.get("Pooling", "1_Pooling"), "config.json")
    pooling = _pooling_mode(read(str(pooling_file)))
    if pooling not in _FOLLOWED_POOLINGS:
        raise cannot_follow(name_or_path, f"pools its tokens by {pooling}")

    prompting = read("config_sentence_transformers.json")
    if (prompting.get("prompts") or {}).get(prompting.get("default_prompt_name")):
        raise cannot_follow(name_or_path, "puts a prompt before every text")

    reading = read("sentence_bert_config.json")
    return SentenceSettings(True, pooling, reading.get("max_seq_length"), bool(reading.get("do_lower_case")))


def cannot_follow(name_or_path: str, reason: str) -> DemoTrainerError:
    return DemoTrainerError(
        f"The sentence encoder {name_or_path} {reason}. That is not supported, and its vectors would be "
        "wrong without it. Choose another, such as sentence-transformers/all-mpnet-base-v2 or "
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
    )


def _pooling_mode(config: dict[str, Any]) -> str:
    """Newer files name the modes, and older ones have a flag for each, such as `pooling_mode_cls_token`."""
    flags = [
        key.removeprefix("pooling_mode_") for key, on in config.items() if on is True and "_mode_" in key
    ]
    modes = config.get("pooling_mode") or [
        flag.removesuffix("_tokens").removesuffix("_token") for flag in flags
    ]
    return modes if isinstance(modes, str) else " and ".join(modes) or "mean"
