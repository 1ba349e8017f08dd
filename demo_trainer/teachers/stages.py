"""The results of a run's finished stages, kept for resuming."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accelerate import PartialState

from ..data.writing import write_whole
from ..errors import CheckpointError, setting
from ..training.waiting import patient_broadcast

logger = logging.getLogger(__name__)

FORMAT_VERSION = 3  # It adds where the first tagger cut words, and drops the trust in the mention head.

_NAMES = ("spans", "types", "labels")


@dataclass
class Stages:
    """`fingerprint` stands for the data and settings behind the results. Without a folder, none is kept."""

    folder: Path | None = None
    fingerprint: str = ""
    has_checkpoint: bool = False  # One of this very run. It vouches for the stages of an earlier release.

    def finished(self) -> list[Path]:
        paths = (self.folder / f"{name}.json" for name in _NAMES) if self.folder else ()
        return [path for path in paths if path.is_file()]

    def forget(self) -> None:
        for path in self.finished() if PartialState().is_main_process else ():
            if not path.read_bytes().startswith(b'{"format_version"'):
                advice = f"Move it, or choose another {setting('output_dir')}."
                raise CheckpointError(f"{path} was not written by demo-trainer. {advice}")
            path.unlink()
        PartialState().wait_for_everyone()

    def run(self, name: str, compute: Callable[[], Any], everywhere: bool = False) -> Any:
        """The stored result, or else that of `compute` in the main process, handed to all processes."""
        is_main, path = PartialState().is_main_process, self.folder and self.folder / f"{name}.json"
        with patient_broadcast() as from_main:
            result = from_main(self._load(path) if is_main and path else None)
            if result is not None:
                return result
            result = compute() if is_main or everywhere else None
            if is_main and path:
                stored = {"format_version": FORMAT_VERSION, "fingerprint": self.fingerprint, "result": result}
                write_whole(path, json.dumps(stored))
            return from_main(result)

    def _load(self, path: Path) -> Any:
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            is_vouched_for = self.has_checkpoint and stored["format_version"] < FORMAT_VERSION
            is_same = stored["fingerprint"] == self.fingerprint or is_vouched_for
            is_ours = stored["format_version"] <= FORMAT_VERSION and is_same
            result = stored["result"]
        except (ValueError, KeyError, TypeError):
            logger.warning("%s is damaged, so its stage runs again.", path)
            return None
        if not is_ours:
            raise CheckpointError(
                f"Cannot resume: {path} comes from other data or settings. "
                f"Resume with the original ones, or start a new run in another {setting('output_dir')}."
            )
        logger.info("Resuming with %s.", path)
        migrate = {1: _from_version_1, 2: _from_version_2}.get(stored["format_version"])
        return migrate(result) if migrate else result


def _from_version_1(entries: list[Any]) -> dict[str, Any]:
    """It has no trust. Of a span's verdict it has the type alone, and "" for an ignored span."""
    return {
        "entries": [(one, None, not one) if isinstance(one, str) else one for one in entries],
        "trust": {},
    }


def _from_version_2(result: Any) -> Any:
    """The mention head had a vote on the spans, which are found by now."""
    if isinstance(result, dict):
        result["trust"].pop("mention_head", None)
        result["trust"].pop("mention_precision", None)
    return result
