"""Places for the clusters on a map, by the attraction and sampled repulsion of LargeVis and UMAP.

scikit-learn's t-SNE draws much the same map, but would add a third to the time that a retrain takes.
"""

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import best_first

NEIGHBOURS, STRANGERS, STEPS = 10, 20, 250


def map_positions(similarity: NDArray[np.floating]) -> NDArray[np.floating]:
    """Clusters lie near each other if they overlap with the same clusters, which keeps genres together."""
    count, random = len(similarity), np.random.default_rng(0)
    profiles = np.sqrt(similarity)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True).clip(1e-30)
    kinship = profiles @ profiles.T
    near = best_first(kinship, NEIGHBOURS + 1)
    # A rough principal plane first, so that far-apart families start far apart.
    plane, centred = random.standard_normal((count, 2), np.float32), kinship - kinship.mean(0)
    for _ in range(10):
        plane = np.linalg.qr(centred @ plane).Q
    points = (plane[:, 0] + 1j * plane[:, -1]) * np.sqrt(count)
    for pace in np.linspace(0.3, 0, STEPS):
        to_near = points[near] - points[:, None]
        to_far = points[random.integers(count, size=(count, STRANGERS))] - points[:, None]
        pull = to_near / (1 + np.abs(to_near) ** 2)
        far = np.abs(to_far) ** 2
        points += pace * (pull.sum(1) - 6 * (to_far / ((0.1 + far) * (1 + far))).sum(1))
    return np.column_stack([points.real, points.imag])
