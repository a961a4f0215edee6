"""The models that ECF is compared with, one in each file. Listing them imports none."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecf_core.baselines.interface import Baseline

TITLES = {
    "popularity": "Popularity",
    "item-knn": "Item kNN",
    "ease": "EASE",
    "als": "ALS",
    "mf": "MF",
    "mf-forest": "MF-forest",
    "ncf": "NCF",
    "cdae": "CDAE",
    "lightgcn": "LightGCN",
    "efm": "EFM",
    "amcf": "AMCF",
}


def baseline(name: str) -> "Baseline":
    return import_module(f"{__name__}.{name.replace('-', '_')}").BASELINE
