import json
import re
from collections import Counter

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, pipeline

from demo_trainer import Classifier, DemoTrainerError, PromptConfig, PromptTrainer, load_texts
from demo_trainer.classification.head import calibration_scale, fit_head, self_train
from demo_trainer.classification.pooling import add_pooling, last_linear
from demo_trainer.classification.views import describe_classes
from demo_trainer.prompting.losses import supervised_contrastive_loss
from demo_trainer.prompting.sentence_models import SentenceSettings
from tests import tiny
from tests.processes import assert_same_weights

TEXTS = [row["text"] for row in tiny.intents()]


def trainer(model, folder, rows=None, **settings):
    return tiny.prompt_trainer(model, rows or tiny.intents(), folder, method="contrastive", **settings)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_the_head_reads_the_mean_of_the_tokens(base, name):
    batch = tiny.tokenizer(name)(["where is my box", "hi"], padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(base(name))(**batch)[0] * batch["attention_mask"][..., None]
    model, seen = AutoModelForSequenceClassification.from_pretrained(base(name)), []
    add_pooling(model, SentenceSettings())
    add_pooling(model, SentenceSettings())
    last_linear(model).register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    model(**batch)
    assert model.config.num_hidden_layers == 3
    assert torch.cosine_similarity(seen[0], states.sum(dim=1)).min() > 0.999


@pytest.mark.parametrize("name", [*tiny.ARCHITECTURES, "mpnet"])
def test_the_stock_pipeline_gives_our_labels(base, tmp_path, name):
    own = trainer(base(name), tmp_path)
    own.train()
    own.save_model()
    labels = [one["label"] for one in Classifier.from_pretrained(tmp_path)(TEXTS)]
    assert labels == [row["label"] for row in tiny.intents()]
    assert [one["label"] for one in pipeline("text-classification", str(tmp_path))(TEXTS)] == labels


def test_the_encoder_learns_and_is_free_again_afterwards(base, tmp_path):
    own = trainer(base(), tmp_path, max_steps=20, logging_strategy="steps", second_view="random_swap")
    before = {name: weight.clone() for name, weight in own.model.base_model.named_parameters()}
    own.train()
    first, last = (entry["loss"] for entry in own.state.log_history if "loss" in entry)
    moved = [
        name for name, weight in own.model.base_model.named_parameters() if not weight.equal(before[name])
    ]
    assert last < first and {name.split(".")[2] for name in moved} == {"1"}
    assert all(weight.requires_grad for weight in own.model.parameters())


def test_a_resumed_run_and_the_best_checkpoint_are_exact(base, tmp_path):
    settings = {"max_steps": 4, "save_strategy": "steps", "save_steps": 2}
    for name, start in (("whole", None), ("resumed", str(tmp_path / "whole/checkpoint-2"))):
        own = trainer(base(), tmp_path / name, **settings)
        own.train(start)
        own.save_model()
    assert_same_weights(tmp_path / "whole", tmp_path / "resumed")
    best = trainer(base(), tmp_path / "best", eval_dataset=tiny.intents(), checkpoint_selection="validation")
    best.train()
    assert best.state.best_global_step == 1
    assert best.predictor()(TEXTS) == Classifier.from_pretrained(best.state.best_model_checkpoint)(TEXTS)


def test_a_threshold_gives_none_of_these(trained_intents):
    classifier = Classifier.from_pretrained(trained_intents())
    found = classifier("money back")
    assert found["label"] == "refund" and classifier.predict_probabilities(TEXTS).sum(axis=1).max() < 1
    assert classifier("money back", threshold=found["score"] + 1e-3) == {**found, "label": None}
    with pytest.raises(DemoTrainerError, match="give 0 to 1"):
        classifier("money back", threshold=70)


def test_several_labels_or_none(trained_intents, base, tmp_path):
    folder = trained_intents(multi_label=True)
    classifier, texts = Classifier.from_pretrained(folder), ["it broke, money back", "hi"]
    both, none = classifier(texts)
    assert {one["label"] for one in both} == {"defect", "refund"} and none == []
    assert len(classifier("hi", threshold=0)) == 3
    code = re.findall(r"(?s)```python\n(.*?)```", (folder / "README.md").read_text())[1]
    names = {}
    exec(code.replace("path/to/this/model", str(folder)).replace("I would buy it again.", texts[0]), names)
    assert names["prediction"] == [{**one, "score": pytest.approx(one["score"], abs=1e-4)} for one in both]
    scores = trainer(folder, tmp_path, tiny.intents(True)).evaluate(tiny.intents(True)[:4])
    assert scores["eval_micro_f1"] == scores["eval_macro_f1"] == 1
    with pytest.raises(DemoTrainerError, match="Use the method contrastive"):
        tiny.prompt_trainer(base(), tiny.intents(True), tmp_path, method="finetune")


def test_classes_need_no_example(base, tmp_path):
    words = {"a": "money back", "b": ["where is it", "parcel is late"]}
    args = tiny.config(tmp_path, PromptConfig, method="contrastive", label_words=words, max_steps=-1)
    own = PromptTrainer(base(), args)
    assert own.train().global_step == 1
    assert [one["label"] for one in own.predictor()(["money back", "parcel is late"])] == ["a", "b"]
    with pytest.raises(DemoTrainerError, match=r"\['2'\] have no example and no name"):
        trainer(base(), tmp_path, load_texts([{"text": "a", "label": 0}], label_names=["x", "2"]))


def test_names_become_words():
    rows = describe_classes(["card_arrival", "topUp", "7"], None)
    assert [one.texts[0] for one in rows] == ["card arrival", "top Up"]


def test_the_defaults_follow_the_method_unless_they_are_given():
    def settings(**given):
        args = PromptConfig("out", **given)
        return args.learning_rate, args.per_device_train_batch_size, args.warmup_steps

    assert settings() == (1e-5, 8, 0) and list(map(type, settings()[:2])) == [float, int]
    assert settings(method="contrastive") == (5e-5, 32, 0.1)
    assert settings(method="contrastive", learning_rate=1e-5, per_device_train_batch_size=8)[:2] == (1e-5, 8)


def test_columns_of_labels_give_the_loss_of_class_numbers():
    features, labels = torch.nn.functional.normalize(torch.randn(6, 4)), torch.tensor([0, 1, 2, 0, 1, 1])
    columns = torch.nn.functional.one_hot(labels).float()
    assert supervised_contrastive_loss(features, columns) == supervised_contrastive_loss(features, labels)


def clusters(size, noise):
    labels = torch.arange(size) % 4
    return torch.nn.functional.normalize(torch.eye(32)[labels] + noise * torch.randn(size, 32)), labels


def test_unlabelled_texts_improve_a_head_of_one_example_per_class():
    (examples, labels), (pool, gold) = clusters(4, 0.25), clusters(800, 0.25)
    head = fit_head(examples, torch.eye(4)[labels], multi_label=False)
    before, after = (
        (one.logits(pool).argmax(dim=1) == gold).float().mean()
        for one in (head, self_train(head, examples, torch.eye(4)[labels], pool))
    )
    assert after > before + 0.05


def test_many_examples_of_one_class_do_not_hurt_the_others():
    (examples, labels), (scored, gold) = clusters(4 * 167, 0.25), clusters(800, 0.25)

    def recalls(rows):
        head = fit_head(examples[rows], torch.eye(4)[labels[rows]], multi_label=False)
        is_right = head.logits(scored).argmax(dim=1) == gold
        return is_right.view(-1, 4).float().mean(dim=0)

    even, uneven = recalls([0, 1, 2, 3]), recalls([1, 2, 3, *range(0, 4 * 167, 4)])
    assert uneven[1:].mean() >= even[1:].mean()
    assert uneven.mean() > even.mean() - 0.03


def test_the_steps_take_few_examples_of_an_outsized_class(base, tmp_path):
    more = [{"text": f"refund number {at}", "label": "refund"} for at in range(40)]
    own = trainer(base(), tmp_path, tiny.intents() + more)
    labels = [own.train_rows[at].label for at in range(len(own.train_rows))]
    assert Counter(labels) == {"refund": 8, "defect": 4, "where_is_order": 4}
    assert own.run.sentences == 52


def test_several_labels_with_unlabelled_text_are_refused(base, tmp_path):
    args = tiny.config(tmp_path, PromptConfig, method="contrastive")
    with pytest.raises(DemoTrainerError, match="cannot learn from unlabelled text"):
        PromptTrainer(base(), args, train_dataset=tiny.intents(True), unlabeled=["money back"])


def test_classes_that_overlap_get_lower_scores():
    easy, hard = (
        calibration_scale(rows, torch.eye(4)[labels], 40)
        for rows, labels in map(clusters, (40, 40), (0.1, 1))
    )
    assert hard < 1 < easy


def test_unlabelled_text_is_counted_and_changes_the_head(base, tmp_path):
    args, texts = (
        tiny.config(tmp_path, PromptConfig, method="contrastive"),
        ["money back", "it broke again", "test"],
    )
    own = PromptTrainer(base(), args, train_dataset=tiny.intents(), unlabeled=texts, held_out=["test"])
    plain = trainer(base(), tmp_path / "plain")
    own.train(), plain.train()
    assert own.run.distillation == {"unlabeled_sentences": 1}
    assert not np.allclose(own.predictor().predict_logits(TEXTS), plain.predictor().predict_logits(TEXTS))


def test_onnx_gives_the_same_labels(trained_intents, exported_intents, trained_classifier, tmp_path):
    classifier = Classifier.from_pretrained(trained_intents())
    exact = Classifier.from_pretrained(exported_intents, backend="onnx")
    small = Classifier.from_pretrained(exported_intents, backend="onnx", dtype="int8")
    assert exact.predict_logits(TEXTS) == pytest.approx(classifier.predict_logits(TEXTS), abs=1e-3)
    assert [one["label"] for one in small(TEXTS)] == [one["label"] for one in classifier(TEXTS)]
    assert json.loads((exported_intents / "demonstration.json").read_text())["format_version"] == 3
    with pytest.raises(DemoTrainerError, match="does not run with ONNX"):
        Classifier.from_pretrained(trained_classifier()).save_pretrained(tmp_path / "prompt", onnx=True)


def test_a_prompts_card_warns_of_the_stock_pipeline(trained_classifier, trained_intents):
    cards = ((folder / "README.md").read_text() for folder in (trained_classifier(), trained_intents()))
    assert ["random head" in card for card in cards] == [True, False]
