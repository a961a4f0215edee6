"""Judge a forest's clusters and their three rivals with the same item vectors and the same discriminator."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ecf_core.baselines import mf
from ecf_core.baselines.discriminator import fit_discriminator
from ecf_core.baselines.interface import Problem
from ecf_core.evaluation.clusters import Clustering, cluster_figures, overall
from ecf_core.evaluation.rival_clusters import k_means_clusters, labelled, random_clusters, tag_clusters
from ecf_core.experiments.study import Figures
from ecf_core.model.forest import Forest

# The discriminator has an output for each item, so its cost grows with their square.
MOST_JUDGED_ITEMS = 5000
JUDGE_SEED = 2**31  # no candidate's


class ClusterJudge:
    def __init__(self, problem: Problem, tags: pd.Index) -> None:
        liked = np.flatnonzero(problem.likes.sum(axis=0))
        self.items = np.sort(np.random.default_rng(0).permutation(liked)[:MOST_JUDGED_ITEMS])
        self.tags, self.item_tags = tags, problem.item_tags[self.items]
        vectors = mf.fit(replace(problem, seed=JUDGE_SEED), **mf.BASELINE.starting_values).item_vectors
        self.item_vectors = np.asarray(vectors)[self.items]
        self.discriminator = fit_discriminator(self.item_tags)

    def figures(self, forest: Forest) -> tuple[Figures, dict[str, Figures]]:
        """The forest's figures, and each rival's."""
        members = forest.members[:, self.items].toarray() > 0
        labels = np.array([self.tags.isin(label) for label in forest.labels])
        own = Clustering(members[members.any(1)], labels[members.any(1)])
        random = np.random.default_rng(0)
        rivals = {
            "TagCluster": tag_clusters(own.sizes, self.item_tags, random),
            "K-means": k_means_clusters(self.item_vectors, forest.trees, forest.n_clusters // forest.trees),
            "Random": random_clusters(own.sizes, len(self.items), random),
        }
        clusterings = {"ECF": own} | {name: labelled(rival, self.item_tags) for name, rival in rivals.items()}
        figures = {
            name: cluster_figures(clustering, self.item_tags, self.item_vectors, self.discriminator)
            | {"cluster_size": float(clustering.sizes.mean())}
            for name, clustering in clusterings.items()
        }
        for row in figures.values():
            row["overall"] = overall(row, figures["Random"])
        return figures.pop("ECF"), figures
