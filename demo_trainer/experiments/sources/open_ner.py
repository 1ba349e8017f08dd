"""From an openly licensed entity corpus to its file in `open_ner`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from .gum import read_gum
from .sentences import Sentence, blocks
from .slots import read_slurp, read_snips


def _read_columns(
    data: bytes, word: int = 0, tag: int = -1, comment: str | tuple[str, ...] = ()
) -> Iterator[Sentence]:
    for lines in blocks(data, comment):
        # BTC has lines with a tag and no word.
        if rows := [cells for line in lines if len(cells := line.split()) > 1]:
            yield [(cells[word], cells[tag]) for cells in rows]


_READERS: dict[str, Callable[[bytes], Iterator[Sentence]]] = {
    "columns": _read_columns,
    "multiconer": partial(_read_columns, comment="# id "),
    "uner": partial(_read_columns, word=1, tag=2, comment="#"),
    "snips": read_snips,
    "slurp": read_slurp,
    "gum": read_gum,
}


def convert_entities(
    files: Sequence[tuple[str, bytes]], source_format: str, left_out: Collection[int]
) -> str:
    """Drop the sentences at `left_out`, and those that repeat an earlier one's words in any case."""
    sentences = (sentence for _, data in files for sentence in _READERS[source_format](data))
    seen, kept = set(), []
    for index, sentence in enumerate(sentences):
        words = " ".join(word for word, _ in sentence).lower()
        if words not in seen and index not in left_out:
            kept.append("".join(f"{word}\t{tag}\n" for word, tag in sentence))
        seen.add(words)
    return "\n".join(kept)
