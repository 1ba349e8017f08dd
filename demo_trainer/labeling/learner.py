"""Keeping up with the user: reading the pool, fitting the head, and ranking the texts."""

import random
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import wait
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .answers import Answer, Types
from .pool import Item, Pool
from .tasks import Model, Reading, Task
from .worker import Worker

# The sample's bounds. At the base models' width, so many states take 150 MB.
SAMPLE_TEXTS, SAMPLE_STATES = 2000, 50_000
PATIENCE = 0.2  # How many seconds the next text may wait for the fit to the last answer.

_ROTATED_SHARE = 0.01  # Of a full sample, what each answer exchanges for unread texts.
_BATCH_CHARACTERS = 800  # Few, because a fit has to wait for the end of the batch.
_CATCH_UP_CHARACTERS = 8000
_RANKED = 32
_GROWTH_BEFORE_RANKING = 1.5


class Lesson(NamedTuple):
    """All that the user has said so far."""

    types: Types
    answers: dict[str, Answer]
    skipped: Collection[str]


class _Fitted(NamedTuple):
    model: Model
    types: Types
    answers: list[Answer]


class Learner:
    """Only its worker changes it. Other threads set `lesson`, and use the latest model and ranking.

    Args:
        task: The kind of model.
        pool: The texts. They are read in a random order, so those that have been read are a random sample.
        lesson: What is known at the start.
        seed: Of that order.
    """

    def __init__(self, task: Task, pool: Pool, lesson: Lesson, seed: int | None = None) -> None:
        self.task, self.pool, self.lesson = task, pool, lesson
        self.worker = Worker(self._step)
        self._unread = deque(random.Random(seed).sample(list(pool), len(pool)))
        self._sample: dict[str, Reading] = {}  # The oldest first.
        self._sample_states = 0
        self._kept: dict[str, Reading] = {}  # Of the texts that have been shown or answered.
        self._fitted: _Fitted | None = None
        self._earlier: _Fitted | None = None  # From the first half of the answers.
        self._fit_seconds = 0.0
        # Due after each fit, and before the next, so that quick answers cannot crowd them out.
        self._chores: deque[Callable[[], object]] = deque()
        self._ranking: list[str] = []
        self._ranked_among = 0

    # For any thread.

    def teach(self, lesson: Lesson) -> None:
        """Have the head fitted again. Where that is quick, this waits for it."""
        self.lesson = lesson
        if self._fit_seconds < PATIENCE or not self.worker.is_running:
            wait([self.worker.submit(self._fit)], PATIENCE)
        else:
            self.worker.wake()

    def model(self, latest: bool = False) -> Model:
        """One that knows every type. Unless it is to be the `latest`, it may lack the last answers."""
        if latest or self._fitted is None or self._fitted.types != self.lesson.types:
            self.worker.submit(self._fit).result()
        assert self._fitted is not None
        return self._fitted.model

    def earlier_model(self) -> Model:
        """One that has learned from half as many answers."""
        if self._earlier is None or self._earlier.types != self.lesson.types:
            self.worker.submit(self._fit_earlier).result()
        assert self._earlier is not None
        return self._earlier.model

    @property
    def learned(self) -> int:
        """How many answers the model has learned from."""
        return len(self._fitted.answers) if self._fitted else 0

    @property
    def sampled(self) -> int:
        return len(self._sample)

    def reading(self, item: Item) -> Reading:
        key = item.key
        found = self._kept.get(key) or self._sample.get(key)
        if found is None:
            (found,) = self.worker.submit(partial(self.task.read, [item.text])).result()
        self._kept[key] = found
        return found

    def choose(self, at_random: bool, passed: Collection[str]) -> str | None:
        """The key of the text that would teach most, or of a random one. None if all are `passed`."""
        candidates = list(self._sample) if at_random else self._ranking
        found = next((key for key in candidates if key not in passed), None)
        return found or self.worker.submit(partial(self._choose_afresh, at_random, passed)).result()

    def catch_up(self) -> None:
        """Do now all that the worker would do in its own time."""
        while self.worker.submit(self._step).result():
            pass

    def save(self, folder: Path) -> None:
        self.worker.submit(partial(self._save, folder)).result()

    # For the worker.

    def _step(self) -> bool:
        """Do the most urgent thing, and say whether there was one."""
        if self._chores:
            self._chores.popleft()()
            return True
        if self._fit():
            return True
        has_grown = len(self._sample) > _GROWTH_BEFORE_RANKING * self._ranked_among
        if not has_grown and self._read_more():
            return True
        if len(self._sample) > self._ranked_among:
            self._rank()
            return True
        return False

    def _fit(self) -> bool:
        types, by_key, _ = self.lesson
        answers, last = list(by_key.values()), self._fitted
        if last is not None and (last.types, last.answers) == (types, answers):
            return False
        readings = self._readings(answers)
        began = time.perf_counter()
        self._fitted = _Fitted(self.task.fit(types, answers, readings, last and last.model), types, answers)
        if last is not None and last.types == types:  # A first fit says nothing about the later ones.
            self._fit_seconds = time.perf_counter() - began
        self._rotate()
        self._chores = deque([self._rank, self._read_more, self._fit_earlier])
        return True

    def _fit_earlier(self) -> None:
        types, by_key, _ = self.lesson
        half = len(by_key) // 4 * 2  # Rounded to pairs, so that only every fourth answer changes it.
        answers, last = list(islice(by_key.values(), half)), self._earlier
        if last is None or (last.types, last.answers) != (types, answers):
            model = self.task.fit(types, answers, self._readings(answers), last and last.model)
            self._earlier = _Fitted(model, types, answers)

    def _readings(self, answers: Sequence[Answer]) -> list[Reading]:
        """A resumed session, or another command, brings answers whose texts have not been read."""
        items = {answer.item.key: answer.item for answer in answers}
        missing = deque(key for key in items if key not in self._kept)
        while missing:
            batch = _take(missing, items, _CATCH_UP_CHARACTERS)
            self._kept.update(zip(batch, self.task.read([items[key].text for key in batch]), strict=True))
        return [self._kept[key] for key in items]

    def _rank(self, passed: Collection[str] = ()) -> None:
        if self._fitted is None:
            self._fit()
        assert self._fitted is not None
        model, (_, answers, skipped) = self._fitted.model, self.lesson
        done = {*answers, *skipped, *passed}
        keys = [key for key in self._sample if key not in done]
        ranks = model.rank([self._sample[key] for key in keys], _RANKED) if keys else []
        self._ranking = [keys[at] for at in ranks]
        self._ranked_among = len(self._sample)

    def _choose_afresh(self, at_random: bool, passed: Collection[str]) -> str | None:
        if all(key in passed for key in self._sample):
            self._drop(list(self._sample))
            if not self._read_more(passed):
                return None
        self._rank(passed)
        return next(
            (key for key in (self._sample if at_random else self._ranking) if key not in passed), None
        )

    @property
    def _has_room(self) -> bool:
        return len(self._sample) < SAMPLE_TEXTS and self._sample_states < SAMPLE_STATES

    def _read_more(self, passed: Collection[str] = ()) -> bool:
        """Add a batch of open texts to the sample. Others go to the back: an answer can be taken back."""
        if not self._has_room:
            return False
        _, answers, skipped = self.lesson
        batch: list[str] = []
        size = 0
        for _ in range(len(self._unread)):
            key = self._unread.popleft()
            if key in answers or key in skipped or key in passed:
                self._unread.append(key)
                continue
            batch.append(key)
            size += len(self.pool[key].text)
            if size >= _BATCH_CHARACTERS:
                break
        readings = self.task.read([self.pool[key].text for key in batch]) if batch else []
        self._sample.update(zip(batch, readings, strict=True))
        self._sample_states += sum(len(one.states) for one in readings)
        return bool(batch)

    def _rotate(self) -> None:
        """Make room for unread texts, so that in time the whole pool is chosen from."""
        if self._unread and not self._has_room:
            self._drop(list(islice(self._sample, max(1, int(_ROTATED_SHARE * len(self._sample))))))

    def _drop(self, keys: Sequence[str]) -> None:
        for key in keys:
            self._sample_states -= len(self._sample.pop(key).states)
        self._unread.extend(keys)

    def _save(self, folder: Path) -> None:
        self._fit()
        assert self._fitted is not None
        self.task.save(self._fitted.model, self._fitted.answers, folder)


def _take(keys: deque[str], items: Pool, characters: int) -> list[str]:
    """Remove the first keys, until their texts have that many characters."""
    taken = []
    while keys and characters > 0:
        taken.append(keys.popleft())
        characters -= len(items[taken[-1]].text)
    return taken
