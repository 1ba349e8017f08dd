"""The results of a run's finished stages, kept for resuming. They hold indices and numbers, and no text."""

import json
import logging
from pathlib import Path
from typing import Any

from ..errors import CheckpointError

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1


class Stages:
    """`fingerprint` stands for the data and the settings that the results depend on."""

    def __init__(self, output_dir: Path, fingerprint: str) -> None:
        self.folder = output_dir / "stages"
        self._fingerprint = fingerprint

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.json").is_file()

    def load(self, name: str) -> Any:
        """The stage's result, or None if it has to be run."""
        if not self.has(name):
            return None
        path = self.folder / f"{name}.json"
        try:
            stored = json.loads(path.read_bytes())
            is_ours = (stored["format_version"], stored["fingerprint"]) == (FORMAT_VERSION, self._fingerprint)
            result = stored["result"]
        except (ValueError, KeyError, TypeError):
            logger.warning("%s is damaged, so its stage runs again.", path)
            return None
        if not is_ours:
            raise CheckpointError(
                f"Cannot resume: {path} comes from other data or settings. "
                "Resume with the original ones, or start a new run in another output_dir."
            )
        logger.info("Resuming with %s.", path)
        return result

    def save(self, name: str, result: Any) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{name}.partial"
        stored = {"format_version": FORMAT_VERSION, "fingerprint": self._fingerprint, "result": result}
        partial.write_text(json.dumps(stored), encoding="utf-8")
        partial.replace(self.folder / f"{name}.json")

    def forget(self, *names: str) -> None:
        for name in names:
            (self.folder / f"{name}.json").unlink(missing_ok=True)
