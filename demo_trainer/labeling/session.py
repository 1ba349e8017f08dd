"""The labelling loop. It knows nothing of the web: the page is one way to call it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Literal, NamedTuple

from ..checkpoints.checkpoints import holds_model
from ..checkpoints.ownership import check_no_foreign_files
from ..data.schemes import Span, is_type_name
from ..errors import DataError, DemoTrainerError
from .answers import Answer, Types, checked_answer
from .learner import Learner, Lesson
from .pool import Item, Pool
from .quality import Check, Quality, estimate
from .store import Store
from .tasks import Task

CHECK_EVERY = 4  # Of so many texts, one is chosen at random.

Reason = Literal["doubt", "random", "review", "opened", "undone"]


class Conflict(DemoTrainerError):
    """The text's answer has changed since it was shown. `version` is the one that is stored now."""

    def __init__(self, version: str | None) -> None:
        super().__init__("Another tab or command has answered this text meanwhile.")
        self.version = version


class Question(NamedTuple):
    """A text as it is put to the user.

    Attributes:
        item: The text.
        spans: The model's suggestions with their scores. What the user has said before has None.
        types: Those to look for.
        reason: Why this text.
        version: That of its stored answer, if it has one.
        check: For a random text, what is scored once it is answered.
    """

    item: Item
    spans: dict[Span, float | None]
    types: tuple[str, ...]
    reason: Reason
    version: str | None
    check: Check | None = None


class _Done(NamedTuple):
    """What `undo` needs. A skip has no answer `after`."""

    item: Item
    before: Answer | None
    after: Answer | None


