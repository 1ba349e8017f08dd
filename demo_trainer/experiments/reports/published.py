"""The figures that the papers state. They are the authors', and only ever shown beside ours."""

from ...demonstrations.modes import MODES

CORPORA = {"conll2003": "CoNLL03", "ontonotes5": "OntoNotes", "conll2000": "CoNLL00"}

# Zhang et al. 2022, Table 2: types, mean length, support sentences (mean and deviation), test sentences.
TABLE_2 = {
    "conll2003": (4, 18, "8.0 ± 1.1", 3453),
    "ontonotes5": (11, 21, "26.6 ± 1.2", 12217),
    "conll2000": (6, 36, "8.6 ± 0.8", 2012),
}

# Tables 3 and 4: means of 15 runs, in the order NO, ST, SW, SN, TR, SR. None where our copy is illegible.
_MODE_SCORES: dict[tuple[str, str], dict[str, tuple[float | None, ...]]] = {
    ("zhang_table3", "conll2003"): {
        "f1": (28.71, 46.25, 46.23, 45.74, 41.33, 45.99),
        "precision": (39.96, 47.92, 47.91, 47.86, 45.41, 47.20),
        "recall": (22.68, 45.02, 45.01, 44.31, 38.22, 45.09),
    },
    ("zhang_table3", "ontonotes5"): {
        "f1": (37.37, 40.21, 39.94, 40.29, 39.71, 41.60),
        "precision": (33.80, 32.51, 32.27, 32.46, 32.28, 33.96),
        "recall": (41.92, 52.82, 52.50, 53.18, None, 53.75),
    },
    ("zhang_table3", "conll2000"): {
        "f1": (63.17, 70.55, 70.75, 69.94, 69.28, 70.63),
        "precision": (59.28, 66.53, 66.80, 65.86, 64.75, 66.24),
        "recall": (67.72, 75.21, 75.33, 74.70, 74.57, 75.75),
    },
    ("zhang_table4", "conll2003"): {
        "f1": (52.08, 53.95, 53.60, 53.88, 53.57, 55.18),
        "precision": (56.52, 54.68, 54.33, 54.80, 55.01, 55.77),
        "recall": (48.42, 53.36, 53.00, 53.14, 52.25, 54.73),
    },
}


def mode_score(corpus: str, mode: str, score: str = "f1", table: str = "zhang_table3") -> float | None:
    return _MODE_SCORES[table, corpus][score][MODES.index(mode)]


# The values of Figures 4 to 6 that the text gives.
GAINS_BY_SHOTS = {5: 17.54, 10: 6.2}
NAME_BIAS = {
    ("nrb", 5, "none"): 15.82,
    ("nrb", 5, "standard"): 29.44,
    ("wts", 5, "none"): 27.00,
    ("wts", 5, "standard"): 68.07,
    ("wts", 20, "none"): 69.76,
    ("wts", 20, "standard"): 82.57,
}
RIGHT_FLIPS = {
    ("nrb", "O", "PER"): 29.0,
    ("nrb", "ORG", "PER"): 22.0,
    ("wts", "O", "PER"): 95.0,
    ("wts", "ORG", "PER"): 84.0,
}

# The poster of Jian et al. 2022. The first four values are its main table; the rest are LM-BFF with the
# contrastive loss and a text augmentation.
_COLUMNS = (
    "lmbff lmbff_supcon pet pet_supcon synonym_replacement random_insertion random_swap random_deletion eda"
)
_ROWS = {
    "sst2": (89.2, 90.6, 88.4, 89.9, 90.7, 90.8, 90.7, 90.7, 90.5),
    "subj": (88.6, 90.4, 89.2, 90.6, 90.6, 90.8, 91.0, 90.5, 89.1),
    "sst5": (47.9, 49.5, 46.0, 48.8, 47.7, 49.2, 48.2, 47.9, 46.7),
    "cola": (6.1, 10.2, 3.5, 5.9, 5.8, 6.5, 4.9, 4.0, 3.9),
    "trec": (82.8, 83.3, 77.8, 82.3, 78.1, 80.7, 79.0, 80.7, 80.6),
    "mnli": (61.0, 64.0, 58.2, 58.9, 61.8, 62.4, 61.0, 58.1, 58.9),
    "mnli-mm": (62.5, 65.5, 59.8, 61.0, 63.6, 64.8, 62.7, 60.3, 60.9),
    "snli": (66.9, 69.9, 63.1, 65.7, 63.1, 66.4, 67.2, 65.2, 62.2),
    "qnli": (60.7, 66.4, 61.5, 63.5, 65.3, 65.3, 67.4, 64.8, 62.5),
    "qqp": (62.5, 68.8, 61.9, 65.7, 64.5, 65.8, 68.0, 63.2, 61.0),
    "rte": (64.3, 65.1, 60.9, 65.1, 61.4, 61.4, 61.3, 62.1, 61.1),
    "mrpc": (75.5, 78.2, 70.6, 75.7, 77.6, 77.7, 79.3, 78.7, 79.1),
    "mr": (83.3, 85.8, 85.0, 85.2, 85.5, 85.5, 85.5, 85.3, 85.6),
    "mpqa": (83.6, 84.6, 81.3, 81.8, 82.2, 84.4, 84.4, 83.9, 82.8),
    "cr": (88.9, 89.4, 89.3, 90.5, 88.9, 88.2, 88.3, 88.5, 87.1),
}
POSTER = {row: dict(zip(_COLUMNS.split(), values, strict=True)) for row, values in _ROWS.items()}
# Its table of one contrastive model against an ensemble.
_PAIRS = {"sst5": (49.5, 48.0), "cola": (10.2, 7.5), "mnli": (63.3, 62.2), "mnli-mm": (65.1, 64.0)}
_PAIRS |= {"qnli": (66.4, 63.8), "mr": (85.8, 85.7)}
ENSEMBLES = {row: {"lmbff_supcon": single, "ensemble": many} for row, (single, many) in _PAIRS.items()}
TABLES = {"poster": POSTER, "ensembles": ENSEMBLES, None: {}}


def stated(value: float | None) -> float | str:
    """A table's cell for a value that the paper may not give."""
    return "" if value is None else value
