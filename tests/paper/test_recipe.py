import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.data.split import hold_out
from ecf_core.evaluation.accuracy import accuracy_by_user
from ecf_core.training.early_stopping import Learner, Schedule, train_side_by_side, validation_judge
from ecf_core.training.triples import TripleBatches
from tests.made_up import dataset

CPU = torch.device("cpu")
PAPER = ecf.Settings(
    recipe="paper",
    trees=3,
    clusters=12,
    top_m=4,
    top_n=4,
    dimensions=16,
    epochs=12,
    batch_size=512,
    device="cpu",
)


@pytest.fixture(scope="module")
def paper_run(planted):
    return ecf.train(planted, PAPER)


def test_the_defaults_follow_the_recipe():
    paper = ecf.Settings(recipe="paper")
    assert (paper.top_m, paper.top_n, paper.cf_weight, paper.batch_size) == (20, 20, 0.6, 1024)
    assert ecf.Settings(seed=2, noise=1).changed(recipe="paper") == paper.changed(seed=2)
    assert paper.changed(recipe="joint") == ecf.Settings()
    assert paper.changed(top_m=5).changed(trees=2).top_m == 5
    assert "noise" not in ecf.Settings.fields_of("paper")
    assert "cf_weight" not in ecf.Settings.fields_of("joint")


@pytest.mark.parametrize("backbone", ["mf", "lightgcn"])
def test_it_finds_planted_tastes(planted, backbone):
    metrics = ecf.train(planted, PAPER.changed(backbone=backbone)).manifest.metrics
    assert metrics["ecf"]["ndcg@20"] > 2 * metrics["popularity"]["ndcg@20"]


def test_each_tree_gives_every_item_m_clusters_and_every_user_n(paper_run):
    items = paper_run.forest.item_weights.toarray().reshape(-1, 3, 12)
    users = paper_run.model.all_user_weights.toarray().reshape(-1, 3, 12)
    assert ((items > 0).sum(-1) == 4).all()
    assert ((users > 0).sum(-1) <= 4).all()
    assert 0.268 < items[items > 0].min() < items.max() < 0.732  # the sigmoid of a cosine
    assert not np.allclose(items[:, 0], items[:, 1])


def test_it_is_an_ordinary_run(paper_run, artifacts):
    paper_run.save(artifacts / "paper")
    run = ecf.load(artifacts / "paper")
    best = run.recommend("u1").iloc[0]
    assert run.settings == PAPER
    assert best["score"] == pytest.approx(paper_run.recommend("u1")["score"][0])
    assert run.explain("u1", best["item"]).paths["contribution"].sum() == pytest.approx(best["score"])


def test_a_seed_repeats(planted, paper_run):
    assert (ecf.train(planted, PAPER).forest.item_weights != paper_run.forest.item_weights).nnz == 0


def test_it_trains_with_nothing_to_validate_on():
    run = ecf.train(dataset({"ann": "a", "bob": "b", "cy": "c"}), PAPER.changed(epochs=3, patience=1))
    assert len(run.manifest.curve) == 3


def test_an_epoch_has_every_like_once_against_items_that_are_not_liked(planted):
    batches = TripleBatches(planted.likes, 500, 0, CPU, draws=2)
    users, liked, unliked = (torch.cat(parts, -1).numpy() for parts in zip(*batches, strict=True))
    assert sorted(zip(users, liked, strict=True)) == list(zip(*planted.likes.nonzero(), strict=True))
    assert not planted.likes.toarray()[users, unliked].any()
    assert (unliked[0] != unliked[1]).mean() > 0.9
    assert len(batches) == len(list(batches))


def test_someone_who_likes_everything_teaches_nothing():
    [batch] = TripleBatches(csr_array(np.ones((1, 3))), 8, 0, CPU)
    assert batch.liked.tolist() == batch.unliked[0].tolist()


@pytest.mark.parametrize("metric", ["recall", "ndcg"])
def test_validation_agrees_with_the_reported_metrics(planted, metric):
    valid, scores = hold_out(planted.likes, 0.2), np.random.default_rng(0).random(planted.likes.shape)
    known = planted.likes - valid
    expected = accuracy_by_user(scores.__getitem__, known, valid)[f"{metric}@20"].mean()
    assert validation_judge(known, valid, metric)(scores.__getitem__) == pytest.approx(expected)


class Climber(Learner):
    """Adam raises it by exactly the learning rate at each step, and it is best at `peak`."""

    def __init__(self, peak):
        super().__init__()
        self.height, self.peak, self.steps = torch.nn.Parameter(torch.zeros(1)), peak, 0

    def loss(self, batch):
        self.steps += 1
        return -self.height.sum()

    def scorer(self):
        return lambda users: -(self.height - self.peak).abs()


def test_each_learner_stops_by_itself_and_returns_to_its_best_epoch():
    learners, reports = [Climber(2), Climber(6)], []
    schedule = Schedule(1.0, epochs=50, patience=3)
    train_side_by_side(learners, [None], lambda scorer: scorer([0]).item(), schedule, reports.append)
    assert [learner.height.item() for learner in learners] == pytest.approx([2, 6], abs=1e-3)
    assert [learner.steps for learner in learners] == [5, 9]
    assert sum(report.loss is not None for report in reports) == 9
