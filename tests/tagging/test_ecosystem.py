"""Features of transformers, peft and datasets that users combine with this package."""

import copy
import pickle
import shutil

import pytest
import torch
from datasets import ClassLabel, Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForTokenClassification, AutoTokenizer, Trainer, TrainingArguments

from demo_trainer import Classifier, DemoDataCollator, DemoTrainer, DemoTrainerError, PromptConfig, Tagger
from demo_trainer.workflows.classification_inputs import ClassificationInputs
from tests import tiny
from tests.checkpoints.stand_in import TOKEN, USER

TEXT = "Marie Curie left Warsaw."


@pytest.mark.parametrize("workers", [0, 1])
def test_a_stock_trainer_trains_on_and_scores_an_input_that_needs_the_whole_window(
    trained, tmp_path, workers
):
    rows = Dataset.from_list([{"tokens": ["Paris"] * size, "ner_tags": [1] * size} for size in (185, 1)])
    args = tiny.config(
        tmp_path, TrainingArguments, remove_unused_columns=False, dataloader_num_workers=workers
    )
    model = AutoModelForTokenClassification.from_pretrained(trained())
    trainer = Trainer(model, args, DemoDataCollator.from_pretrained(trained()), rows)
    assert trainer.train().global_step == 2
    assert (trainer.predict(rows).label_ids == 1).sum(axis=1).tolist() == [185, 1]


def test_a_checkpoint_needs_its_tokenizers_settings(trained, tmp_path):
    (shutil.copytree(trained(), tmp_path / "copy") / "tokenizer_config.json").unlink()
    with pytest.raises(DemoTrainerError, match=r"tokenizer_config\.json is missing"):
        Tagger.from_pretrained(tmp_path / "copy")


def test_a_tokenizer_of_another_revision_brings_its_own_record(
    hub, trained, trained_classifier, support, tmp_path
):
    pairs = {"tagger": (trained(), trained(attention="shared"))}
    pairs["classifier"] = trained_classifier(), trained_classifier(method="pet")
    for (name, folders), kind in zip(pairs.items(), (Tagger, Classifier), strict=True):
        for folder, revision in zip(folders, ("main", "v2"), strict=True):
            kind.from_pretrained(folder).push_to_hub(name, revision=revision, token=TOKEN, private=False)
        own = kind.from_pretrained(folders[1])
        model = own.model if kind is Tagger else own.members[0].model
        tokenizer = AutoTokenizer.from_pretrained(f"{USER}/{name}", revision="v2")
        assert kind(model, tokenizer)(TEXT) == own(TEXT)
        if kind is Tagger:
            trainer = DemoTrainer(
                model, tiny.config(tmp_path), train_dataset=support, processing_class=tokenizer
            )
            assert trainer.demonstration == own.demonstration


@pytest.mark.parametrize("change", [{"learning_rate": 0.5}, {"weight_decay": 0.1}])
def test_resuming_with_other_settings_of_the_optimiser_is_refused(base, support, tmp_path, change):
    tiny.trainer(base(), support, tmp_path, save_strategy="steps").train()
    with pytest.raises(DemoTrainerError, match=f"Cannot resume.*{next(iter(change))}"):
        tiny.trainer(base(), support, tmp_path, **change).train(True)


def test_a_search_looks_for_the_best_score(base, support, tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "hyperparameter_search", lambda *args: (args[2], args[4]))
    trainer = tiny.trainer(base(), support, tmp_path, support)
    objective, direction = trainer.hyperparameter_search()
    assert (objective({"eval_f1": 0.75, "eval_samples": 20}), direction) == (0.75, "maximize")
    assert trainer.hyperparameter_search(direction="minimize")[0]({"eval_f1": 0.75}) == 0.25


def test_several_gpus_without_a_launcher_do_not_change_the_batch(base, support, tmp_path, caplog):
    args = tiny.config(tmp_path)
    args._n_gpu = 4
    trainer = DemoTrainer(base(), args, train_dataset=support)
    trainer.train()
    assert trainer.current_run().batch_size == 8 and "accelerate launch" in caplog.text
    assert not isinstance(trainer.model_wrapped, torch.nn.DataParallel)
    assert args.ddp_find_unused_parameters is None


def test_the_loader_gets_its_settings(base, support, tmp_path):
    settings = {
        "num_workers": 1,
        "persistent_workers": True,
        "prefetch_factor": 3,
        "multiprocessing_context": "spawn",
    }
    trainer = tiny.trainer(
        base(), support, tmp_path, **{f"dataloader_{key}": one for key, one in settings.items()}
    )
    loader = trainer.get_train_dataloader().base_dataloader
    found = (
        loader.persistent_workers,
        loader.prefetch_factor,
        loader.multiprocessing_context.get_start_method(),
    )
    assert found == (True, 3, "spawn") and pickle.loads(pickle.dumps(loader.collate_fn))([loader.dataset[0]])


def test_a_lora_tagger_trains_saves_and_loads(base, support, tmp_path, caplog):
    model = AutoModelForTokenClassification.from_pretrained(base())
    trainer = tiny.trainer(
        get_peft_model(model, LoraConfig(task_type="TOKEN_CLS")), support, tmp_path, max_steps=20
    )
    trainer.train()
    trainer.save_model()
    own, loaded = (
        one.predict_probabilities([TEXT.split()])[0]
        for one in (trainer.predictor(), Tagger.from_pretrained(tmp_path))
    )
    assert loaded == pytest.approx(own, abs=1e-4) and own.shape[1] == 4
    assert "edited by hand" not in caplog.text and "Demonstration" in (tmp_path / "README.md").read_text()


def test_models_can_be_copied_and_sent_to_other_processes(trained, trained_classifier):
    for model in (
        Tagger.from_pretrained(trained(attention="shared")),
        Classifier.from_pretrained(trained_classifier()),
    ):
        assert copy.deepcopy(model)(TEXT) == pickle.loads(pickle.dumps(model))(TEXT) == model(TEXT)


def test_the_first_of_several_validation_sets_chooses_the_checkpoint(base, support, held_out, tmp_path):
    sets = {"news": held_out, "own": support}
    trainer = tiny.trainer(base(), support, tmp_path, sets, checkpoint_selection="validation")
    trainer.train()
    assert trainer.args.metric_for_best_model == "eval_news_f1" and trainer.state.best_model_checkpoint


def test_a_hub_set_with_hidden_test_labels(monkeypatch, tmp_path):
    def load_dataset(name, split, revision):
        labels = [-1, -1] if split == "test" else [0, 1]
        rows = Dataset.from_dict({"sentence": [split, revision], "label": labels})
        return rows.cast_column("label", ClassLabel(names=["bad", "good"]))

    monkeypatch.setattr("demo_trainer.data.corpus.load_dataset", load_dataset)
    splits = ClassificationInputs(dataset_name="a/b", dataset_revision="v2").splits(
        tiny.config(tmp_path, PromptConfig)
    )
    assert list(splits.tests["test"]["text"]) == ["validation", "v2"]
