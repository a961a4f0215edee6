import numpy as np
import pytest
import torch
from ecf_core.training.joint.batches import hide
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ecf_core.training.joint.losses import FLOOR, LENGTH_DISCOUNT, Picks, effective_sizes, smallness
from ecf_core.training.sparse import Pattern
from tests.made_up import QUICK
from tests.training.networks import started_network

CPU = torch.device("cpu")


@given(st.integers(0, 10**6), st.floats(0.05, 0.95))
def test_the_ranking_loss_equals_its_dense_form_in_value_and_gradient(planted, seed, share):
    network, history = started_network(planted)
    network.double()
    batch = hide(history, share, torch.Generator().manual_seed(seed))
    shown, hidden = (dense(part) for part in batch)
    assert torch.equal(shown + hidden, dense(history))

    items = network.item_side()
    weights = torch.zeros(len(planted.items), 24).double().scatter(1, network.seats, items.weights)
    scores = (shown @ network.votes(items)).relu() @ weights.T * (1 - shown)
    chances = scores / (scores.sum(1, keepdim=True) + 1e-12)
    counts = network.trust * hidden * hidden.sum(1, keepdim=True).clamp(min=1) ** -LENGTH_DISCOUNT
    expected = -(counts * (chances + FLOOR / len(planted.items)).log()).sum() / counts.sum()

    network.reason_weight, network.cluster_size = 0, 0.01
    loss, surprise = network(batch, torch.zeros(history.height, QUICK.dimensions).double())
    assert surprise.item() == pytest.approx(expected.item(), rel=1e-5)
    learned = [network.vectors, network.centres, network.logits, network.offsets]
    torch.testing.assert_close(
        torch.autograd.grad(loss, learned), torch.autograd.grad(expected, learned), atol=1e-5, rtol=1e-3
    )


def dense(pattern):
    marks = torch.zeros(pattern.height, pattern.width).double()
    marks[pattern.rows, pattern.columns] = 1
    return marks


def test_a_score_carried_by_one_path_is_less_diffuse_than_one_spread_over_four():
    one_like = Pattern.of(csr_array(np.array([[1, 0]])), CPU)
    sharp, flat = (
        Picks(torch.tensor([paths]), one_like, torch.tensor([8.0]), torch.ones(2))
        for paths in ([4.0, 0, 0, 0], [1.0] * 4)
    )
    assert sharp.surprise == flat.surprise == pytest.approx(-np.log(0.5 + FLOOR / 2))
    assert (sharp.diffuseness.item(), flat.diffuseness.item()) == pytest.approx(
        (-np.log(1.05), -np.log(0.3)), abs=1e-5
    )


def test_only_small_clusters_are_priced_and_lone_items_most():
    weights = torch.tensor([[1.0] * 20, [1] * 5 + [0] * 15, [9] + [0.01] * 19])
    sizes = effective_sizes(weights.sum(1), weights.square().sum(1))
    assert sizes.tolist() == pytest.approx([20, 5, 1], abs=0.05)
    large, series, lone = smallness(sizes, 10)
    assert large == 0 < 2 * series < lone


def test_the_sparse_products_have_true_gradients():
    pattern = Pattern.of(csr_array(np.array([[1, 0, 1, 0], [0, 0, 0, 0], [1, 1, 0, 0]])), CPU)
    random = torch.Generator().manual_seed(0)
    values, tall, short = (
        torch.rand(shape, generator=random, dtype=torch.float64, requires_grad=True)
        for shape in ((4,), (4, 2), (3, 2))
    )
    assert torch.autograd.gradcheck(pattern.times, (values, tall))
    assert torch.autograd.gradcheck(pattern.transposed_times, (values, short))
    assert torch.autograd.gradcheck(pattern.sample, (short, tall))
