import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.training.true_tags import true_tags

ITEMS = [f"i{number:02}" for number in range(20)]


def labels(weights, holders, titles=()):
    """`weights` are each cluster's first members', and `holders` the items that have each tag."""
    tags = ["|".join(tag for tag in holders if number in holders[tag]) for number in range(len(ITEMS))]
    items = pd.DataFrame({"item": ITEMS, "title": [*titles, *ITEMS[len(titles) :]], "tags": tags})
    data = ecf.read_dataset(pd.DataFrame({"user": ["u", "v"] * 10, "item": ITEMS}), items)
    memberships = np.array([[*row, *[0] * (len(ITEMS) - len(row))] for row in weights], np.float32).T
    return true_tags(csr_array(memberships), data)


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
    assert labels([[1] * 4, [1] * 9], {"lunch bag": range(4), "bag": range(9)}) == [
        ["lunch bag"],
        ["bag", "lunch bag"],
    ]
    for other, holders in {"space opera": range(3), "sf": [0, 1, 8, 9, 10], "sci-fi-ish": range(12)}.items():
        assert len(labels([[1] * 4], {"sci-fi": range(4), other: holders})[0]) == 1
    assert labels([[1] * 4], {"dystopia": range(4), "dystopian": [0, 1, 8, 9]}) == [["dystopia"]]


def test_personal_tags_and_stray_title_words_come_last():
    holders = {"to-read": [0, 1, *range(14, 19)], "drama": [0, *range(8, 14)]}
    assert labels([[1, 1]], holders, ["The Fisher King", "King Kong"]) == [["drama", "king", "to-read"]]
