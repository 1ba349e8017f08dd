import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM, AutoTokenizer, Trainer, TrainingArguments

from demo_trainer import Classifier, DemoTrainerError, PromptDataCollator
from demo_trainer.data.texts import read_texts
from demo_trainer.demonstrations.modes import MODES
from demo_trainer.prompting import collator as collator_module
from demo_trainer.prompting.encoding import encode_queries
from demo_trainer.prompting.presets import generic_preset, task_names, task_preset
from demo_trainer.prompting.similarity import embed
from demo_trainer.prompting.templates import check_template
from demo_trainer.workflows.tasks import load_task_file
from tests import tiny

ROWS = [{"text": f"{label} {at}", "label": label} for label in "xy" for at in range(6)]
TOKENIZERS = {name: tiny.tokenizer(name) for name in ("bert", "roberta", "xlm-roberta")}


def make(rows=ROWS, template="{text} is {mask} .", name="bert", **options):
    return PromptDataCollator(TOKENIZERS[name], rows, template, {"x": "X", "y": "Y"}, **options)


def segments(collator, row, view=""):
    """The query and its demonstrations, each as a string of tokens."""
    ids = collator.class_batch([row])[f"{view}input_ids"][0, 1:].tolist()
    return [
        part.strip() for part in " ".join(collator.tokenizer.convert_ids_to_tokens(ids)).split("[SEP]")[:-1]
    ]


def over_epochs(collator, row, view="", epochs=40):
    draws = []
    for epoch in range(epochs):
        collator.set_epoch(epoch)
        draws.append(segments(collator, row, view))
    return draws


def test_each_class_in_order_afresh_and_never_the_query():
    queries, first, second = map(set, zip(*over_epochs(make([*ROWS, ROWS[0]]), ROWS[0]), strict=True))
    assert queries == {"x 0 is [MASK] ."}
    assert first == {f"x {at} is X ." for at in range(1, 6)} and second == {
        f"y {at} is Y ." for at in range(6)
    }


def test_a_draw_depends_on_seed_epoch_row_and_view_alone():
    collator = make(method="lmbff_supcon", second_view="demonstrations")
    expected = over_epochs(collator, ROWS[3])
    assert collator.class_batch(ROWS)["input_ids"][3].equal(collator.class_batch(ROWS[3:4])["input_ids"][0])
    assert over_epochs(make(), ROWS[3]) == expected
    assert over_epochs(make(seed=1), ROWS[3]) != expected != over_epochs(collator, ROWS[3], "second_")


def test_loader_workers_see_each_epoch():
    collator = make()
    loader = torch.utils.data.DataLoader(
        ROWS, 12, collate_fn=collator, num_workers=1, persistent_workers=True
    )
    for epoch in range(2):
        collator.set_epoch(epoch)
        assert next(iter(loader))["input_ids"].equal(collator(ROWS)["input_ids"])


def test_a_class_with_no_other_example_is_left_out(caplog):
    collator = make(ROWS[5:7] + ROWS[8:9])
    assert len(segments(collator, ROWS[5])) == 2 and len(segments(collator, ROWS[6])) == 3
    assert "'x' has one example" in caplog.text and "'y'" not in caplog.text


@pytest.mark.parametrize("mode", MODES)
def test_modes(mode):
    rows = [ROWS[1], ROWS[8]]
    query, *shown = segments(make(rows, mode=mode), ROWS[0])
    assert query == "x 0 is [MASK] ."
    if mode.startswith("random"):
        assert [len(one.split()) for one in shown] == [2, 2]
        assert (set(" ".join(shown).split()) <= set("xy12")) == (mode == "random_support")
    else:
        expected = {"standard": ["x 1 is X .", "y 2 is Y ."], "wrong_labels": ["x 1 is Y .", "y 2 is X ."]}
        assert shown == {**expected, "no_labels": ["x 1", "y 2"], "none": []}[mode]


@pytest.mark.parametrize(
    ("view", "same_template", "same_examples"),
    [("both", False, False), ("templates", False, True), ("demonstrations", True, False)],
)
def test_second_views(view, same_template, same_examples):
    collator = make(
        method="lmbff_supcon", second_view=view, further_templates=["{text} : {mask}", "{text} ! {mask}"]
    )
    first, second = (over_epochs(collator, ROWS[0], prefix) for prefix in ("", "second_"))
    marks = {"".join(one.split()[2] for one in draw) for draw in second}
    assert marks == ({"isisis"} if same_template else {":::", "!!!"})
    examples = ([[one[:3] for one in draw] for draw in draws] for draws in (first, second))
    assert (next(examples) == next(examples)) == same_examples


def test_an_augmented_view_changes_only_the_querys_text():
    collator = make(method="lmbff_supcon", second_view="random_swap")
    first, second = segments(collator, ROWS[0]), segments(collator, ROWS[0], "second_")
    assert second == ["0 x is [MASK] .", *first[1:]]


def test_the_most_similar_half(monkeypatch):
    angles = torch.tensor([0.1 * at for at in range(6)] * 2)
    monkeypatch.setattr(collator_module, "embed", lambda *_: torch.stack([angles.cos(), angles.sin()], dim=1))
    drawn = {one[:3] for draw in over_epochs(make(similarity_model="any"), ROWS[5]) for one in draw[1:]}
    assert drawn == {"x 2", "x 3", "x 4", "y 3", "y 4", "y 5"}


def test_an_embedding_does_not_depend_on_padding(base, reviews):
    examples = PromptDataCollator(TOKENIZERS["bert"], reviews).examples
    torch.testing.assert_close(embed(str(base()), examples)[1], embed(str(base()), examples[1:2])[0])


