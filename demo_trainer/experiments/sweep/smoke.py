"""A tiny random model and a data folder of embedded text, on which every experiment runs in seconds."""

import itertools
import json
import shutil
import string
from pathlib import Path

import torch
from filelock import FileLock
from safetensors.torch import save_file
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from ...data.embedded import embedded_path, reviews_path
from ...data.texts import FIELDS, load_texts
from ...modeling import warm_start
from ...prompting.presets import task_names, task_preset
from ...prompting.templates import template_texts

STAND_IN_WARM_START = "warm_start"  # A folder in that of the model.


def prepare_smoke(folder: Path) -> tuple[Path, Path]:
    """The folders of the model and of the data. The scores on them mean nothing."""
    model, data = folder / "model", folder / "data"
    with FileLock(folder.with_suffix(".lock")):
        if not (model / "tokenizer.json").exists():
            _write_data(data)
            _write_model(model)
    return model, data


def _write_model(folder: Path) -> None:
    characters = [*string.ascii_letters, *string.digits, *string.punctuation]
    text = " ".join(path("train").read_text(encoding="utf-8") for path in (embedded_path, reviews_path))
    words = sorted({word for word in text.split() if word.isalpha()})
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    entries = [*specials, *characters, *(f"##{one}" for one in characters), *words]
    vocabulary = {entry: number for number, entry in enumerate(dict.fromkeys(entries))}
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    model = BertForMaskedLM(BertConfig(vocab_size=len(vocabulary), **sizes))
    model.save_pretrained(folder)
    _write_warm_start(model, folder)
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)


def _write_warm_start(model: BertForMaskedLM, model_folder: Path) -> None:
    """It changes no weight, and its heads are random. The model itself reads the names."""
    folder, size = model_folder / STAND_IN_WARM_START, model.config.hidden_size
    folder.mkdir(exist_ok=True)
    heads = torch.nn.ModuleDict(
        {"mention": torch.nn.Linear(size, 3), "name": torch.nn.Linear(size, 1 + size)}
    )
    save_file(heads.state_dict(), folder / warm_start.HEADS_FILE)
    save_file({}, folder / warm_start.WEIGHTS_FILE)
    record = {
        "format_version": warm_start.FORMAT_VERSION,
        "base_model": None,
        "encoder_sha256": warm_start.encoder_fingerprint(model),
        "name_encoder": str(model_folder),
    }
    (folder / warm_start.RECORD_FILE).write_text(json.dumps(record), encoding="utf-8")
    (folder / warm_start.CONFIG_FILE).write_text(json.dumps({"r": 1, "lora_alpha": 1}), encoding="utf-8")


def _write_data(folder: Path) -> None:
    for name in ("conll2003", "ontonotes5", "conll2000", "nrb", "wts"):
        (folder / "tagging" / name).mkdir(parents=True, exist_ok=True)
        for split in ("train", "validation", "test"):
            source = "validation" if name == "wts" else split
            shutil.copy(embedded_path(source), folder / "tagging" / name / f"{split}.txt")
    reviews = [" ".join(text.split()[:3]) for text in load_texts(reviews_path("train"))["text"]]
    for task in task_names():
        preset = task_preset(task)
        fields = FIELDS[template_texts(preset.template)]
        rows = [
            "\t".join([*(reviews[at - shift] for shift in range(len(fields))), label])
            for at, label in zip(range(len(reviews)), itertools.cycle(preset.label_words or ()))
        ]
        files = {"test": rows, "test_mismatched": rows[::2], "16-13/train": rows[:12], "16-13/dev": rows[-3:]}
        for name, own in files.items():
            path = folder / "classification" / task / f"{name}.tsv"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(["\t".join([*fields, "label"]), *own, ""]), encoding="utf-8")
