"""Tiny random models, with tokenizers of the real classes, built on the spot."""

import shutil
import string

import torch
from tokenizers import pre_tokenizers
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    BertTokenizer,
    RobertaTokenizer,
    XLMRobertaTokenizer,
)

from demo_trainer import DemoConfig, DemoTrainer, PromptConfig, PromptTrainer
from demo_trainer.data.embedded import embedded_path, load_embedded

SHARING = ("bert", "roberta", "distilbert", "xlm-roberta")
ARCHITECTURES = (*SHARING, "modernbert")

_CHARACTERS = [*string.ascii_letters, *string.digits, *string.punctuation, *"é\u0301東京大阪にへ行く"]


def tokenizer(name="bert", **kwargs):
    words = {word for sentence in load_embedded("train")["tokens"] for word in sentence}
    words = sorted(word for word in {*words, "is", "PER", "LOC", "ORG"} if word.isalpha() and word.isascii())
    if name in ("bert", "distilbert", "mpnet"):
        specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        entries = [*specials, *_CHARACTERS, *(f"##{one}" for one in _CHARACTERS), *words]
        if name != "bert":
            kwargs["model_input_names"] = ["input_ids", "attention_mask"]
        return BertTokenizer(_numbered(entries), **{"do_lower_case": False, **kwargs})
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if name == "xlm-roberta":
        pieces = _numbered(["▁", *_CHARACTERS, *(f"▁{one}" for one in [*_CHARACTERS, *words])])
        return XLMRobertaTokenizer(
            [(one, 0.0) for one in specials] + [(one, -5.0) for one in pieces], **kwargs
        )
    words += [one for one in _CHARACTERS if one.isascii()]
    merges = list({(f"Ġ{word[:n]}", word[n]): None for word in words for n in range(len(word))})
    entries = [*specials, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    return RobertaTokenizer(_numbered(entries), merges, **kwargs)


def _numbered(entries):
    return {entry: number for number, entry in enumerate(dict.fromkeys(entries))}


def save_base(name, folder, dropout=0.1, auto_class=AutoModel, words=None, **overrides):
    words = words or tokenizer(name)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    if name == "distilbert":
        sizes.update(hidden_dim=64, dropout=dropout, attention_dropout=dropout)
    elif name == "modernbert":
        first, last = words.cls_token_id, words.sep_token_id
        sizes.update(
            intermediate_size=64, bos_token_id=first, cls_token_id=first, eos_token_id=last, sep_token_id=last
        )
    else:
        sizes.update(intermediate_size=64, hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout)
    config = AutoConfig.for_model(
        name,
        vocab_size=len(words),
        pad_token_id=words.pad_token_id,
        **{"max_position_embeddings": 192, **sizes, **overrides},
    )
    torch.manual_seed(0)
    auto_class.from_config(config).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def warm_start_settings(folder, name_encoder):
    paths = {"corpora_dir": folder / "corpora", "model_name_or_path": folder / "base"}
    sizes = {
        "max_steps": 100,
        "save_steps": 90,
        "save_total_limit": 2,
        "tokens_per_step": 150,
        "warmup_steps": 2,
    }
    rates = {"learning_rate": 2e-2, "head_learning_rate": 5e-2, "rank": 8, "strength": 1, "frozen_layers": 1}
    return {
        **{name: str(path) for name, path in paths.items()},
        **sizes,
        **rates,
        "name_encoder": str(name_encoder),
    }


def _without_positions(folder):
    """A random encoder hides a word under its position. Without that, it learns a few words at once."""
    model = AutoModelForMaskedLM.from_pretrained(folder)
    model.base_model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)


def make_warm_start(folder, name_encoder):
    from demo_trainer.experiments.warm_start.run import WarmStartConfig, train_warm_start

    save_base("roberta", folder / "base", dropout=0.0, auto_class=AutoModelForMaskedLM, num_hidden_layers=3)
    _without_positions(folder / "base")
    (folder / "corpora").mkdir()
    shutil.copy(embedded_path("train"), folder / "corpora")
    settings = warm_start_settings(folder, name_encoder)
    train_warm_start(WarmStartConfig(str(folder / "packaged/tiny"), disable_tqdm=True, **settings))


def config(output_dir, kind=DemoConfig, **settings):
    quick = {"max_steps": 2, "learning_rate": 1e-2, "save_strategy": "no", "logging_strategy": "no"}
    return kind(str(output_dir), **{**quick, "disable_tqdm": True, "use_cpu": True, **settings})


def trainer(model, support, output_dir, eval_dataset=None, callbacks=None, **settings):
    return DemoTrainer(
        model,
        config(output_dir, **settings),
        train_dataset=support,
        eval_dataset=eval_dataset,
        callbacks=callbacks,
    )


def prompt_trainer(model, support, output_dir, eval_dataset=None, callbacks=None, **settings):
    args = config(output_dir, PromptConfig, **settings)
    return PromptTrainer(model, args, train_dataset=support, eval_dataset=eval_dataset, callbacks=callbacks)


def row(marked):
    """`"Ana/B-PER left"` as a dataset row."""
    pairs = [word.rsplit("/", 1) if "/" in word else (word, "O") for word in marked.split()]
    return {"tokens": [word for word, _ in pairs], "ner_tags": [tag for _, tag in pairs]}


def tags_of(dataset):
    return [dataset.features["ner_tags"].feature.int2str(tags) for tags in dataset["ner_tags"]]


def spans(entities):
    return [(entity["start"], entity["end"], entity["entity_group"]) for entity in entities]


INTENTS = {
    "refund": ["money back", "my money back now", "pay me back", "a refund please"],
    "defect": ["it broke", "it broke today", "the lid is cracked", "cracked on arrival"],
    "where_is_order": ["where is it", "where is my box", "no parcel yet", "parcel is late"],
}


def intents(multi_label=False):
    rows = [{"text": text, "label": label} for label, texts in INTENTS.items() for text in texts]
    if multi_label:
        rows = [{**row, "label": [row["label"]]} for row in rows]
        rows += [{"text": "it broke, money back", "label": ["defect", "refund"]}, {"text": "hi", "label": []}]
    return rows
