import pytest
import torch

from demo_trainer.modeling.precision import fastest_dtype
from demo_trainer.workflows.hardware import choose_precision


@pytest.mark.parametrize(
    ("flag", "width", "is_bf16"), [("amx_bf16", 768, True), ("avx2", 768, False), ("amx_bf16", 32, False)]
)
def test_auto_precision_follows_the_processor_and_the_models_width(
    tmp_path, monkeypatch, flag, width, is_bf16
):
    (tmp_path / "config.json").write_text(f'{{"model_type": "bert", "hidden_size": {width}}}')
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {flag: True})
    values = {"precision": "auto", "use_cpu": True}
    choose_precision(values, str(tmp_path), None)
    assert values.get("bf16", False) == is_bf16


@pytest.mark.parametrize(
    ("device", "is_native", "dtype"),
    [("cuda:1", True, torch.bfloat16), ("cuda", False, torch.float32), ("mps", True, torch.float32)],
)
def test_a_gpu_takes_bf16_only_where_it_is_not_emulated(monkeypatch, device, is_native, dtype):
    def is_supported(including_emulation):
        return is_native or including_emulation

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", is_supported)
    assert fastest_dtype(device, 768) == dtype
