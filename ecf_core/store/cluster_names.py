"""The names that people give to a saved run's clusters."""

from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ecf_core.errors import EcfError
from ecf_core.store.atomic import whole_file

FILE = "cluster_names.json"
LONGEST_NAME = 80
_NAMES = TypeAdapter(dict[int, str])


def read_names(folder: Path) -> dict[int, str]:
    try:
        return _NAMES.validate_json((folder / FILE).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise EcfError(f"Run {folder.name!r} has a damaged {FILE}. Mend or delete that file.") from error


def write_names(folder: Path, names: dict[int, str]) -> None:
    with whole_file(folder / FILE) as draft:
        draft.write_bytes(_NAMES.dump_json(names, indent=1))


def renamed(names: dict[int, str], cluster: int, name: str) -> dict[int, str]:
    """An empty name gives the cluster its own back."""
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise EcfError(f"A cluster's name may have at most {LONGEST_NAME} characters.")
    return {number: text for number, text in (names | {cluster: name}).items() if text}


def rename_saved(folder: Path, cluster: int, name: str) -> dict[int, str]:
    """Keeps what other tabs and programs have named meanwhile, and returns all the names."""
    with FileLock(folder / ".names.lock"):
        names = renamed(read_names(folder), cluster, name)
        write_names(folder, names)
    return names
