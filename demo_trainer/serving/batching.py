"""Joining the texts of concurrent requests into one call of the model."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_MOST_WAITING_REQUESTS = 1024
_TEXTS_PER_CALL = 256
_GATHERING_SECONDS = 0.005
_GATHERING_ROUNDS = 10


class Busy(Exception):
    """Too many requests are waiting."""


class Batcher:
    """Runs `predict` in one thread of its own, on all the texts that have arrived since its last call."""

    def __init__(self, predict: Callable[[list[Any]], Sequence[Any]]) -> None:
        self._predict, self._thread = predict, ThreadPoolExecutor(1)
        self._waiting: list[tuple[Sequence[Any], asyncio.Future[Sequence[Any]]]] = []
        self._worker: asyncio.Task[None] | None = None
        self._last_requests = 1

    async def __call__(self, texts: Sequence[Any]) -> Sequence[Any]:
        if len(self._waiting) >= _MOST_WAITING_REQUESTS:
            raise Busy
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, result))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await result

    async def _work(self) -> None:
        while self._waiting:
            # Clients that have just been answered come back at once, and a larger batch is cheaper per text.
            for _ in range(_GATHERING_ROUNDS):
                if len(self._waiting) >= self._last_requests:
                    break
                await asyncio.sleep(_GATHERING_SECONDS)
            batch = [self._waiting.pop(0)]
            while self._waiting and sum(len(texts) for texts, _ in batch) < _TEXTS_PER_CALL:
                batch.append(self._waiting.pop(0))
            await self._answer(batch)
            self._last_requests = len(batch) + len(self._waiting)

    async def _answer(self, batch: list[tuple[Sequence[Any], asyncio.Future[Sequence[Any]]]]) -> None:
        texts = [text for own, _ in batch for text in own]
        try:
            found = iter(await asyncio.get_running_loop().run_in_executor(self._thread, self._predict, texts))
        except Exception as error:
            for one in batch if batch[1:] else ():  # One request's fault must not fail the others.
                await self._answer([one])
            if not batch[1:] and not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for own, result in batch:
            answers = [next(found) for _ in own]
            if not result.done():
                result.set_result(answers)
