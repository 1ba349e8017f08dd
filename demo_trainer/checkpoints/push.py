"""Uploading a model folder to the Hub, in one commit and with nothing but the model."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi

from ..demonstrations.repositories import create_repository, retried
from ..errors import PushError
from .card_files import CARD_FILE, was_edited
from .checkpoints import MODEL_FILES, OTHER_TOKENIZER_FILES, RESUME_FILES, STATE_FILE, files_in, matches
from .run_record import RUN_FILE, RunRecord

logger = logging.getLogger(__name__)

UNTRAINED_ADVICE = "Nothing has been trained yet. Retry, or train without pushing, and push later."

# What an earlier model may have left in a repository. Loaders would take it for a part of the new one.
_REPLACED_FILES = (
    *MODEL_FILES,
    *OTHER_TOKENIZER_FILES,
    "pytorch_model*.bin",
    "pytorch_model.bin.index.json",
    "adapter_model.bin",
    "tf_model.h5",
    "flax_model.msgpack",
    "training_args.bin",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
    "2_Dense/*",
)
_RESUME_COPY = re.compile(r"(last-checkpoint|checkpoint-\d+)/(.+)")


@dataclass
class Destination:
    """A branch of a model repository.

    Args:
        repo_id: The repository's name, with or without its owner.
        token: A token that may write; by default the one of `hf auth login`.
        private: A new repository is private unless this is False. True also refuses one that is public.
        revision: The branch; by default `main`.
    """

    repo_id: str
    token: str | bool | None = field(default=None, repr=False)
    private: bool | None = None
    revision: str | None = None

    def create(self, advice: str) -> None:
        """Make the repository and the branch if need be, and complete `repo_id` with its owner."""
        with self._explained(advice):
            self.repo_id = create_repository(self.repo_id, self.private, self.token)
            branch = self.revision or "main"
            if branch != "main" and not branch.startswith("refs/"):
                retried(partial(self._api.create_branch, self.repo_id, branch=branch, exist_ok=True))

    def upload(self, folder: Path, message: str, advice: str, resume_folder: str | None = None) -> CommitInfo:
        """Publish the model in `folder`; with `resume_folder`, also a copy there to resume from."""
        with self._explained(advice):
            # A failed attempt may have made its commit, so each one looks at the repository afresh.
            return retried(partial(self._commit, folder, message, resume_folder))

    def retry_advice(self, loaded_by: str, folder: Path) -> str:
        given = {"revision": self.revision, "private": self.private}
        options = "".join(f", {key}={value!r}" for key, value in given.items() if value is not None)
        return (
            f"The model is whole in {folder}. To retry: "
            f"{loaded_by}.from_pretrained({str(folder)!r}).push_to_hub({self.repo_id!r}{options})"
        )

    @property
    def _api(self) -> HfApi:
        return HfApi(token=self.token)

    def _commit(self, folder: Path, message: str, resume_folder: str | None) -> CommitInfo:
        files = _contents(folder, (*MODEL_FILES, CARD_FILE))
        if resume_folder:
            copy = _contents(folder, (*MODEL_FILES, *RESUME_FILES))
            files |= {f"{resume_folder}/{name}": content for name, content in copy.items()}

        remote = self._api.list_repo_files(self.repo_id, revision=self.revision)
        if CARD_FILE in remote and not was_edited(folder / CARD_FILE) and self._card_was_edited():
            logger.warning("The card of %s was edited by hand, and stays as it is.", self.repo_id)
            files.pop(CARD_FILE, None)
        replaced = [name for name in remote if matches(name, _REPLACED_FILES)]
        replaced += self._replaced_copies(remote, folder, resume_folder)

        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, content) for name, content in files.items()),
            *(CommitOperationDelete(name) for name in replaced if name not in files),
        ]
        return self._api.create_commit(
            self.repo_id, operations, commit_message=message, revision=self.revision
        )

    def _replaced_copies(self, remote: list[str], folder: Path, resume_folder: str | None) -> list[str]:
        """Our files in the copy that is being written, and in all copies of another run."""
        copies = {}
        for match in filter(None, map(_RESUME_COPY.fullmatch, remote)):
            path, copy, name = match.group(0, 1, 2)
            if f"{copy}/{RUN_FILE}" in remote and matches(name, (*MODEL_FILES, *RESUME_FILES)):
                copies[path] = copy
        if copies and not self._holds_same_run(remote, folder):
            return list(copies)
        return [path for path, copy in copies.items() if copy == resume_folder]

    def _holds_same_run(self, remote: list[str], folder: Path) -> bool:
        if RUN_FILE not in remote or not (folder / RUN_FILE).is_file():
            return False
        with self._downloaded(RUN_FILE) as path:
            return RunRecord.load(path).identity == RunRecord.load(folder / RUN_FILE).identity

    def _card_was_edited(self) -> bool:
        with self._downloaded(CARD_FILE) as path:
            return was_edited(path)

    @contextmanager
    def _downloaded(self, name: str) -> Iterator[Path]:
        with TemporaryDirectory() as cache:
            yield Path(self._api.hf_hub_download(self.repo_id, name, revision=self.revision, cache_dir=cache))

    @contextmanager
    def _explained(self, advice: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The client raises its own, its HTTP library's and plain errors.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = str(error)
            if status in (401, 403):
                cause = f"the Hub refused the token ({status}); run `hf auth login` with one that may write"
            if isinstance(self.token, str) and self.token:
                cause = cause.replace(self.token, "<token>")
            raise PushError(f"Could not push to {self.repo_id}: {cause}. {advice}") from error


def _contents(folder: Path, patterns: tuple[str, ...]) -> dict[str, Path | bytes]:
    """What to upload for each of the folder's matching files, by its name there."""
    return {
        path.relative_to(folder).as_posix(): _portable_state(path) if path.name == STATE_FILE else path
        for path in files_in(folder, patterns)
    }


def _portable_state(path: Path) -> bytes:
    """Without the best checkpoint's local path. A resumed Trainer finds that again by `best_global_step`."""
    state = json.loads(path.read_bytes())
    state["best_model_checkpoint"] = None
    return json.dumps(state, indent=2).encode()
