"""The joint recipe's examples and loss, against worked examples and the equation in dense form."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.training.joint import losses
from ecf_core.training.joint.examples import batches, draw_cuts
from ecf_core.training.joint.fit import as_forest
from ecf_core.training.sparse import Pattern
from tests.training.networks import CPU, DIMENSIONS, dense, one_batch, sequences_of, started_network


@pytest.fixture(scope="module")
def four_baskets():
    """Items are a to g, and their baskets are (f g), (c), (a e), (b d)."""
    likes = pd.DataFrame({"user": "ann", "item": list("abcdefg"), "time": [3, 4, 2, 4, 3, 1, 1]})
    return sequences_of(ecf.read_dataset(likes))


def test_an_example_shows_the_past_as_it_was_and_counts_a_later_basket_for_less(four_baskets):
    (batch,) = batches(four_baskets, [np.array([2])], 7, 0.5, np.random.default_rng(0), CPU)
    assert dense(batch.shown, batch.ranks).tolist() == [[0, 0, 1, 0, 0, 2, 2]]
    weights = dense(batch.targets, batch.weights)
    assert (weights / weights.max())[0].tolist() == pytest.approx([1, 2**-1.5, 0, 2**-1.5, 1, 0, 0])


def test_only_a_first_basket_is_ever_split(four_baskets):
    random = np.random.default_rng(0)
    (batch,) = batches(four_baskets, [draw_cuts(four_baskets, 300, random)], 7, 0.5, random, CPU)
    shown = dense(batch.shown)
    assert torch.equal(shown + dense(batch.targets), torch.ones_like(shown))
    seen = {"".join(np.array(list("abcdefg"))[row]) for row in shown.bool().numpy()}
    assert seen == {"", "f", "g", "fg", "cfg", "acefg"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("source", ["planted", "dated"])
def test_the_loss_equals_the_stated_equation_in_value_and_gradient(request, source, seed):
    data = request.getfixturevalue(source)
    network, batch = started_network(data).double(), one_batch(data, seed)
    batch = batch._replace(ranks=batch.ranks.double(), weights=batch.weights.double())
    factors, shown, ranks = (
        network.factors(),
        dense(batch.shown),
        dense(batch.shown, batch.ranks).clamp(min=1),
    )
    m, direct = (
        torch.zeros(len(data.items), 24).double().scatter(1, network.candidates, values)
        for values in (factors.memberships, factors.direct)
    )
    first, second = (shown * ranks**-power for power in network.decay)
    paths = (first @ factors.vectors @ factors.centres.T + second @ direct).relu()[:, None] * m
    scores = paths.sum(2) * (1 - shown)
    p = scores / (scores.sum(1, keepdim=True) + 1e-9)
    w = dense(batch.targets, batch.weights) * network.confidence * shown.amax(1, keepdim=True)
    w, v = w / w.sum(), (w * p / (w * p).sum()).detach()
    s = paths / (paths.sum(2, keepdim=True) + 1e-6)
    load, size = (v[..., None] * s).sum((0, 1)), m.sum(0) ** 2 / m.square().sum(0)
    expected = (
        -(w * (p + losses.FLOOR / len(data.items)).log()).sum()
        - 0.05 * (v * (s.square().sum(2) + 0.05).log()).sum()
        + losses.VARIETY * load.pow(3).sum()
        + losses.SIZE * load @ (10 / size).log().relu()
        + losses.SELF * (v[..., None] * s * (m / m.sum(0) - losses.OWN_PART).relu()).sum()
    )

    loss, _ = network(batch, torch.zeros(batch.shown.height, DIMENSIONS).double())
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    ours, stated = (torch.autograd.grad(each, list(network.parameters())) for each in (loss, expected))
    torch.testing.assert_close(ours, stated, atol=1e-5, rtol=1e-3)


def test_training_and_serving_compute_the_same_scores(dated):
    network, batch = started_network(dated), one_batch(dated)
    with torch.no_grad():
        for values in (network.offsets, network.gains):
            values.normal_(generator=torch.Generator().manual_seed(0))
        network.logits.clamp_(7, 9)  # so that no membership is slight enough to be pruned
        calm = torch.zeros(batch.shown.height, DIMENSIONS)
        trained = network.paths(network.factors(), batch, calm)[0].sum(1).numpy()
    histories = csr_array(dense(batch.shown, batch.ranks).float().numpy())
    forest = as_forest(network, dated, np.ones(len(dated.items), np.float32), 12)
    served = forest.scores(forest.user_weights(histories)) * np.diff(histories.indptr)[:, None]
    assert trained.any()
    np.testing.assert_allclose(
        served[batch.targets.rows, batch.targets.columns], trained, atol=1e-3, rtol=1e-4
    )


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
