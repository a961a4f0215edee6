"""Public data sets by name. Importing this loads no data library, so listing them is quick."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecf_core.data.reading.options import ReadOptions
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.data.dataset import Dataset
    from ecf_core.data.publishers import Tables

_GROUPLENS = "https://files.grouplens.org/datasets/"


@dataclass(frozen=True)
class NamedDataset:
    description: str
    layout: str  # the function in `publishers` that reads it
    options: dict[str, Any]
    url: str = ""
    sha256: str = ""
    marker: str = ""  # a file that marks its folder


DATASETS = {
    "demo": NamedDataset(
        "100,000 MovieLens film ratings that need no download", "demo", {"min_rating": 4, "k_core": 10}
    ),
    "ml-100k": NamedDataset(
        "MovieLens 100K: 100,000 film ratings from 1997-98, with genres",
        "ml_100k",
        {"min_rating": 3, "k_core": 10},
        _GROUPLENS + "movielens/ml-100k.zip",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
        "u.data",
    ),
    "ml-1m": NamedDataset(
        "MovieLens 1M: a million film ratings, with genres",
        "ml_1m",
        {"min_rating": 3, "k_core": 10},
        _GROUPLENS + "movielens/ml-1m.zip",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        "ratings.dat",
    ),
    "lastfm": NamedDataset(
        "Last.fm (HetRec 2011): the artists that 1,900 people played most, with listeners' tags",
        "lastfm",
        {"k_core": 5},
        _GROUPLENS + "hetrec2011/hetrec2011-lastfm-2k.zip",
        "6738f48195667ff03caaab4d32ca9a3133d8cc026b7c3cdaf6ce1010e913c59c",
        "user_artists.dat",
    ),
}


def load_dataset(name: str, folder: str | os.PathLike[str] | None = None, **options: Any) -> "Dataset":
    """Reads a named data set from `folder`, or downloads it. `options` override its usual preparation."""
    from ecf_core.data.reading.read import read_dataset

    if name not in DATASETS:
        raise EcfError(f"Unknown data set {name!r}. Choose from {', '.join(DATASETS)}.")
    given = ReadOptions(**options).model_dump(exclude_unset=True)
    return read_dataset(*_tables(name, folder), **{"name": name, **DATASETS[name].options, **given})


def _tables(name: str, folder: str | os.PathLike[str] | None) -> "Tables":
    from ecf_core.data import download, publishers

    about = DATASETS[name]
    read = getattr(publishers, about.layout)
    if not about.url:
        if folder is not None:
            raise EcfError(f"The {name} data set comes from a package, not a folder. Leave the folder out.")
        return read()
    try:
        if folder is not None:
            return read(Path(folder).expanduser())
        with download.unpacked(about.url, about.sha256, about.marker) as downloaded:
            return read(downloaded)
    except EcfError:
        raise
    except (OSError, ValueError, KeyError) as error:
        cause = " ".join(str(error).split())
        raise EcfError(f"Cannot read {name} ({cause}). Give the unpacked folder of {about.url}") from None
