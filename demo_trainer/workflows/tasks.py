"""The 14 classification sets of Jian et al. 2022, from a data folder or from the Hub."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from datasets import ClassLabel, Dataset

from ..data.corpus import load_from_hub
from ..data.files import read_text, split_lines
from ..data.tables import table_rows
from ..data.texts import load_texts, parse_texts, texts_to_dataset
from ..errors import DataError

logger = logging.getLogger(__name__)

SHOTS = 16


@dataclass(frozen=True)
class HubSource:
    """Labels are bound by name wherever the copy has names: copies number them differently."""

    repo_id: str
    config: str | None = None
    test_split: str = "test"
    label_column: str = "label"
    renamed: dict[str, str] = field(default_factory=dict)


_POLARITY = {"neg": "negative", "pos": "positive", "0": "negative", "1": "positive"}
_QUESTIONS = {
    "ABBR": "abbreviation",
    "ENTY": "entity",
    "DESC": "description",
    "HUM": "human",
    "LOC": "location",
    "NUM": "number",
}
_GLUE_TASKS = ("sst2", "cola", "mrpc", "qqp", "qnli", "rte")
HUB_SOURCES = {
    **{name: HubSource("nyu-mll/glue", name, "validation") for name in _GLUE_TASKS},
    "mnli": HubSource("nyu-mll/glue", "mnli", "validation_matched"),
    "snli": HubSource("stanfordnlp/snli", test_split="validation"),
    "sst5": HubSource("SetFit/sst5", label_column="label_text"),
    "subj": HubSource("SetFit/subj", label_column="label_text"),
    "cr": HubSource("SetFit/CR", label_column="label_text"),
    "mr": HubSource("cornell-movie-review-data/rotten_tomatoes", renamed=_POLARITY),
    "mpqa": HubSource("jxm/mpqa", renamed=_POLARITY),
    "trec": HubSource("CogComp/trec", label_column="coarse_label", renamed=_QUESTIONS),
}


def load_task_from_hub(task: str, split: str) -> Dataset:
    """`train`, `test` or `test_mismatched`, without the rows that have no label or no text."""
    source = HUB_SOURCES[task]
    name = {"test": source.test_split, "test_mismatched": "validation_mismatched"}.get(split, split)
    dataset = load_from_hub(source.repo_id, name, {"name": source.config})
    column, feature = source.label_column, dataset.features[source.label_column]

    def usable(row: dict[str, Any]) -> bool:
        has_blank_text = any(isinstance(cell, str) and not cell.strip() for cell in row.values())
        return row[column] != -1 and not has_blank_text

    rows = [row for row in dataset.to_list() if usable(row)]
    if left_out := len(dataset) - len(rows):
        logger.warning("%d rows of %s have no label or no text, and are left out.", left_out, source.repo_id)
    for row in rows:
        label = feature.names[row[column]] if isinstance(feature, ClassLabel) else str(row[column])
        row[column] = source.renamed.get(label, label)
    return load_texts(rows, label_column=column)


def load_task_file(path: Path) -> Dataset:
    """A file of a data folder. These TSV files quote nothing, whatever their texts look like."""
    lines = split_lines(path, read_text(path, None))
    cells = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    rows = table_rows(path, cells) if lines[0] else []
    if not rows:
        raise DataError(f"{path} has no header or no rows. Build the data folder again.")
    return texts_to_dataset(parse_texts(rows))
