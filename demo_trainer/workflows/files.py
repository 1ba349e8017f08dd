"""Where a run finds its corpora, and leaves its scores."""

import json
import os
from pathlib import Path
from typing import Any

from ..checkpoints.ownership import RESULT_FILES
from ..data.writing import write_whole
from ..errors import DataError
from ..training.config import RunConfig

RESULTS_FILE, CV_FILE = RESULT_FILES


def corpus_folder(kind: str, name: str, data_dir: str | None) -> Path | None:
    root = data_dir or os.environ.get("DEMO_TRAINER_DATA")
    folder = Path(root or "", kind, name.rpartition("/")[2])
    if data_dir and not folder.is_dir():
        raise DataError(f"{folder} does not exist. Check data_dir and the data's name.")
    return folder if root and folder.is_dir() else None


def write_results(args: RunConfig, results: dict[str, Any] | None, name: str = RESULTS_FILE) -> None:
    """Without results, those of an earlier model in the folder are removed."""
    if args.should_save:
        path = Path(args.output_dir, name)
        path.unlink(missing_ok=True)
        if results is not None:
            write_whole(path, json.dumps(results, indent=2, ensure_ascii=False) + "\n")
