"""Places on a map: an island for each broad taste, with like islands and like niches near each other.

Islands leave room for their names, and cost time in proportion to the clusters. Places are complex numbers.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ecf_core.model.broad_tastes import taste_centres

STEPS = 400
LAND = 0.84  # of an island's radius; the rest is the gap between islands
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def map_positions(vectors: NDArray[np.floating], tastes: NDArray[np.integer]) -> NDArray[np.complex128]:
    sizes = np.bincount(tastes)
    radii = np.sqrt(0.5 + 0.5 * sizes / sizes.mean())  # a small island still has room for its name
    centres = _island_centres(taste_centres(vectors, tastes), radii)
    places = np.zeros(len(tastes), complex)
    for taste, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        niches = np.flatnonzero(tastes == taste)
        places[niches] = centre + LAND * radius * _evenly_spread(_principal_plane(vectors[niches]))
    return places


def beside(places: NDArray[np.complex128], numbers: NDArray[np.integer]) -> NDArray[np.complex128]:
    """A step from each place, in a direction that differs with the number of the cluster that takes it."""
    return places + 0.06 * np.exp(1j * GOLDEN_ANGLE * numbers)


def _island_centres(centres: NDArray[np.floating], radii: NDArray[np.floating]) -> NDArray[np.complex128]:
    """Like islands attract, all drift to the middle, and those that overlap push each other away."""
    pull = (centres @ centres.T).clip(0) ** 2
    np.fill_diagonal(pull, 0)
    pull /= pull.sum(1).max() + 1e-12
    places = _evenly_spread(_principal_plane(centres)) * np.linalg.norm(radii)
    room = 1.03 * np.linalg.norm(radii) - radii  # a square, which fills the page better than a disc
    for done in np.linspace(0, 1, STEPS):
        ways = places - places[:, None]
        # Islands start small, so that they can pass each other.
        overlap = (min(0.3 + done, 1) * (radii + radii[:, None]) - np.abs(ways)).clip(0)
        attraction = (pull * ways).sum(1) - 0.05 * places
        places += 0.3 * (1 - done) * attraction - 0.4 * (overlap * np.sign(ways)).sum(1)
        places = places.real.clip(-room, room) + 1j * places.imag.clip(-room, room)
    return places


def _principal_plane(vectors: NDArray[np.floating]) -> NDArray[np.complex128]:
    centred = vectors - vectors.mean(0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors
    return centred @ (axes[:, -1] + 1j * axes[:, -2])


def _evenly_spread(points: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """The points moved to the seeds of a sunflower in the unit disc, keeping their order both ways."""
    numbers = np.arange(len(points))
    seeds = np.sqrt((numbers + 0.5) / len(points)) * np.exp(1j * GOLDEN_ANGLE * numbers)

    def in_strips(places: NDArray[np.complex128]) -> NDArray[np.intp]:
        return np.lexsort((places.imag, np.argsort(np.argsort(places.real)) // math.isqrt(len(places))))

    return seeds[in_strips(seeds)][np.argsort(in_strips(points))]
