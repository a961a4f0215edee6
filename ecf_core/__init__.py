"""A recommender whose reasons are its real arithmetic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecf_core.data.dataset import Dataset
    from ecf_core.data.named import load_dataset
    from ecf_core.data.reading.read import read_dataset
    from ecf_core.errors import EcfError
    from ecf_core.fitting import train
    from ecf_core.model.explain import Explanation
    from ecf_core.model.steering import Steering
    from ecf_core.progress import Progress
    from ecf_core.run import Run, load
    from ecf_core.settings import Settings

# Each is imported on first use, so that `ecf --help` does not wait for pandas.
_HOMES = {
    "Dataset": "data.dataset",
    "EcfError": "errors",
    "Explanation": "model.explain",
    "Progress": "progress",
    "Run": "run",
    "Settings": "settings",
    "Steering": "model.steering",
    "load": "run",
    "load_dataset": "data.named",
    "read_dataset": "data.reading.read",
    "train": "fitting",
}
__all__ = [
    "Dataset",
    "EcfError",
    "Explanation",
    "Progress",
    "Run",
    "Settings",
    "Steering",
    "load",
    "load_dataset",
    "read_dataset",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
