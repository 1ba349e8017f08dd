"""Ending an entry point on a user's mistake."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DemoTrainerError


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn this package's errors into a message and exit code 1, without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a user's letters.
    try:
        yield
    except DemoTrainerError as error:
        sys.exit(f"error: {error}")
