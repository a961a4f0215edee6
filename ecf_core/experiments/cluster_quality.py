"""The cluster metrics of a forest and of three rival clusterings, by the same vectors and discriminator."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ecf_core.baselines import mf
from ecf_core.baselines.discriminator import fit_discriminator
from ecf_core.baselines.interface import TrainingData
from ecf_core.data.tag_set import TagSet
from ecf_core.evaluation.clusters import Clustering, cluster_figures, overall
from ecf_core.evaluation.rival_clusters import k_means_clusters, labelled, random_clusters, tag_clusters
from ecf_core.experiments.study import Figures
from ecf_core.model.forest import Forest
from ecf_core.progress import OnProgress, Progress

# The discriminator's cost grows with the square of the items, and the silhouette's with that of the clusters.
MOST_ITEMS, MOST_CLUSTERS = 5000, 1200
REFERENCE_SEED = 2**31  # no candidate's


class ClusterQuality:
    def __init__(self, data: TrainingData, tags: TagSet) -> None:
        def tell(progress: Progress) -> None:
            data.on_progress(replace(progress, stage=f"Item vectors for the silhouette: {progress.stage}"))

        self.items = _sample(np.flatnonzero(data.likes.sum(axis=0)), MOST_ITEMS)
        self.tags, self.item_tags = tags.names, tags.items[self.items]
        reference = mf.fit(
            replace(data, seed=REFERENCE_SEED, on_progress=tell), **mf.BASELINE.starting_values
        )
        self.item_vectors = np.asarray(reference.item_vectors)[self.items]
        self.discriminator = fit_discriminator(self.item_tags, data.on_progress)

    def figures(self, forest: Forest, on_progress: OnProgress) -> tuple[Figures, dict[str, Figures]]:
        """The forest's figures, and each rival's."""
        on_progress(Progress("Making rival clusters"))
        members = forest.members[:, self.items]
        live = np.flatnonzero(np.diff(members.indptr))
        clusters = _sample(live, MOST_CLUSTERS)
        labels = np.array([self.tags.isin(forest.labels[cluster]) for cluster in clusters])
        own = Clustering(members[clusters].toarray() > 0, labels)
        random = np.random.default_rng(0)
        partitions = k_means_clusters(self.item_vectors, np.bincount(forest.tree_of[live]))
        rivals = {
            "TagCluster": tag_clusters(own.sizes, self.item_tags, random),
            "K-means": partitions[_sample(np.arange(partitions.shape[0]), MOST_CLUSTERS)].toarray() > 0,
            "Random": random_clusters(own.sizes, len(self.items), random),
        }
        clusterings = {"ECF": own} | {name: labelled(rival, self.item_tags) for name, rival in rivals.items()}
        figures = {}
        for done, (name, clustering) in enumerate(clusterings.items()):
            on_progress(Progress("Measuring clusters", done, len(clusterings)))
            figures[name] = cluster_figures(clustering, self.item_tags, self.item_vectors, self.discriminator)
            figures[name]["cluster_size"] = float(clustering.sizes.mean())
        for row in figures.values():
            row["overall"] = overall(row, figures["Random"])
        return figures.pop("ECF"), figures


def _sample(numbers: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).permutation(numbers)[:count])
