"""Labels made of the tags that are true of each cluster; see `is_true`."""

from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.model.telling_tags import telling_tags


def true_tags(memberships: csr_array, data: Dataset) -> list[list[str]]:
    """Each cluster's best true tags, from memberships: items × clusters."""
    return [list(label) for label in telling_tags(data, memberships.T.tocsr())]
