import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ecf_core.training.losses import hidden_item_agreement
from ecf_core.training.sparse import Pattern

CPU = torch.device("cpu")


def dense_agreement(users, items, history, hidden):
    scores = (users @ (items - items.mean(0)).T) * (1 - (history - hidden))
    return ((scores * hidden).sum(1) / scores.norm(dim=1)).sum() / hidden.sum(1).sqrt().sum()


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(4, 14), st.integers(1, 6))
def test_the_gram_form_equals_the_dense_form_in_value_and_gradient(seed, n_users, n_items, n_clusters):
    random = np.random.default_rng(seed)
    liked = random.random((n_users, n_items)) < 0.4
    hidden = liked & (random.random(liked.shape) < 0.6)
    liked[0, 0] = hidden[0, 0] = True
    liked[:, -1] = hidden[:, -1] = False
    users, items = (torch.tensor(random.random((n, n_clusters)), requires_grad=True) for n in liked.shape)

    pattern = Pattern.of(csr_array(liked), CPU)
    sparse = hidden_item_agreement(users, items, items.T @ items, pattern, torch.tensor(hidden[liked] * 1.0))
    dense = dense_agreement(users, items, torch.tensor(liked * 1.0), torch.tensor(hidden * 1.0))

    assert sparse.item() == pytest.approx(dense.item(), abs=1e-6)
    for ours, theirs in zip(
        *(torch.autograd.grad(loss, [users, items]) for loss in (sparse, dense)), strict=True
    ):
        torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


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
