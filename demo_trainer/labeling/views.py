"""What the page shows of a session, as JSON values. Offsets count characters, as Python does."""

import json
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..checkpoints.checkpoints import holds_model
from ..data.words import WORD_PATTERNS, split_words
from .pool import Hit, search
from .quality import LEAST_CHECKS
from .session import CHECK_EVERY, Question, Session

View = dict[str, Any]

_BEFORE_HIT, _SNIPPET = 40, 160  # Characters.
_COLUMN_LENGTH = 200


def question_view(question: Question | None) -> View | None:
    if question is None:
        return None
    item = question.item
    columns = {name: str(value) for name, value in (item.columns or {}).items() if value not in (None, "")}
    return {
        "key": item.key,
        "id": item.id,
        "offset": item.offset,
        "columns": [(name, value[:_COLUMN_LENGTH]) for name, value in columns.items()],
        "text": item.text,
        "words": split_words(item.text, WORD_PATTERNS["punctuation"]),
        "spans": [{**span._asdict(), "score": score} for span, score in question.spans.items()],
        "types": question.types,
        "reason": question.reason,
        "version": question.version,
    }


def status_view(session: Session, viewer: str, output_dir: Path) -> View:
    answers, quality, removable = session.store.answers, session.quality(), session.removable_types
    counts = Counter(span.type for answer in answers.values() for span in answer.spans)
    return {
        "kind": session.task.kind,
        "file": str(session.store.path),
        "pool": len(session.pool),
        "answered": len(answers),
        "skipped": len(session.store.notes.skipped),
        "unreviewed": len(session.unreviewed()),
        "learned": session.learner.learned,
        "failure": session.learner.worker.failure,
        "can_undo": session.can_undo(viewer),
        "types": [
            {
                "name": name,
                "count": counts[name],
                "removable": name in removable,
                "score": score and score._asdict(),
            }
            for name, score in quality.by_type.items()
        ],
        "quality": {
            "texts": quality.texts,
            "needs": LEAST_CHECKS,
            "every": CHECK_EVERY,
            "score": quality.overall and quality.overall._asdict(),
            "with_half": quality.with_half,
            "trend": quality.trend,
            "history": quality.history,
        },
        "output_dir": str(output_dir),
        "holds_model": holds_model(output_dir),
    }


def search_view(session: Session, query: str, count: int) -> View:
    """The texts of the whole pool that have the query. Those without an answer come first."""
    hits, answers = search(session.pool.values(), query), session.store.answers
    answered = {answer.item.text for answer in answers.values()}
    return _list_view(session, sorted(hits, key=lambda hit: hit.item.text in answered), count)


def answers_view(session: Session, query: str, type_: str, count: int) -> View:
    """The latest first, and then the skipped texts. With a `type_`, only the answers that have it."""
    answers, skipped = session.store.answers, session.store.notes.skipped
    items = [
        answer.item
        for answer in reversed(answers.values())
        if not type_ or any(span.type == type_ for span in answer.spans)
    ]
    if not type_:
        items += [
            session.pool[key] for key in reversed(skipped) if key in session.pool and key not in answers
        ]
    return _list_view(session, search(items, query), count)


def _list_view(session: Session, hits: Sequence[Hit], count: int) -> View:
    answers, skipped, unreviewed = session.store.answers, session.store.notes.skipped, session.unreviewed()
    rows = []
    for item, start, end in hits[:count]:
        key, first = item.key, max(0, start - _BEFORE_HIT)
        if first and " " in item.text[first:start]:
            first = item.text.index(" ", first) + 1
        last = max(end, first + _SNIPPET)
        spans = answers[key].spans if key in answers else ()
        states = {"unreviewed": unreviewed, "answered": answers, "skipped": skipped}
        rows.append(
            {
                "key": key,
                "id": item.id,
                "state": next((state for state, keys in states.items() if key in keys), "open"),
                "text": item.text[first:last],
                "cut": (first > 0, last < len(item.text)),
                "hit": (start - first, end - first),
                "spans": [{"start": a - first, "end": b - first, "type": name} for a, b, name in spans],
            }
        )
    return {"total": len(hits), "rows": rows}


def next_commands(session: Session, folder: Path, reading: Sequence[str]) -> list[tuple[str, str]]:
    """What to do with a saved model. `reading` has the flags with which `predict` reads the pool."""
    model, kind = _argument(folder), session.task.kind
    train = ["train", "--train_file", _argument(session.store.path), "--output_dir", f"{model}-trained"]
    used = {span.type for answer in session.store.answers.values() for span in answer.spans}
    if any(words != [name] or name not in used for name, words in session.types.items()):
        train += ["--label_words", json.dumps(session.task.label_words(session.types), ensure_ascii=False)]
    if kind != "spans":
        train += ["--method", "contrastive", *(["--multi_label"] if kind == "classes" else [])]
    loader = "Tagger" if kind == "spans" else "Classifier"
    load = f"{loader}.from_pretrained({json.dumps(model, ensure_ascii=False)})"
    push = f'from demo_trainer import {loader}; {load}.push_to_hub("USER/NAME")'
    predict = ["predict", model, *reading, "--output_file", "predicted.jsonl"]
    commands = {
        "Label all your texts": ["demo-trainer", *predict],
        "Serve it over HTTP": ["demo-trainer", "serve", model],
        "Push it to a private Hub repository": ["python", "-c", push],
        "Train further: with many answers, the encoder learns too": ["demo-trainer", *train],
    }
    return [(title, shlex.join(words)) for title, words in commands.items()]


def _argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
