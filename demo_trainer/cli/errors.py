"""Ending an entry point on a user's mistake."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DemoTrainerError, settings_as_flags
from ..terminal import printable

_FULL = re.compile(
    "No space left|quota exceeded|not enough space|File too large|file write failed|unexpected pos"
)


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn this package's errors into a message and exit code 1, without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a user's letters.
    try:
        with settings_as_flags():
            yield
    except DemoTrainerError as error:
        sys.exit(printable(f"error: {error}"))
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:  # safetensors and torch have their own errors for a full disk.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or _FULL.search(
            str(error)
        ):
            sys.exit("error: The disk is full. Earlier files are whole. Make room, and try again.")
        if not isinstance(error, OSError) or error.filename is None:
            raise
        sys.exit(printable(f"error: {error.filename}: {error.strerror}. Check the path and its permissions."))
    except KeyboardInterrupt:
        sys.exit(130)
