"""The errors this package raises for mistakes that a user can fix."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_shell = ContextVar("in_shell", default=False)


class DemoTrainerError(ValueError):
    """Base class. The message names the cause and the fix."""


class DataError(DemoTrainerError):
    """A file or dataset cannot be used as it is."""


class NoExamples(DataError):
    """It has no labelled row."""


class CheckpointError(DemoTrainerError):
    """A checkpoint cannot be loaded, resumed or written."""


class PushError(DemoTrainerError):
    """The Hub did not take an upload. Local files are untouched."""


def setting(name: str, value: object = None) -> str:
    """A setting for a message, as its reader would write it: an argument in Python, a flag in the shell.

    Example:
        >>> setting("encoding", "cp1251")
        "encoding='cp1251'"
        >>> with settings_as_flags():
        ...     setting("encoding", "cp1251")
        '--encoding cp1251'
    """
    if _in_shell.get():
        return f"--{name}" if value is None or value is True else f"--{name} {value}"
    return name if value is None else f"{name}={value!r}"


@contextmanager
def settings_as_flags() -> Iterator[None]:
    """Meanwhile, messages are written for the shell. Only entry points use it."""
    token = _in_shell.set(True)
    try:
        yield
    finally:
        _in_shell.reset(token)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of `choices`. `name` is a setting, or a phrase such as "The scale"."""
    if not isinstance(value, str) or value not in choices:
        subject = setting(name) if name.isidentifier() else name
        raise DemoTrainerError(f"{subject} is {value!r}; choose one of: {', '.join(choices)}.")
