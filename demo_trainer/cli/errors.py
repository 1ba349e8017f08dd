"""Ending an entry point on a user's mistake."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DemoTrainerError


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn this package's errors into a message and exit code 1, without a traceback."""
    try:
        yield
    except DemoTrainerError as error:
        sys.exit(f"error: {error}")
