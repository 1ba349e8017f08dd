"""Working through runs, alone or with other processes, so that each is done once."""

import logging
import os
import shutil
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from .records import Record, Records, Run

logger = logging.getLogger(__name__)


class Sweep:
    """The folder of a sweep. A process locks a run while it works on it; a killed one's lock is free."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records = Records(folder / "records")
        self._started = time.time()

    def pending(self, runs: Sequence[Run]) -> list[Run]:
        return [run for run in runs if self.records.get(run) is None]

    def failure_log(self, run: Run) -> Path:
        return self.folder / "failures" / f"{run.name}.log"

    def _lock(self, run: Run) -> FileLock:
        return FileLock(self.folder / "locks" / f"{run.name}.lock")

    def work(self, runs: Sequence[Run], execute: Callable[[Run, Path], Record]) -> None:
        """Do each run that has no record and that no other process has taken. A failure is only logged."""
        pending = self.pending(runs)
        for number, run in enumerate(pending, 1):
            try:
                lock = self._lock(run).acquire(blocking=False)
            except Timeout:
                continue
            with lock:
                log = self.failure_log(run)
                has_failed = log.exists() and log.stat().st_mtime >= self._started
                if self.records.get(run) is None and not has_failed:
                    logger.info("Process %d: Run %d of %d: %s", os.getpid(), number, len(pending), run.name)
                    self._attempt(run, execute, log)

    def _attempt(self, run: Run, execute: Callable[[Run, Path], Record], log: Path) -> None:
        scratch = self.folder / "scratch" / run.name
        shutil.rmtree(scratch, ignore_errors=True)  # A killed attempt leaves its weights.
        try:
            self.records.put(run, execute(run, scratch))
            log.unlink(missing_ok=True)
        except Exception as error:
            log.parent.mkdir(exist_ok=True)
            log.write_text(traceback.format_exc(), encoding="utf-8")
            logger.error("%s failed, and the sweep goes on: %s", run.name, error)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def wait(self, runs: Sequence[Run]) -> list[Run]:
        """Wait until no process works on any of the runs; return those that are still without a record."""
        for run in self.pending(runs):
            with self._lock(run):
                pass
        return self.pending(runs)
