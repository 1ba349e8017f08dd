"""One thread for all work on the model, so that nothing else waits for it longer than it chooses to."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


class Worker:
    """Runs jobs in their order. While none waits, it calls `step`, until that returns False.

    Outside `running`, a job runs at once in the caller's thread, and `step` is not called.
    """

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step = step
        self._jobs: SimpleQueue[tuple[Callable[[], object], Future] | None] | None = None
        self.failure: str | None = None  # Why the last step failed, if it did.

    @property
    def is_running(self) -> bool:
        return self._jobs is not None

    def wake(self) -> None:
        """Have `step` called again."""
        self.submit(lambda: None)

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        if self._jobs is None:
            future.set_result(job())
        else:
            self._jobs.put((job, future))
        return future

    @contextmanager
    def running(self) -> Iterator[None]:
        self._jobs = SimpleQueue()
        jobs = self._jobs
        thread = Thread(target=copy_context().run, args=(self._work, jobs), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._jobs = None
            jobs.put(None)
            thread.join()

    def _work(self, jobs: SimpleQueue) -> None:
        is_idle = True
        while True:
            try:
                entry = jobs.get(block=is_idle)
            except Empty:
                is_idle = not self._try_step()
                continue
            if entry is None:
                return
            job, future = entry
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            is_idle = False

    def _try_step(self) -> bool:
        try:
            has_worked = self._step()
        except Exception as error:  # Answers are still stored, and the next job tries again.
            logger.exception("The model could not go on learning.")
            self.failure = f"{type(error).__name__}: {error}"
            return False
        self.failure = None
        return has_worked