def test_pairs_and_their_filters():
    rows = [{"text_a": "A b.", "text_b": "C D.", "label": label} for label in "xy"]
    collator = make(rows, task_preset("mnli").template, method="pet")
    assert segments(collator, rows[0]) == ["A b ? [MASK] , c D ."]


def test_without_template_and_words_the_label_names_serve():
    collator = PromptDataCollator(
        TOKENIZERS["bert"], [{"text": "a", "label": "x_y"}, {"text": "b", "label": "z"}]
    )
    assert (collator.prompt.template, collator.prompt.label_words) == ("{text} This is {mask}.", ("x y", "z"))
    with pytest.raises(DemoTrainerError, match="Choose words of one token"):
        collator(collator.examples)


@pytest.mark.parametrize("name", TOKENIZERS)
def test_the_pieces_are_tokenized_as_running_text(name):
    tokenizer, collator = TOKENIZERS[name], make(template="Q: {text} is {mask}.", name=name, method="pet")
    ids = collator([ROWS[0]])["input_ids"][0].tolist()
    ids[ids.index(tokenizer.mask_token_id)] = collator.prompt.label_word_ids[0][0]
    assert ids == tokenizer.encode("Q: x 0 is X.")


_TRICKY = st.sampled_from(
    [
        "[MASK]",
        "<mask>",
        "</s>",
        "[SEP]",
        "<s>",
        "{text}",
        "{mask}",
        " ",
        "\n",
        "\u200b",
        "a" * 90,
        "x y " * 30,
    ]
)


@pytest.mark.parametrize("name", TOKENIZERS)
@given(st.lists(_TRICKY, max_size=5), st.lists(_TRICKY, max_size=5))
def test_any_text_stays_text_and_only_text_is_cut(name, first, second):
    rows = [
        {"text_a": "a" + "".join(first), "text_b": "".join(second) + f"b{at}", "label": "xy"[at % 2]}
        for at in range(4)
    ]
    collator = make(rows, "{text_a} {text_b} is {mask} !", name, max_length=48)
    tokenizer, batch = collator.tokenizer, collator(rows)
    ids = batch["input_ids"]
    assert ids.shape[1] <= 48 and ((ids == tokenizer.sep_token_id).sum(dim=1) == 3).all()
    assert (ids == tokenizer.cls_token_id).sum() == 4 and (ids == tokenizer.mask_token_id).equal(
        batch["labels"] != -100
    )
    for row in ids.tolist():
        at = row.index(tokenizer.mask_token_id)
        assert row.count(tokenizer.mask_token_id) == 1
        assert [tokenizer.decode(row[near]).strip() for near in (at - 1, at + 1)] == ["is", "!"]


def test_cuts_are_counted(caplog):
    make([*ROWS, {"text": "x " * 99, "label": "x"}], max_length=48)
    assert "1 of 13 inputs are too long" in caplog.text and "1 of 13 examples are cut" in caplog.text


@pytest.mark.parametrize("method", ["lmbff", "lmbff_supcon"])
def test_under_a_stock_trainer(base, tmp_path, method):
    collator = make(method=method, further_templates=["{text} : {mask} ."], max_length=64)
    args = TrainingArguments(
        str(tmp_path), max_steps=150, learning_rate=3e-3, save_strategy="no", disable_tqdm=True, use_cpu=True
    )
    parts = {
        "data_collator": collator,
        "processing_class": collator.tokenizer,
        "callbacks": [collator.callback],
    }
    trainer = Trainer(
        AutoModelForMaskedLM.from_pretrained(base()), args, train_dataset=collator.examples, **parts
    )
    trainer.train()
    trainer.save_model()
    assert [one["label"] for one in Classifier.from_pretrained(tmp_path)(ROWS)] == [
        row["label"] for row in ROWS
    ]
    assert segments(collator, ROWS[0]) == over_epochs(make(), ROWS[0], epochs=75)[-1]
    trainer.train_dataset = ROWS
    with pytest.raises(DemoTrainerError, match="remove_unused_columns=False"):
        trainer.train()


def test_every_preset_has_20_further_templates():
    presets = [*map(task_preset, task_names()), generic_preset(1), generic_preset(2)]
    assert len(presets) == 16
    for preset in presets:
        assert len({preset.template, *preset.further_templates}) == 21
        for template in preset.further_templates:
            check_template(template, 2 if "text_a" in preset.template else 1)


@pytest.fixture(scope="module")
def real_tokenizer():
    return AutoTokenizer.from_pretrained("FacebookAI/roberta-base")


@pytest.mark.slow
@pytest.mark.parametrize("task", task_names())
def test_presets_encode_their_real_data(corpora, real_tokenizer, task):
    tokenizer, preset = real_tokenizer, task_preset(task)
    folder = corpora.parent / "classification" / task
    support, test = load_task_file(folder / "16-13/train.tsv"), load_task_file(folder / "test.tsv")
    options = {
        "method": "lmbff_supcon",
        "further_templates": preset.further_templates,
        "max_length": preset.max_length,
    }
    collator = PromptDataCollator(tokenizer, support, preset.template, preset.label_words, **options)
    assert all(len(ids) == 1 for ids in collator.prompt.label_word_ids)
    assert set(collator.prompt.labels) == set(test.features["label"].names)
    rows = [*collator.examples, *read_texts(test)[:: 1 + len(test) // 1000]]
    ids = collator(rows)["input_ids"]
    assert (ids == tokenizer.mask_token_id).sum(dim=1).tolist() == [1] * 2 * len(rows)
    assert ids.shape[1] <= preset.max_length
    queries = encode_queries(collator.prompt, [one.texts for one in read_texts(test)], collator.tokenizer)
    assert {one.ids.count(tokenizer.mask_token_id) for one in queries} == {1}
