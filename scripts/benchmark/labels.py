"""How true the clusters' tags are, and how often a pick has a true tag of the cluster that leads to it."""

import numpy as np

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource

USERS = 1000


def measure(run: ecf.Run) -> dict[str, float]:
    data, forest, clusters = run.data, run.forest, run.clusters().set_index("cluster")
    true = clusters["tags"].map(set) - clusters["weak_tags"].map(set)
    users = np.random.default_rng(0).permutation(len(data.users))[:USERS]
    histories = data.histories[users]
    lists = forest.top_lists(histories, data.likes[users], run.model.fallback_keys, 10)
    hits = []
    for weights, items in zip(forest.user_weights(histories), lists, strict=True):
        leading = (forest.item_weights[items].toarray() * weights).argmax(1)
        for item, cluster in zip(items, leading, strict=True):
            hits.append(not true.get(cluster, set()).isdisjoint(data.label_tags.lists[item]))
    return {
        "true tags": true.map(len).sum() / max(clusters["tags"].map(len).sum(), 1),
        "true tags for each cluster": true.map(len).mean(),
        "picks with a true tag": float(np.mean(hits)),
    }


@with_source
def labels(source: DataSource) -> None:
    """Measure how true the clusters' tags are."""
    for name, figure in measure(ecf.train(source.read(), ecf.Settings(test_share=0))).items():
        print(f"{name}: {figure:.3f}")
