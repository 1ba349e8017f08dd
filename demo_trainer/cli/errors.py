"""Ending an entry point on a user's mistake."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DemoTrainerError
from ..terminal import printable


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn this package's errors into a message and exit code 1, without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a user's letters.
    try:
        yield
    except DemoTrainerError as error:
        sys.exit(printable(f"error: {error}"))
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(printable(f"error: {error.filename}: {error.strerror}. Check the path and its permissions."))
    except KeyboardInterrupt:
        sys.exit(130)
