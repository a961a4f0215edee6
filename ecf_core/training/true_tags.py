"""Labels made of the tags that are true of each cluster; see `is_true`."""

import pandas as pd
from scipy.sparse import csr_array

from ecf_core.model.telling_tags import telling_tags


def true_labels(memberships: csr_array, item_tags: csr_array, names: pd.Index) -> list[list[str]]:
    """Each cluster's best true tags, from memberships (items × clusters) and tags (items × `names`)."""
    spellings = names.tolist()
    return [[spellings[tag] for tag in label] for label in true_tag_numbers(memberships, item_tags, names)]


def true_tag_numbers(memberships: csr_array, item_tags: csr_array, names: pd.Index) -> list[list[int]]:
    return [list(label) for label in telling_tags(memberships.T.tocsr(), item_tags, names)]
