from itertools import permutations, product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cosine

from ecf_core.evaluation.clusters import (
    CLUSTER_METRICS,
    Clustering,
    coverage,
    informativeness,
    overall,
    silhouette,
    utilisation,
)
from ecf_core.evaluation.rival_clusters import k_means_clusters, labelled, random_clusters, tag_clusters
from ecf_core.experiments.published import published_table


def marks(*rows):
    return np.array([[sign == "x" for sign in row] for row in rows])


ITEM_TAGS = csr_array(marks("x...", "xx..", "..x.", "...x", "....").astype(np.float32))
TWO = Clustering(members=marks("xxx..", "...xx"), labels=marks("x...", "x..x"))


def test_eq_19():
    assert coverage(TWO, ITEM_TAGS) == pytest.approx(((2 / 3 + 1 / 2) / 2, (2 / 5 + 3 / 5) / 2))


def test_eq_20():
    assert utilisation(TWO) == pytest.approx((2 / 4, 1 - 3 / 4 * 2 / 4))


def test_eq_21_against_every_pair_of_items():
    vectors = np.random.default_rng(0).normal(size=(7, 3))
    members = marks("xxxx...", "..xxxx.", "x....xx", "xx.....")
    terms = []
    for one, other in permutations([set(np.flatnonzero(row)) for row in members], 2):
        if pairs := list(product(one - other, other - one)):
            a = np.mean([cosine(vectors[i], vectors[j]) for i, j in permutations(one, 2)])
            b = np.mean([cosine(vectors[i], vectors[j]) for i, j in pairs])
            terms.append((b - a) / max(a, b))
    assert silhouette(Clustering(members, members), vectors).value == pytest.approx(np.mean(terms), abs=1e-5)


def test_silhouette_is_1_for_tight_clusters_and_0_for_single_items():
    vectors = np.array([[1.0, 0], [2, 0], [0, 1], [0, 3]])
    assert silhouette(Clustering(marks("xx..", "..xx"), TWO.labels), vectors).value == pytest.approx(1)
    assert silhouette(Clustering(marks("x...", "..x."), TWO.labels), vectors).value == 0


def test_eq_22():
    guesses = np.array([[5, 4, 1, 3, 2], [1, 2, 3, 4, 5]])
    assert informativeness(TWO, lambda labels: guesses) == pytest.approx(((2 / 3 + 1) / 2, 0.5))


@pytest.mark.parametrize("data", ["Xbox", "MovieLens", "Last-FM"])
def test_overall_gives_the_papers_own_column(data):
    table = published_table("Table 3").query("data == @data").set_index("model").rename(columns=str.lower)
    rows = table[list(CLUSTER_METRICS)].to_dict("index")
    assert [overall(row, rows["Random"]) for row in rows.values()] == pytest.approx(
        table["overall"].tolist(), abs=2e-4
    )


def test_a_rival_is_labelled_with_the_tags_that_its_members_have():
    assert (labelled(TWO.members, ITEM_TAGS).labels == marks("xxx.", "...x")).all()


def test_random_and_tag_clusters_copy_the_sizes(planted):
    sizes, random = np.array([1, 2, 10, 60]), np.random.default_rng(0)
    by_tags = tag_clusters(sizes, planted.item_tags, random)
    assert by_tags.sum(1).tolist() == random_clusters(sizes, 120, random).sum(1).tolist() == sizes.tolist()
    assert (by_tags @ planted.item_tags).max(1)[:3].tolist() == [1, 2, 10]  # one tag that all members have


def test_k_means_makes_a_partition_for_each_tree():
    members = k_means_clusters(np.array([[1, 0], [9, 0.1], [0, 1], [0.1, 9]]), np.array([2, 1])).toarray() > 0
    assert sorted(members.tolist()) == sorted(marks("xx..", "..xx", "xxxx").tolist())
