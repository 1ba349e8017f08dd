import json

from demo_trainer.teachers.stages import Stages
from demo_trainer.teachers.trust import Trust


def test_a_stage_of_format_version_2_still_gives_its_spans_and_its_trust(tmp_path):
    counts = {"PER": [1, 2]}
    trust = {"tagger": counts, "mention_head": counts, "mention_precision": {"": [3, 4]}, "left_out_f1": 0.5}
    result = {"entries": [[0, 1, 2, [0.9], "tagger"]], "trust": trust, "doubted": []}
    stored = {"format_version": 2, "fingerprint": "same", "result": result}
    (tmp_path / "spans.json").write_text(json.dumps(stored))

    loaded = Stages(tmp_path, "same").run("spans", compute=list)

    assert loaded["entries"] == result["entries"]
    assert Trust(**loaded["trust"]) == Trust(tagger=counts, left_out_f1=0.5)
