"""Sharing one model among concurrent requests.

Small requests are joined into one call of the model, in one thread. Large requests run beside them: each
is prepared and decoded in a thread of its own, and their batches take turns in one more thread. So a short
text never waits for a large request, and shares the processor with only one of its batches.
"""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Generic, TypeVar

import numpy as np

from ..modeling.turns import Batch, taking_turns

Texts = str | tuple[str, ...]  # One input: a text or a pair.
Result = TypeVar("Result")
Answer = TypeVar("Answer")

MOST_REQUESTS = 1024

_SMALL_CHARACTERS = 2_000
_JOINED_CHARACTERS = 32_000
_CHARACTERS_PER_INPUT = 20  # Even an empty text costs the model a row.
_LARGE_AT_ONCE = 4  # Each holds its words, tokens and scores in memory.
_GATHERING_SECONDS = 0.05


class Busy(Exception):
    """Too much is waiting."""


class _Dropped(Exception):
    """Nobody waits for this prediction any more."""


class Batcher(Generic[Result]):
    """Runs `predict`, which gives a result per input. Cancelling a call drops its remaining work."""

    def __init__(self, predict: Callable[[Sequence[Texts]], Sequence[Result]]) -> None:
        self._predict = predict
        self._requests = 0

        self._small_thread = ThreadPoolExecutor(1)
        self._waiting: dict[asyncio.Future[Sequence[Result]], Sequence[Texts]] = {}
        self._worker: asyncio.Task[None] | None = None
        self._arrival = asyncio.Event()
        self._expected_requests = 1

        self._large_places = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._large_threads = ThreadPoolExecutor(_LARGE_AT_ONCE)
        self._batch_thread = ThreadPoolExecutor(1)

    async def __call__(self, inputs: Sequence[Texts], finish: Callable[[Sequence[Result]], Answer]) -> Answer:
        """`finish` turns the results into the answer. For a large request it runs outside the event loop."""
        if self._requests >= MOST_REQUESTS:
            raise Busy
        self._requests += 1
        try:
            if _size(inputs) > _SMALL_CHARACTERS:
                return await self._run_in_turns(lambda: finish(self._predict(inputs)))
            return finish(await self._join_others(inputs))
        finally:
            self._requests -= 1

    async def _run_in_turns(self, job: Callable[[], Answer]) -> Answer:
        dropped = Event()

        def take_turn(batch: Batch) -> np.ndarray:
            if dropped.is_set():
                raise _Dropped
            return self._batch_thread.submit(batch).result()

        def run() -> Answer:
            with taking_turns(take_turn):
                return job()

        async with self._large_places:
            work = self._large_threads.submit(run)
            try:
                return await asyncio.wrap_future(work)
            except asyncio.CancelledError:
                dropped.set()
                with suppress(Exception):  # The place is free only once the thread has stopped.
                    await asyncio.wrap_future(work)
                raise

    async def _join_others(self, inputs: Sequence[Texts]) -> Sequence[Result]:
        results = asyncio.get_running_loop().create_future()
        self._waiting[results] = inputs
        self._arrival.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        try:
            return await results
        finally:
            self._waiting.pop(results, None)

    async def _work(self) -> None:
        while self._waiting:
            await self._gather()
            joined, size = {}, 0
            while self._waiting and size < _JOINED_CHARACTERS:
                oldest = next(iter(self._waiting))
                joined[oldest] = self._waiting.pop(oldest)
                size += _size(joined[oldest])
            await self._answer(joined)
            self._expected_requests = len(joined) + len(self._waiting)

    async def _gather(self) -> None:
        """Clients that have just been answered come back at once, and a larger batch is cheaper per text."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_GATHERING_SECONDS):
                while len(self._waiting) < self._expected_requests:
                    self._arrival.clear()
                    await self._arrival.wait()

    async def _answer(self, joined: dict[asyncio.Future[Sequence[Result]], Sequence[Texts]]) -> None:
        joined = {results: own for results, own in joined.items() if not results.cancelled()}
        if not joined:
            return
        inputs = [one for own in joined.values() for one in own]
        try:
            found = await asyncio.wrap_future(self._small_thread.submit(self._predict, inputs))
        except Exception as error:
            for results, own in joined.items():
                if len(joined) > 1:  # One request's fault must not fail the others.
                    await self._answer({results: own})
                elif not results.cancelled():
                    results.set_exception(error)
            return
        start = 0
        for results, own in joined.items():
            if not results.cancelled():
                results.set_result(found[start : start + len(own)])
            start += len(own)


def _size(inputs: Sequence[Texts]) -> int:
    lengths = (len(one) if isinstance(one, str) else sum(map(len, one)) for one in inputs)
    return sum(lengths) + _CHARACTERS_PER_INPUT * len(inputs)
