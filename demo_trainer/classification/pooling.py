"""A sentence encoder as an ordinary sequence classifier, so that stock transformers runs it.

Such a classifier reads the first token, where a sentence encoder means the average of all tokens. So the
encoder gets one more layer, which attends to all tokens alike and passes their mean on.
"""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..demonstrations.record import find_file
from ..prompting.sentence_models import SentenceSettings, cannot_follow

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Their layers have the matrices query, key, value and output, in this order, and normalise last.
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "mpnet")
_OUTWEIGHS_RESIDUAL = 100.0
_CLEARS_RELU = 8.0  # In standard deviations of an embedding's values.


def is_sentence_encoder(name_or_path: str, **hub_kwargs: Any) -> bool:
    """Whether sentence-transformers has saved it, or the method `contrastive`."""
    if find_file(name_or_path, "modules.json", **hub_kwargs):
        return True
    config = find_file(name_or_path, "config.json", **hub_kwargs)
    return config is not None and b'"sentence_pooling"' in config.read_bytes()


def encoder_layers(model: PreTrainedModel) -> nn.ModuleList:
    return next(one for one in model.base_model.modules() if isinstance(one, nn.ModuleList))


def last_linear(model: PreTrainedModel) -> nn.Linear:
    """The head. Its input is the text's embedding, plus `embedding_offset`."""
    return [one for one in _after_layers(model) if isinstance(one, nn.Linear)][-1]


def embedding_offset(model: PreTrainedModel) -> Tensor:
    """DistilBERT has a ReLU before its head. An offset lifts the embedding's negative values over that."""
    if model.config.model_type == "distilbert":
        return model.pre_classifier.bias.detach()
    return torch.zeros_like(last_linear(model).weight[0])


def embed_batch(model: PreTrainedModel, batch: Mapping[str, Tensor], run: nn.Module | None = None) -> Tensor:
    """A row's embedding is what the head is given. `run` is the model as the Trainer has wrapped it."""
    held: list[Tensor] = []
    with last_linear(model).register_forward_pre_hook(lambda _, inputs: held.append(inputs[0])):
        logits = (run or model)(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"])[0]
    embeddings = held[0].float() - embedding_offset(model)
    return embeddings + 0 * logits.sum()  # DDP follows the graph back from the model's own output.


def trained_part(model: PreTrainedModel) -> nn.ModuleList:
    """The upper half of the encoder's own layers."""
    own = encoder_layers(model)
    if model.config.model_type in _ARCHITECTURES:
        own = own[:-1]
    return own[len(own) // 2 :]


@torch.no_grad()
def add_pooling(model: PreTrainedModel, settings: SentenceSettings) -> None:
    """Change the model in place, unless that has been done."""
    config, layers = model.config, encoder_layers(model)
    gets_layer = config.model_type in _ARCHITECTURES
    if not getattr(config, "sentence_pooling", None):
        if gets_layer:
            layers.append(_pooling_layer(layers[-1], averages=settings.pooling == "mean"))
            config.num_hidden_layers += 1
        elif hasattr(config, "classifier_pooling"):
            config.classifier_pooling = settings.pooling
        elif settings.is_stated:
            raise cannot_follow(config.name_or_path, f"pools the tokens of its {config.model_type} model")
        config.sentence_pooling = settings.pooling
        _pass_embedding_to_head(model)
    added = layers[-1].modules() if gets_layer else ()
    for module in (*added, *_after_layers(model)):
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def _pass_embedding_to_head(model: PreTrainedModel) -> None:
    scale = model.config.hidden_size**-0.5  # Values this small pass a tanh unchanged.
    for module in _after_layers(model):
        if isinstance(module, nn.Linear) and module is not last_linear(model):
            _set_identity(module, scale)
    if model.config.model_type == "distilbert":
        model.pre_classifier.bias.fill_(_CLEARS_RELU * scale)


def _after_layers(model: PreTrainedModel) -> list[nn.Module]:
    """The pooler, if there is one, and then the modules outside the encoder."""
    pooler = getattr(model.base_model, "pooler", None)
    inside = set(model.base_model.modules())
    outside = [one for one in model.modules() if one not in inside]
    return [*pooler.modules(), *outside] if pooler else outside


def _pooling_layer(template: nn.Module, averages: bool) -> nn.Module:
    shared_configs = {id(one.config): one.config for one in template.modules() if hasattr(one, "config")}
    layer = copy.deepcopy(template, shared_configs)
    for weight in layer.parameters():
        weight.zero_()
    for module in layer.modules():
        if isinstance(module, nn.LayerNorm):
            module.weight.fill_(1)
    _, _, value, output, *_ = (one for one in layer.modules() if isinstance(one, nn.Linear))
    _set_identity(value, 1)
    _set_identity(output, _OUTWEIGHS_RESIDUAL if averages else 0)
    return layer


def _set_identity(linear: nn.Linear, scale: float) -> None:
    nn.init.eye_(linear.weight).mul_(scale)
    if linear.bias is not None:
        linear.bias.zero_()
