import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification

from demo_trainer import DemoTrainer, Tagger
from demo_trainer.modeling.loading import position_offset
from demo_trainer.modeling.shared_attention import ARCHITECTURES, CachedPrefix, enable_sharing, packed_logits
from tests import tiny

PREFIX = 6
LENGTHS = (9, 2, 5)


@pytest.fixture(params=ARCHITECTURES)
def models(request, tmp_path):
    """A stock model with eager attention, and one with the same weights that can share."""
    # Large weights make attention matter; at the default scale any mask gives nearly the same logits.
    folder = tiny.save_base(request.param, tmp_path, initializer_range=0.3)
    stock = AutoModelForTokenClassification.from_pretrained(folder, attn_implementation="eager").double()
    ours = AutoModelForTokenClassification.from_pretrained(folder).double()
    ours.load_state_dict(stock.state_dict())
    enable_sharing(ours)
    return stock, ours


def batch(model):
    ids = torch.randint(
        5, 100, (len(LENGTHS), PREFIX + max(LENGTHS)), generator=torch.Generator().manual_seed(0)
    )
    ids[:, :PREFIX] = ids[0, :PREFIX]
    mask = torch.arange(ids.shape[1]) < PREFIX + torch.tensor(LENGTHS)[:, None]
    return (
        ids.masked_fill(~mask, model.config.pad_token_id),
        mask.long(),
        mask & (torch.arange(ids.shape[1]) >= PREFIX),
    )


def plain_logits(model, ids, mask):
    allowed = mask.bool()[:, None, None, :].repeat(1, 1, ids.shape[1], 1)
    allowed[:, :, :PREFIX, PREFIX:] = False
    return model(input_ids=ids, attention_mask=torch.where(allowed, 0.0, -1e30).double()).logits


def test_cached_logits_are_those_of_a_plain_pass_under_the_mask(models):
    stock, ours = models
    ids, mask, own = batch(stock)
    cached = CachedPrefix(ours, tuple(ids[0, :PREFIX].tolist()), position_offset(ours))
    expected = plain_logits(stock, ids, mask)[own]
    torch.testing.assert_close(cached(ids[:, PREFIX:], mask[:, PREFIX:])[own[:, PREFIX:]], expected)
    assert not torch.allclose(stock(input_ids=ids, attention_mask=mask).logits[own], expected, atol=1e-3)


def test_packed_logits_and_gradients_are_those_of_a_plain_pass_under_the_mask(models):
    stock, ours = models
    ids, mask, own = batch(stock)
    expected = plain_logits(stock, ids, mask)[own]
    packed = packed_logits(ours, ids, mask, PREFIX, position_offset(ours))[own]
    torch.testing.assert_close(packed, expected)
    for logits in (expected, packed):
        logits.square().sum().backward()
    torch.testing.assert_close(
        *({name: one.grad for name, one in model.named_parameters()} for model in models)
    )
    assert ours.get_input_embeddings().weight.grad[ids[0, :PREFIX]].abs().sum(dim=1).all()


def test_an_ordinary_call_still_has_full_attention(models):
    ids, mask, own = batch(models[0])
    torch.testing.assert_close(*(model(input_ids=ids, attention_mask=mask).logits[own] for model in models))


def test_the_tagger_never_feeds_the_demonstration_again(trained):
    tagger, widths = Tagger.from_pretrained(trained("bert", "shared")), []
    tagger("A first call reads it.")
    tagger.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, args: widths.append(args[0].shape[1])
    )
    tagger("Marie Curie left")
    assert widths == [4]


def test_the_cache_follows_further_training(trained, held_out, tmp_path):
    trainer = tiny.trainer(trained("bert", "shared"), held_out, tmp_path, max_steps=5)
    early = Tagger(trainer.model, trainer.processing_class)
    trainer.train()
    trainer.model.eval()
    late = Tagger(trainer.model, trainer.processing_class)
    np.testing.assert_array_equal(*(one.predict_probabilities([["Toyota", "left"]]) for one in (early, late)))


def test_other_architectures_fall_back_and_say_so(base, support, tmp_path, caplog):
    trainer = tiny.trainer(base("modernbert"), support, tmp_path, demo_attention="shared")
    assert (trainer.demonstration.attention, trainer.demonstration.placement) == ("full", "after")
    assert "not available for modernbert" in caplog.text


def test_a_shared_checkpoint_stays_shared(trained, support, tmp_path):
    trainer = DemoTrainer(trained("bert", "shared"), tiny.config(tmp_path), train_dataset=support)
    assert trainer.demonstration.attention == "shared"
