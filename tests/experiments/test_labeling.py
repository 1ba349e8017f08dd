import shutil

from demo_trainer.data.embedded import embedded_path
from demo_trainer.experiments.labeling.accuracy import RememberingTask, load_samples, simulate
from demo_trainer.labeling.entities import EntityTask


def test_the_simulation_reads_each_text_once_and_never_scores_its_pool(warm, tmp_path, monkeypatch):
    folder = tmp_path / "tagging/tiny"
    folder.mkdir(parents=True)
    shutil.copy(embedded_path("test"), folder / "train.txt")
    corpus = load_samples("tiny", str(tmp_path), "validation", pool_size=15, scored_size=5)
    assert len({one.text for one in (*corpus.pool, *corpus.scored)}) == 20

    read, own = [], EntityTask.read
    monkeypatch.setattr(EntityTask, "read", lambda self, texts: read.extend(texts) or own(self, texts))
    figures = simulate(RememberingTask(str(warm)), corpus, answers=12, seed=0)
    assert len(read) == 20
    # With the whole pool answered, the order makes no difference.
    assert figures["loop_words"] == round(figures["random_words"])
    assert figures["random_f1"] == figures["random_words_f1"]
    assert figures["estimate_low"] <= figures["estimate"] <= figures["estimate_high"]
