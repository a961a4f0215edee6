"""Where a task gets its data."""

import shlex
from pathlib import Path
from typing import Any

from pydantic import BaseModel

import ecf_core as ecf
from ecf_core.data.dataset import Dataset
from ecf_core.data.reading.options import flag
from ecf_core.data.tag_edits import retagged
from ecf_core.errors import EcfError
from ecf_core.store.artifacts import find_run


class DataSource(BaseModel, frozen=True, extra="forbid"):
    """Where data comes from: a named data set, one or two files, or a saved run."""

    dataset: str | None = None
    folder: Path | None = None
    interactions: Path | None = None
    items: Path | None = None
    run: str | None = None
    options: dict[str, Any] = {}

    @property
    def arguments(self) -> str:
        """As a command names it, less the folder of a named data set, which differs between machines."""
        options = {"dataset_name" if key == "name" else key: value for key, value in self.options.items()}
        given = {"interactions": self.interactions, "items": self.items, "from_run": self.run, **options}
        words = [self.dataset] if self.dataset else []
        for key, value in given.items():
            for each in value if isinstance(value, list) else [value]:
                if each is not None and each is not False:
                    words += [flag(key)] if each is True else [flag(key), str(each)]
        return shlex.join(words)

    def read(self) -> Dataset:
        given = {
            name for name in ("dataset", "folder", "interactions", "items", "run") if getattr(self, name)
        }
        if self.dataset and given <= {"dataset", "folder"}:
            return ecf.load_dataset(self.dataset, self.folder, **self.options)
        if self.interactions and given <= {"interactions", "items"}:
            return ecf.read_dataset(self.interactions, self.items, **self.options)
        if given == {"run"}:
            return retagged(ecf.load(find_run(self.run)).data, **self.options)
        raise EcfError("Give one source of data: a data set's name, `interactions`, or `from_run`.")
