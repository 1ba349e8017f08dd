"""The errors this package raises for mistakes that a user can fix."""

from collections.abc import Collection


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


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise DemoTrainerError(f"{name} is {value!r}; choose one of: {', '.join(choices)}.")
