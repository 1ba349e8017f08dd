import numpy as np

from tests import tiny


def bias_after_a_step(model, support, folder, **settings):
    trainer = tiny.trainer(model, support, folder, max_steps=1, learning_rate=0.0, **settings)
    before = trainer.model.classifier.bias.tolist()
    trainer.train()
    return trainer, before, trainer.model.classifier.bias.detach()


def test_a_new_head_starts_at_the_frequencies_of_the_labels(base, support, tmp_path):
    trainer, _, bias = bias_after_a_step(base(), support, tmp_path)
    rows = trainer.get_train_dataloader().dataset
    counts = np.bincount([label for row in rows for label in row["labels"] if label >= 0]) + 1
    np.testing.assert_allclose(bias.softmax(0), counts / counts.sum(), rtol=1e-4)


def test_it_can_start_at_zero_as_in_the_paper(base, support, tmp_path):
    assert not bias_after_a_step(base(), support, tmp_path, start_at_priors=False)[2].any()


def test_a_trained_head_is_left_alone(trained, support, tmp_path):
    _, before, bias = bias_after_a_step(trained(), support, tmp_path)
    assert bias.tolist() == before
