import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForMaskedLM

from demo_trainer import Classifier, DemoTrainerError, PromptConfig, PromptDataCollator, PromptTrainer
from demo_trainer.prompting.models import class_logits
from demo_trainer.prompting.prompt import PAPERS_METHODS
from tests import tiny


@pytest.mark.parametrize("method", PAPERS_METHODS)
def test_every_method_learns_and_its_checkpoint_predicts_alike(base, reviews, tmp_path, method):
    rows = [{"text": f"{word} {at}", "label": word} for word in ("x", "y", "z") for at in range(4)]
    trainer = tiny.prompt_trainer(
        base(),
        rows,
        tmp_path,
        method=method,
        max_steps=100,
        learning_rate=3e-3,
        template="{text} {mask}",
        further_templates=["{text} is {mask}"],
        logging_strategy="steps",
        per_device_train_batch_size=12,
    )
    trainer.train()
    trainer.save_model()
    output = trainer.predict(rows)
    assert output.metrics["test_accuracy"] == 1 and output.label_ids.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    classifier = Classifier.from_pretrained(tmp_path)
    np.testing.assert_allclose(classifier.predict_logits(rows), output.predictions, atol=1e-4)
    assert bool(trainer.prompt.demonstrations) == method.startswith("lmbff")
    gaps = [
        log["contrastive_loss"] - log["contrastive_floor"]
        for log in trainer.state.log_history
        if "contrastive_loss" in log
    ]
    assert 0 <= gaps[-1] < gaps[0] / 4 if method.endswith("supcon") else not gaps


@pytest.mark.parametrize("name", tiny.ARCHITECTURES)
def test_only_the_label_words_are_scored_and_as_the_whole_head_scores_them(base, reviews, name):
    model = AutoModelForMaskedLM.from_pretrained(base(name)).eval()
    torch.nn.init.normal_(model.get_output_embeddings().bias)
    collator = PromptDataCollator(
        tiny.tokenizer(name), reviews, label_words={"negative": "N", "positive": "good"}, max_length=128
    )
    batch, mask_id = collator.class_batch(collator.examples[:3]), collator.tokenizer.mask_token_id
    sizes = []
    model.get_output_embeddings().register_forward_hook(lambda *call: sizes.append(call[2].numel()))
    logits = class_logits(model, batch, collator.prompt, mask_id)
    whole = model(batch["input_ids"], batch["attention_mask"]).logits[batch["input_ids"] == mask_id]
    one, several = collator.prompt.label_word_ids
    assert len(one) == 1 < len(several) and sizes[0] == 0
    torch.testing.assert_close(
        logits, torch.stack([whole[:, one[0]], whole[:, list(several)].mean(dim=1)], dim=1)
    )


@pytest.mark.parametrize("labels", ["aaab", "aaaa", "abcd"], ids=["a class once", "one class", "all once"])
def test_lopsided_batches_have_a_finite_loss(base, tmp_path, labels):
    rows = [{"text": f"t {at}", "label": label} for at, label in enumerate(labels)]
    words = {label: label for label in "abcd"}
    trainer = tiny.prompt_trainer(
        base(), rows, tmp_path, label_words=words, logging_strategy="steps", logging_steps=1
    )
    trainer.train()
    assert np.isfinite([trainer.state.log_history[1][key] for key in ("loss", "contrastive_loss")]).all()
    assert all(weight.isfinite().all() for weight in trainer.model.parameters())


def test_the_best_checkpoint_by_the_tasks_metric_with_model_init(base, tmp_path):
    rows = {"text": ["x 1", "x 2", "y 1", "y 2"], "label": ["acceptable"] * 2 + ["unacceptable"] * 2}
    args = tiny.config(
        tmp_path, PromptConfig, task="cola", max_steps=6, eval_steps=2, checkpoint_selection="validation"
    )
    trainer = PromptTrainer(
        args=args,
        model_init=lambda: AutoModelForMaskedLM.from_pretrained(base()),
        train_dataset=rows,
        eval_dataset=rows,
        compute_metrics=lambda found: {"columns": found.predictions.shape[1]},
    )
    trainer.train()
    scores = trainer.evaluate()
    assert trainer.state.best_metric == scores["eval_matthews"] and scores["eval_columns"] == 2
    assert Classifier.from_pretrained(trainer.state.best_model_checkpoint).members[0].prompt == trainer.prompt


def test_an_unseen_label_counts_as_wrong(trained_classifier, reviews, tmp_path, caplog):
    trainer = tiny.prompt_trainer(trained_classifier(method="pet"), reviews, tmp_path, method="pet")
    scores = trainer.predict(
        [{"text": reviews[0]["text"], "label": label} for label in ("positive", "mixed")]
    ).metrics
    assert scores["test_accuracy"] == 0.5 and "never saw the labels ['mixed']" in caplog.text
    assert trainer.predict([{"text": "Hm."}]).predictions.shape == (1, 2)


def test_further_training_keeps_the_checkpoints_prompt(base, reviews, tmp_path):
    first = tiny.prompt_trainer(base(), reviews, tmp_path / "a", task="sst2")
    first.save_model()
    assert tiny.prompt_trainer(tmp_path / "a", reviews, tmp_path / "b").prompt == first.prompt


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "gpt"}, "choose one of"),
        ({"task": "imdb"}, "choose one of"),
        ({"task": "rte"}, r"does not fit the data's columns. Use \{text\}"),
        ({"template": "{text} [MASK]"}, r"Write \{mask\} once"),
        ({"template": "{text} {mask} {mask}"}, r"Write \{mask\} once"),
        ({"template": "{text.__class__} {mask}"}, "cannot be filled"),
        ({"template": "{text:>9} {mask}"}, "nopunct or lowerfirst"),
        ({"template": "{text {mask}"}, "malformed"),
        ({"label_words": {"positive": "good", "negativ": "bad"}}, "Is 'negativ' a misspelling"),
        ({"label_words": {"positive": "so", "negative": "so"}}, "same tokens"),
        ({"label_words": {"positive": "☃", "negative": "so"}}, "cannot spell"),
        ({"label_words": '{"positive": true}'}, "Give one word"),
        ({"label_words": "{positive}"}, "Write JSON"),
        ({"method": "pet", "demo_mode": "SW"}, "has no demonstrations"),
        ({"method": "pet_supcon", "second_view": "demonstrations"}, "both views would be equal"),
        ({"max_length": 20}, "Raise max_length"),
        ({"max_length": 500}, "192 positions"),
        ({"positive_label": "yes"}, "choose one of"),
        ({"checkpoint_selection": "validation"}, "needs a validation set"),
    ],
)
def test_mistakes_are_refused_before_training(base, reviews, tmp_path, settings, message):
    with pytest.raises(DemoTrainerError, match=message):
        tiny.prompt_trainer(base(), reviews, tmp_path, **settings)


def test_a_model_without_the_right_head_is_refused(base, trained, reviews, tmp_path):
    with pytest.raises(DemoTrainerError, match="needs a masked language model"):
        tiny.prompt_trainer(AutoModel.from_pretrained(base()), reviews, tmp_path)
    with pytest.raises(DemoTrainerError, match="AutoModelForSequenceClassification"):
        tiny.prompt_trainer(
            AutoModelForMaskedLM.from_pretrained(base()), reviews, tmp_path, method="finetune"
        )
    with pytest.raises(DemoTrainerError, match="a tagger's tokenizer"):
        tiny.prompt_trainer(trained(), reviews, tmp_path)
