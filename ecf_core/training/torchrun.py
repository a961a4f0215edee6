"""One training run shared among the processes that `torchrun` starts."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ecf_core.errors import EcfError
from ecf_core.settings import Settings
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.atomic import disk_advice

if TYPE_CHECKING:
    from ecf_core.data.dataset import Dataset


def is_launched() -> bool:
    """Whether torchrun started this process, and others with it."""
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


def is_leader() -> bool:
    return not is_launched() or os.environ["RANK"] == "0"


@contextmanager
def data_for_ranks(read: Callable[[], "Dataset"], settings: Settings) -> Iterator["Dataset"]:
    """The data, read once. Under torchrun it is mapped from the disk, so a rank loads only its share."""
    if not is_launched():
        yield read()
        return
    if settings.recipe != "joint":
        raise EcfError("torchrun shares only the joint recipe. Train this one in a single process.")
    import joblib

    from ecf_core.training import ranks
    from ecf_core.training.devices import choose_device

    with ranks.joined(choose_device(settings.device)):
        with ExitStack() as stack:
            data = joblib.load(ranks.from_first(lambda: _packed(read, stack)), mmap_mode="c")
            ranks.total(0)  # once every rank has mapped the file it can go, so that a killed job leaves none
        yield data


def _packed(read: Callable[[], "Dataset"], stack: ExitStack) -> Path:
    with disk_advice(artifacts_folder()):
        artifacts_folder().mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".sharing-", dir=artifacts_folder(), ignore_cleanup_errors=True)
        path = Path(stack.enter_context(scratch), "data")
        with ProcessPoolExecutor(1, get_context("spawn")) as reader:
            reader.submit(_pack, read, path).result()
    return path


def _pack(read: Callable[[], "Dataset"], path: Path) -> None:
    import joblib

    data = read()
    _ = data.fingerprint, data.popularity  # cached here, because they go through every like
    joblib.dump(data, path)
