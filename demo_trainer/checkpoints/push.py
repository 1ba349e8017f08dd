"""Uploading a model folder to the Hub, in one commit and with nothing but the model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi

from ..errors import PushError
from .card_files import CARD_FILE, was_edited
from .checkpoints import MODEL_FILES, RESUME_FILES, files_in, matches

logger = logging.getLogger(__name__)

UNTRAINED_ADVICE = "Nothing has been trained yet. Retry, or train without push_to_hub and push later."


@dataclass
class Destination:
    """A branch of a model repository."""

    repo_id: str
    token: str | bool | None = field(default=None, repr=False)
    private: bool | None = None
    revision: str | None = None

    def create(self, advice: str) -> None:
        """Make the repository and the branch if need be, and complete `repo_id` with its owner."""
        api = HfApi(token=self.token)
        with self._explained(advice):
            self.repo_id = api.create_repo(self.repo_id, private=self.private, exist_ok=True).repo_id
            if self.private and not api.model_info(self.repo_id).private:
                raise PermissionError(
                    "the repository exists and is public; make it private or choose another"
                )
            if self.revision not in (None, "main") and not str(self.revision).startswith("refs/"):
                api.create_branch(self.repo_id, branch=str(self.revision), exist_ok=True)

    def upload(self, folder: Path, message: str, advice: str, resume_folder: str | None = None) -> CommitInfo:
        """Publish the model in `folder`; with `resume_folder`, also a copy there to resume from."""
        api = HfApi(token=self.token)
        paths = files_in(folder, (*MODEL_FILES, CARD_FILE))
        files = {path.relative_to(folder).as_posix(): path for path in paths}
        if resume_folder:
            for path in files_in(folder, MODEL_FILES + RESUME_FILES):
                files[f"{resume_folder}/{path.relative_to(folder).as_posix()}"] = path
        with self._explained(advice):
            remote = api.list_repo_files(self.repo_id, revision=self.revision)
            if CARD_FILE in remote and not was_edited(folder / CARD_FILE) and self._card_was_edited(api):
                logger.warning("The card of %s was edited by hand, and stays as it is.", self.repo_id)
                files.pop(CARD_FILE, None)
            # What is left of an earlier model, such as its export, would be loaded as part of this one.
            stale = [name for name in remote if matches(name, MODEL_FILES) and name not in files]
            operations: list[CommitOperationAdd | CommitOperationDelete] = [
                *(CommitOperationAdd(name, path) for name, path in files.items()),
                *(CommitOperationDelete(name) for name in stale),
            ]
            return api.create_commit(self.repo_id, operations, commit_message=message, revision=self.revision)

    def retry_advice(self, loaded_by: str, folder: Path) -> str:
        given = {"revision": self.revision, "private": self.private}
        options = "".join(f", {key}={value!r}" for key, value in given.items() if value)
        return (
            f"The model is whole in {folder}. To retry: "
            f"{loaded_by}.from_pretrained({str(folder)!r}).push_to_hub({self.repo_id!r}{options})"
        )

    def _card_was_edited(self, api: HfApi) -> bool:
        with TemporaryDirectory() as cache:
            card = api.hf_hub_download(self.repo_id, CARD_FILE, revision=self.revision, cache_dir=cache)
            return was_edited(Path(card))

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
