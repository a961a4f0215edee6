import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ecf_core.training.true_tags import true_labels


def labels(weights, holders, n_items=20):
    """`weights` are each cluster's first members', and `holders` the items that have each tag."""
    memberships = np.array([[*row, *[0] * (n_items - len(row))] for row in weights], np.float32).T
    tags = np.array([np.isin(np.arange(n_items), items) for items in holders.values()], np.float32)
    return true_labels(csr_array(memberships), csr_array(tags.reshape(-1, n_items).T), pd.Index(holders))


def test_a_label_has_only_true_tags_with_the_most_telling_first():
    holders = {
        "common": range(1, 20),  # 80% of the cluster, and 95% of the catalogue
        "comedy": range(10),
        "rare": [0],  # a fifth of the cluster
        "seventies": range(4),
    }
    assert labels([[1] * 5, []], holders) == [["seventies", "comedy"], []]
    assert labels([[1] * 5], {}) == [[]]


def test_no_two_tags_say_the_same_thing():
    holders = {
        "lunch bag": range(4),
        "bag": range(9),
        "sci-fi": [0, 1, 2, 10],
        "science fiction": [0, 1, 2, 10],
    }
    assert labels([[1] * 4, [1] * 9], holders) == [["lunch bag", "sci-fi"], ["bag", "lunch bag", "sci-fi"]]