class Session:
    """Puts texts to the user, stores the answers, and has a model learn from each.

    Several `viewer`s, such as browser tabs, can share it. Each gets other texts, and has its own undo.

    Args:
        pool: The texts.
        store: Where the answers are. Those that it has already are learned from.
        task: The kind of model.
        types: Each type or class with its label words. Those of the stored answers are added.
        seed: Of the order in which the pool is sampled.
    """

    def __init__(self, pool: Pool, store: Store, task: Task, types: Types, seed: int | None = None) -> None:
        self.pool, self.store, self.task = pool, store, task
        self._given = types
        self._check_types(self.types)
        self.learner = Learner(task, pool, self._lesson(), seed)
        self._lock = RLock()
        self._shown: dict[str, Question] = {}
        self._done: defaultdict[str, list[_Done]] = defaultdict(list)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Meanwhile a thread reads the pool and learns. Otherwise each call does what it needs itself."""
        with self.learner.worker.running():
            self.learner.model()
            yield

    # The types.

    @property
    def types(self) -> Types:
        """Those given, those added since, and any other that an answer has."""
        types = {**self._given}
        for name, words in self.store.notes.added.items():
            types.setdefault(name, words)
        for name in sorted(self._used_types()):
            types.setdefault(name, [name])
        return types

    @property
    def removable_types(self) -> set[str]:
        return {*self.store.notes.added} - {*self._given} - self._used_types()

    def add_type(self, name: str, words: Sequence[str] = ()) -> None:
        """The earlier answers say nothing about it, until they are reviewed."""
        with self._changing():
            if name in self.types:
                raise DataError(f"{name!r} is there already.")
            added = {name: list(words) or [name]}
            self._check_types({**self.types, **added})
            notes = self.store.notes
            self.store.write_notes(notes._replace(added={**notes.added, **added}))

    def remove_type(self, name: str) -> None:
        with self._changing():
            if name not in self.removable_types:
                raise DataError("Only a type that was added here, and that no answer has, can be removed.")
            notes = self.store.notes
            others = {other: words for other, words in notes.added.items() if other != name}
            self.store.write_notes(notes._replace(added=others))

    def _used_types(self) -> set[str]:
        return {span.type for answer in self.store.answers.values() for span in answer.spans}

    def _check_types(self, types: Types) -> None:
        spellings: dict[str, str] = {}
        for name in types:
            if not is_type_name(name):
                raise DataError(f"{name!r:.60} cannot be a type. Choose a name such as person or order_id.")
            if len(name) > 1 and (other := spellings.setdefault(name.casefold(), name)) != name:
                raise DataError(f"{name!r} and {other!r} differ only in letter case. Spell them alike.")
        self.task.check_types(types)

    # Questions.

    def next(self, viewer: str = "", review: bool = False) -> Question | None:
        """The text to label now; None if there is no other. With `review`, the `unreviewed` come first."""
        with self._lock:
            self.refresh()
            answers, passed = self.store.answers, {*self.store.answers, *self.store.notes.skipped}
            elsewhere = {one.item.key for other, one in self._shown.items() if other != viewer}
            if review and (waiting := [key for key in self.unreviewed() if key not in elsewhere]):
                return self._show(viewer, answers[waiting[0]].item, "review")
            shown = self._shown.get(viewer)
            if shown and shown.reason in ("doubt", "random") and shown.item.key not in passed:
                return self._show(viewer, shown.item, shown.reason)

            at_random = (len(answers) + 1) % CHECK_EVERY == 0
            # The last texts are also given to a second viewer: the first may have been closed.
            key = self.learner.choose(at_random, passed | elsewhere) or self.learner.choose(at_random, passed)
            if key is None:
                self._shown.pop(viewer, None)
                return None
            return self._show(viewer, self.pool[key], "random" if at_random else "doubt")

    def open(self, key: str, viewer: str = "") -> Question:
        """Any text of the pool, or any answered one."""
        with self._lock:
            self.refresh()
            shown = self._shown.get(viewer)
            is_same = shown is not None and shown.item.key == key
            return self._show(viewer, self.item(key), shown.reason if shown and is_same else "opened")

    def item(self, key: str) -> Item:
        if key in self.store.answers:
            return self.store.answers[key].item
        if key not in self.pool:
            raise DataError("That text is not in the pool.")
        return self.pool[key]

    def unreviewed(self) -> list[str]:
        """The keys of the answers that say nothing about some type, since it was added after them."""
        types = set(self.types)
        return [key for key, answer in self.store.answers.items() if not types.issubset(answer.types)]

    def _show(self, viewer: str, item: Item, reason: Reason, draft: Answer | None = None) -> Question:
        stored = self.store.answers.get(item.key)
        model, reading = self.learner.model(), self.learner.reading(item)
        suggested, types = model.suggest(reading), tuple(model.types)
        check = None
        if reason == "random":
            check = Check(list(suggested), list(self.learner.earlier_model().suggest(reading)), types)
        spans: dict[Span, float | None] = dict(suggested)
        if said := draft or stored:
            spans = self._beside(said, suggested)
        self._shown[viewer] = Question(item, spans, types, reason, stored and stored.version, check)
        return self._shown[viewer]

    def _beside(self, answer: Answer, suggested: dict[Span, float]) -> dict[Span, float | None]:
        """The answer, and the suggestions of the types that it says nothing about, where they have room."""
        spans: dict[Span, float | None] = dict.fromkeys(answer.spans)
        for span, score in suggested.items():
            overlaps = any(span.start < other.end and other.start < span.end for other in answer.spans)
            if span.type not in answer.types and (self.task.kind == "classes" or not overlaps):
                spans[span] = score
        return dict(sorted(spans.items()))

    # Answers.

    def answer(
        self,
        key: str,
        spans: Iterable[Span],
        types: Collection[str] | None = None,
        version: str | None = None,
        viewer: str = "",
    ) -> None:
        """Store an answer, and learn from it.

        Args:
            key: The text's.
            spans: All of its entities or classes.
            types: Those that the user was looking for; by default all.
            version: That of the answer which this one replaces, as its question had it.
            viewer: Who answers.

        Raises:
            Conflict: Somebody else's answer would be lost.
        """
        with self._changing():
            item, before = self.item(key), self.store.answers.get(key)
            looked_for = [name for name in self.types if types is None or name in types]
            answer = checked_answer(self.task.kind, item, spans, looked_for)
            if before is not None and before != answer and before.version != version:
                raise Conflict(before.version)

            notes, shown = self.store.notes, self._shown.get(viewer)
            if shown and shown.check and shown.item.key == key and key not in notes.checks:
                notes = notes._replace(checks={**notes.checks, key: shown.check})
            notes = notes._replace(skipped=tuple(other for other in notes.skipped if other != key))
            if notes != self.store.notes:
                self.store.write_notes(notes)
            self.store.write_answer(key, answer)
            self._done[viewer].append(_Done(item, before, answer))

    def skip(self, key: str, viewer: str = "") -> None:
        """The text is not offered again, and nothing is learned from it. An answer that it has stays."""
        with self._changing():
            item, notes = self.item(key), self.store.notes
            if key not in self.store.answers and key not in notes.skipped:
                self.store.write_notes(notes._replace(skipped=(*notes.skipped, key)))
                self._done[viewer].append(_Done(item, None, None))

    def can_undo(self, viewer: str = "") -> bool:
        return bool(self._done.get(viewer))

    def undo(self, viewer: str = "") -> Question:
        """Take back the viewer's last answer or skip, and show that text as they left it."""
        with self._lock:
            if not self.can_undo(viewer):
                raise DemoTrainerError("There is nothing to undo.")
            item, before, after = self._done[viewer][-1]
            with self._changing():
                notes = self.store.notes
                if after is None:
                    skipped = tuple(key for key in notes.skipped if key != item.key)
                    self.store.write_notes(notes._replace(skipped=skipped))
                elif self.store.answers.get(item.key) == after:
                    self.store.write_answer(item.key, before)
                else:  # Somebody has changed it since, and that stays.
                    after = None
            self._done[viewer].pop()
            return self._show(viewer, item, "undone" if after else "opened", after)

    def refresh(self) -> None:
        """Take in the answers of another command on the same file."""
        with self._lock:
            self.store.refresh()
            self._teach()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            with self.store.changing():
                yield
            self._teach()

    def _teach(self) -> None:
        if (lesson := self._lesson()) != self.learner.lesson:
            self.learner.teach(lesson)

    def _lesson(self) -> Lesson:
        return Lesson(self.types, self.store.answers, frozenset(self.store.notes.skipped))

    # The model.

    def quality(self) -> Quality:
        answers, checks = self.store.answers, self.store.notes.checks
        return estimate(
            [(check, answers[key]) for key, check in checks.items() if key in answers], self.types
        )

    def save(self, folder: Path, replace: bool = False) -> None:
        """Write the model as an ordinary checkpoint. Only with `replace` may the folder hold one already."""
        if holds_model(folder) and not replace:
            raise DemoTrainerError(f"{folder} holds a model already.")
        check_no_foreign_files(folder)
        self.refresh()
        self.learner.save(folder)
