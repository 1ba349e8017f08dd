"""A sentence encoder as an ordinary sequence classifier, so that stock transformers runs it.

Such a classifier reads the first token, where a sentence encoder means the average of all tokens. So the
encoder gets one more layer, which attends to all tokens alike and passes their mean on.
"""

import copy
import json
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel

from ..demonstrations.record import find_file

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"

# Their layers have the matrices query, key, value and output, in this order, and normalise last.
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "mpnet")
_OUTWEIGHS_RESIDUAL = 100.0


def is_sentence_encoder(name_or_path: str, **hub_kwargs: Any) -> bool:
    """Whether sentence-transformers has saved it, or the method `contrastive`."""
    if find_file(name_or_path, "modules.json", **hub_kwargs):
        return True
    config = find_file(name_or_path, "config.json", **hub_kwargs)
    return config is not None and b'"sentence_pooling"' in config.read_bytes()


def encoder_layers(model: PreTrainedModel) -> nn.ModuleList:
    return next(one for one in model.base_model.modules() if isinstance(one, nn.ModuleList))


def last_linear(model: PreTrainedModel) -> nn.Linear:
    """The head. Its input is the text's embedding."""
    return [one for one in _after_layers(model) if isinstance(one, nn.Linear)][-1]


def trained_part(model: PreTrainedModel) -> nn.ModuleList:
    """The upper half of the encoder's own layers."""
    own = encoder_layers(model)[: -1 if model.config.model_type in _ARCHITECTURES else None]
    return own[len(own) // 2 :]


@torch.no_grad()
def add_pooling(model: PreTrainedModel, **hub_kwargs: Any) -> None:
    """Change the model in place, unless that has been done. Other architectures keep their own pooling."""
    config, layers = model.config, encoder_layers(model)
    if not getattr(config, "sentence_pooling", None):
        config.sentence_pooling = _pooling_mode(config.name_or_path, hub_kwargs)
        if hasattr(config, "classifier_pooling"):
            config.classifier_pooling = config.sentence_pooling
        if config.model_type in _ARCHITECTURES:
            layers.append(_pooling_layer(layers[-1], config.sentence_pooling == "mean"))
            config.num_hidden_layers += 1
        for module in _after_layers(model):
            if isinstance(module, nn.Linear) and module is not last_linear(model):
                # Values this small pass a tanh unchanged.
                _set_identity(module, config.hidden_size**-0.5)
    added = layers[-1].modules() if config.model_type in _ARCHITECTURES else ()
    for module in (*added, *_after_layers(model)):
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def _after_layers(model: PreTrainedModel) -> list[nn.Module]:
    """The pooler, if there is one, and then the modules outside the encoder."""
    pooler, inside = getattr(model.base_model, "pooler", None), set(model.base_model.modules())
    return [*(pooler.modules() if pooler else ()), *(one for one in model.modules() if one not in inside)]


def _pooling_mode(name_or_path: str, hub_kwargs: dict[str, Any]) -> str:
    path = name_or_path and find_file(name_or_path, "1_Pooling/config.json", **hub_kwargs)
    stored = json.loads(path.read_bytes()) if path else {}
    return "cls" if stored.get("pooling_mode_cls_token") or stored.get("pooling_mode") == "cls" else "mean"


def _pooling_layer(template: nn.Module, averages: bool) -> nn.Module:
    configs = {id(one.config): one.config for one in template.modules() if hasattr(one, "config")}
    layer = copy.deepcopy(template, configs)
    for weight in layer.parameters():
        weight.zero_()
    for module in layer.modules():
        if isinstance(module, nn.LayerNorm):
            module.weight.fill_(1)
    _, _, value, output, *_ = (one for one in layer.modules() if isinstance(one, nn.Linear))
    _set_identity(value, 1)
    _set_identity(output, _OUTWEIGHS_RESIDUAL * averages)
    return layer


def _set_identity(linear: nn.Linear, scale: float) -> None:
    nn.init.eye_(linear.weight).mul_(scale)
    if linear.bias is not None:
        linear.bias.zero_()
