"""Every file that a run of any format may hold. Overwriting and deleting remove these and nothing else."""

from ecf_core.store.data_files import DATA_FILES

MANIFEST = "manifest.json"
CLUSTERS = "clusters.parquet"
ITEM_WEIGHTS = "item_clusters.parquet"
CHANGES = "changes.parquet"
CLUSTER_NAMES = "cluster_names.json"

RUN_FILES = (
    MANIFEST,
    CLUSTERS,
    ITEM_WEIGHTS,
    CHANGES,
    CLUSTER_NAMES,
    "user_clusters.parquet",
    "weights.safetensors",
    *DATA_FILES,
    "held_out.parquet",
    "user_metrics.parquet",
    "tag_suggestions.parquet",
    ".names.lock",
)
