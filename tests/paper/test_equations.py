"""Each equation against plain Python, or against numbers worked out on paper."""

from math import exp, hypot, log

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from ecf_core.settings import Settings
from ecf_core.training.backbones import Embeddings, normalised_graph
from ecf_core.training.losses import bpr, dependence, tag_spread
from ecf_core.training.paper.labels import Labeller
from ecf_core.training.paper.tree import Batch, Shared, Tree, affiliations, top_mask
from ecf_core.training.sparse import FixedMatrix
from ecf_core.training.triples import Triples

CPU = torch.device("cpu")
LIKES = [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
TAGS = [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 0, 1, 1, 0], [1, 0, 0, 0, 1]]
USERS = [[1.0, 0.5], [-0.5, 1.0], [0.2, -0.7]]
ITEMS = [[3.0, 4.0], [1.0, 0.0], [-1.0, 2.0], [0.5, -2.0]]
CENTRES = [[1.0, 0.0], [0.0, 2.0], [-1.0, -1.0]]
TRIPLES = [(0, 0, 2), (0, 1, 3), (1, 2, 0), (2, 3, 1)]


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


def sigmoid(x):
    return 1 / (1 + exp(-x))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def cosine(a, b):
    return dot(a, b) / hypot(*a) / hypot(*b)


def kept(row, count):
    return [sigmoid(x) * (x in sorted(row)[-count:]) for x in row]


@pytest.fixture
def tree():
    settings = Settings(
        recipe="paper", trees=1, clusters=3, top_m=2, top_n=1, dimensions=2, batch_size=4, tag_temperature=0.5
    )
    tree = Tree(0, Shared(settings, sparse(LIKES), Labeller(sparse(TAGS), CPU), None), torch.Generator())
    values = {"embeddings.users": USERS, "embeddings.items": ITEMS, "centres": CENTRES}
    tree.load_state_dict({name: torch.tensor(value) for name, value in values.items()})
    return tree


def test_eq_4_is_the_cosine(tree):
    assert tree.item_side()[0][0].tolist() == pytest.approx([0.6, 0.8, -7 / 50**0.5])


def test_eq_7_marks_each_rows_top_places():
    assert top_mask(torch.tensor([[0.1, 0.9, 0.5], [-1, -3, -2]]), 2).tolist() == [[0, 1, 1], [1, 0, 1]]


def test_eq_8_is_the_sigmoid_inside_the_mask_and_exactly_zero_outside():
    weights = affiliations(torch.tensor([[0.0, log(3), -1.0]]), 2, 2.0)[0].tolist()
    assert weights[:2] == pytest.approx([0.5, 0.75])
    assert weights[2] == 0


@pytest.mark.parametrize("temperature", [0.5, 2.0])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_eq_9_and_10_give_the_mask_the_gradient_of_a_softmax(temperature, place):
    row, mask = [0.2, 0.9, -0.4], [1, 1, 0]
    soft = [exp(x / temperature) / sum(exp(y / temperature) for y in row) for x in row]
    s = sigmoid(row[place])
    # The product rule on sigmoid × mask. Outside the mask, only the softmax's term is left.
    expected = [
        (k == place) * mask[place] * s * (1 - s) + s * soft[place] * ((k == place) - soft[k]) / temperature
        for k in range(3)
    ]
    similarities = torch.tensor([row], requires_grad=True)
    affiliations(similarities, 2, temperature)[0, place].backward()
    assert similarities.grad[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_eq_11_and_17_sum_over_triples():
    users, liked, unliked = torch.tensor([[[1, 2], [1, 0]], [[1, 1], [0, 5]], [[0, 1], [2, 0]]]).float()
    assert bpr(users, liked, unliked).item() == pytest.approx(-log(sigmoid(1)) - log(sigmoid(-2)))


def test_eq_12_and_13_weigh_tags_by_rarity():
    strengths = Labeller(sparse(TAGS), CPU).strengths(torch.tensor([[0.5], [0.25], [0], [0]]))
    assert strengths[0].tolist() == pytest.approx([0.75 * log(4 / 3), 0.5 * log(4), 0.25 * log(2), 0, 0])


def test_eq_14_and_15_take_the_top_tags_of_a_tempered_softmax():
    strengths = 2 * torch.tensor([[1.0, 5.0, 4.0]]).log()
    assert tag_spread(strengths, 2.0, 2).item() == pytest.approx(-log(0.5) - log(0.4))


def test_eq_16_for_two_centres_at_right_angles():
    assert dependence(torch.eye(2)[None]).sum().item() == pytest.approx(2 * log(1 + exp(-1)))


def test_eq_1_and_18_from_start_to_finish(tree):
    cosines = [[cosine(item, centre) for centre in CENTRES] for item in ITEMS]
    x = [kept(row, 2) for row in cosines]
    a = [kept([dot(history, column) for column in zip(*cosines, strict=True)], 1) for history in LIKES]
    ranking = sum(-log(sigmoid(dot(a[u], x[i]) - dot(a[u], x[j]))) for u, i, j in TRIPLES)
    auxiliary = sum(-log(sigmoid(dot(USERS[u], ITEMS[i]) - dot(USERS[u], ITEMS[j]))) for u, i, j in TRIPLES)
    independence = sum(-log(exp(1) / sum(exp(cosine(h, other)) for other in CENTRES)) for h in CENTRES)
    tags = 0
    for members in zip(*x, strict=True):
        powers = [exp(dot(members, has) * log(4 / sum(has)) / 0.5) for has in zip(*TAGS, strict=True)]
        tags -= sum(log(power / sum(powers)) for power in sorted(powers)[-4:])

    users, liked, unliked = torch.tensor(TRIPLES).T
    loss = tree.loss(Batch(Triples(users, liked, unliked[None]), FixedMatrix(sparse(LIKES), CPU), users))
    assert 4 * loss.item() == pytest.approx(ranking + tags + independence + 0.6 * auxiliary, rel=1e-5)
    scores = tree.scorer()(torch.arange(3)).detach()
    np.testing.assert_allclose(scores, [[dot(user, item) for item in x] for user in a], rtol=1e-5)


def test_lightgcn_and_its_gradient_match_powers_of_the_dense_adjacency_matrix():
    likes = np.array(LIKES, np.float32)
    adjacency = torch.tensor(np.block([[np.zeros((3, 3)), likes], [likes.T, np.zeros((4, 4))]])).float()
    adjacency /= adjacency.sum(0).outer(adjacency.sum(0)).sqrt()
    embeddings = Embeddings((3, 4), 2, 1.0, torch.Generator())
    tables = [embeddings.users, embeddings.items]
    expected = sum(adjacency.matrix_power(hops) for hops in range(4)) @ torch.cat(tables) / 4
    actual = torch.cat(embeddings(FixedMatrix(normalised_graph(sparse(LIKES)), CPU)))
    torch.testing.assert_close(actual, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(side.square().sum(), tables) for side in (actual, expected))
    )
