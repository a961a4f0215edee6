"""The names that people give to clusters, and how they pass from a run to the one that follows it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ecf_core.errors import EcfError
from ecf_core.model.cluster_matching import successors
from ecf_core.model.model import Model
from ecf_core.store.atomic import whole_file
from ecf_core.store.file_names import CLUSTER_NAMES

LONGEST_NAME = 80
_NAMES = TypeAdapter(dict[int, str])


class CarriedNames(NamedTuple):
    names: dict[int, str]
    unplaced: list[str]  # those that no cluster took


def read_names(folder: Path) -> dict[int, str]:
    try:
        return _NAMES.validate_json((folder / CLUSTER_NAMES).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise EcfError(
            f"Run {folder.name!r} has a damaged {CLUSTER_NAMES}. Mend or delete that file."
        ) from error


def write_names(folder: Path, names: dict[int, str]) -> None:
    with whole_file(folder / CLUSTER_NAMES) as draft:
        draft.write_bytes(_NAMES.dump_json(names, indent=1))


def renamed(names: dict[int, str], changes: Mapping[int, str]) -> dict[int, str]:
    """An empty name gives the cluster its own back."""
    changes = {cluster: " ".join(name.split()) for cluster, name in changes.items()}
    if any(len(name) > LONGEST_NAME for name in changes.values()):
        raise EcfError(f"A cluster's name may have at most {LONGEST_NAME} characters.")
    return {cluster: name for cluster, name in {**names, **changes}.items() if name}


def carried_names(earlier: Model, later: Model, earlier_wins: bool = False) -> CarriedNames:
    """The names of `later`, with those of `earlier` on the clusters that persist."""
    theirs, own = earlier.given_names, later.given_names
    carried = {
        new: theirs[old]
        for old, new in successors(earlier, later, list(theirs)).items()
        if earlier_wins or theirs[old] not in own.values()
    }
    names = own | carried if earlier_wins else carried | own
    return CarriedNames(names, sorted(set(theirs.values()) - set(names.values())))
