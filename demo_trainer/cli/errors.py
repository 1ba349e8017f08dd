"""Ending an entry point on a user's mistake."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import DemoTrainerError
from ..terminal import printable

_FULL = re.compile(
    "No space left|quota exceeded|not enough space|File too large|file write failed|unexpected pos"
)
_SETTINGS = (
    "output_dir overwrite_output_dir resume_from_checkpoint tokens_column tags_column text_columns "
    "label_column multi_label label_words max_length demo_mode demo_template demo_attention demo_placement "
    "demo_sets teacher_model proposer_steps frozen_layers warm_start further_templates second_view "
    "positive_label checkpoint_selection learning_rate push_to_hub k_shot"
)
_PHRASES = {
    r"load_corpus\(\.\.\., (\w+)=\.\.\.\)": r"\1",
    r"load_corpus\(\.\.\., label_names=.*?\) or ": "",
    "read a classification set with load_texts": "for a classifier pass --kind classification",
    r"pass a new demonstration=Demonstration\S+ \S+": "keep its types with --types.",
    r"\bresume_from_checkpoint=True": "resume_from_checkpoint",
    r"\b(encoding|dtype|backend|device|demo_attention|demo_placement)='([\w-]+)'": r"--\1 \2",
}
# Quoted text is a user's, and so is a name that is part of a path.
_SETTING = re.compile(
    rf"""(?<!\w)'.*?'|".*?"|(?<![\w./\\-])({_SETTINGS.replace(" ", "|")})(?![\w/\\(]|\.\w)"""
)


def with_flags(message: str) -> str:
    """A message that was written for Python, as the shell needs it.

    Example:
        >>> with_flags("'max_length' is a column. Raise max_length, or name encoding='cp1251'.")
        "'max_length' is a column. Raise --max_length, or name --encoding cp1251."
    """
    for pattern, replacement in _PHRASES.items():
        message = re.sub(pattern, replacement, message)
    return _SETTING.sub(lambda match: f"--{match[1]}" if match[1] else match[0], message)


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn this package's errors into a message and exit code 1, without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a user's letters.
    try:
        yield
    except DemoTrainerError as error:
        sys.exit(printable(f"error: {with_flags(str(error))}"))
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
