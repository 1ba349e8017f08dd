import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from demo_trainer.prompting.losses import contrastive_floor, supervised_contrastive_loss


def by_the_formula(features, labels, temperature):
    """Equation 2 of Khosla et al. 2020, term by term, averaged over anchors."""

    def weight(i, j):
        return math.exp(sum(a * b for a, b in zip(features[i], features[j], strict=True)) / temperature)

    terms = []
    for i, label in enumerate(labels):
        others = [j for j in range(len(labels)) if j != i]
        if positives := [j for j in others if labels[j] == label]:
            total = sum(weight(i, j) for j in others)
            terms.append(-sum(math.log(weight(i, j) / total) for j in positives) / len(positives))
    return sum(terms) / len(terms) if terms else 0.0


def test_a_case_worked_out_by_hand():
    # Similarities: 0 and 1 are equal, 2 is at right angles to them and to 3, and 3 is opposite to them.
    features = torch.tensor([[1.0, 0], [1, 0], [0, 1], [-1, 0]])
    total = math.log(math.e + 1 + 1 / math.e)
    # Anchors 0 and 1 have the positives at 1 and 0; anchor 2 has two at 0, of three at 0; 3 has none.
    expected = (2 * (total - 0.5) + math.log(3)) / 3
    loss = supervised_contrastive_loss(features, torch.tensor([0, 0, 0, 1]), temperature=1)
    assert loss.item() == pytest.approx(expected)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.sampled_from([0.07, 0.5]), st.integers(0, 99))
def test_it_follows_the_formula_and_stays_above_its_floor(labels, temperature, seed):
    raw = torch.randn(len(labels), 4, generator=torch.Generator().manual_seed(seed), requires_grad=True)
    features = torch.nn.functional.normalize(raw, dim=1)
    loss = supervised_contrastive_loss(features, torch.tensor(labels), temperature)
    loss.backward()
    assert loss.item() == pytest.approx(by_the_formula(features.tolist(), labels, temperature), abs=1e-4)
    assert loss >= contrastive_floor(torch.tensor(labels)) - 1e-5 and raw.grad.isfinite().all()


def test_two_views_of_a_balanced_batch_of_16_bottom_out_at_log_15():
    labels = torch.tensor([0, 1] * 16)
    loss = supervised_contrastive_loss((2.0 * labels - 1)[:, None], labels)
    assert loss.item() == pytest.approx(math.log(15)) == contrastive_floor(labels).item()
