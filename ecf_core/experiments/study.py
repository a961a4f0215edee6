"""A study is all that one version measured on one split and one device, kept in one JSON file.

Only results within one study are ever reused, or ranked together.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ecf_core.errors import EcfError
from ecf_core.experiments.plan import Candidate, Plan, Value
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.atomic import disk_advice, whole_file

Figures = dict[str, float]
INTERVAL_METRICS = ("ndcg@20", "recall@20", "ndcg@10", "recall@10")


class Result(BaseModel, frozen=True):
    """One candidate with one seed. It holds figures only: no id, title or row of the data."""

    candidate: Candidate
    seed: int
    resolved: dict[str, Value] = {}  # what each automatic setting came to
    skipped: str = ""  # why there are no figures
    figures: Figures = {}
    groups: dict[str, list[float]] = {}  # metric -> its mean in each fixed group of users
    rivals: dict[str, Figures] = {}  # the cluster figures of TagCluster, K-means and Random
    curve: list[float] = []  # the mean loss of each epoch
    cpu_seconds: float = 0.0  # to train once, with no tuning
    threads: int = 0
    device: str = ""


class Trial(BaseModel, frozen=True):
    values: dict[str, int | float]
    validation_ndcg: float


class Tuning(BaseModel):
    trials: list[Trial] = []
    chosen: dict[str, int | float] | None = None


class Study(BaseModel):
    dataset: str
    summary: str
    split: str
    key: str  # a digest of the data, its three parts, the version and the device
    version: str = "0.1.0"
    device: str = ""
    credit: str = ""  # for the data of a shipped study
    plans: list[Plan] = []
    tunings: dict[str, Tuning] = {}  # by baseline
    results: list[Result] = []

    @property
    def test(self) -> str:
        """How its models were tested, as a sentence."""
        return self.split if self.split.endswith(".") else f"Split {self.split}."

    def results_of(self, candidate: Candidate) -> list[Result]:
        return [result for result in self.results if result.candidate == candidate]

    def has(self, candidate: Candidate, seed: int) -> bool:
        """A skipped model does not count: there may be room for it next time."""
        return any(result.seed == seed and not result.skipped for result in self.results_of(candidate))

    def add_result(self, new: Result) -> None:
        self.results = [old for old in self.results if (old.candidate, old.seed) != (new.candidate, new.seed)]
        self.results.append(new)

    def add_plan(self, new: Plan) -> None:
        """It takes the place of any plan that it covers."""
        self.plans = [*(old for old in self.plans if not new.covers(old)), new]


def code_version() -> str:
    """With a digest of the code, because installs from a repository share a number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    return f"{version('ecf-explorer')}+{digest.hexdigest()[:7]}"


def own_folder() -> Path:
    """No run's name starts with a dot, so none can collide with this."""
    return artifacts_folder() / ".comparisons"


def shipped_folder() -> Path:
    """Beside this file in a wheel; under artifacts/ in a checkout."""
    here = Path(__file__).resolve()
    packaged = here.with_name("measured")
    return packaged if packaged.is_dir() else here.parents[2] / "artifacts" / "measured"


def study_files() -> list[Path]:
    """The user's own, newest first, and then the shipped ones."""
    own = sorted(own_folder().glob("[!.]*.json"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [*own, *sorted(shipped_folder().glob("*.json"), reverse=True)]


def study_id(path: Path) -> str:
    return f"{'yours' if path.parent == own_folder() else 'shipped'}-{path.stem}"


def read_study(path: Path) -> Study:
    try:
        return Study.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise EcfError(
            f"The results in {str(path)!r} cannot be read. Delete that file to start again."
        ) from error


def own_path(study: Study) -> Path:
    stem = re.sub(r"[^\w-]+", "-", study.dataset)[:50]
    return own_folder() / f"{stem}-{study.key}.json"


@contextmanager
def editing(blank: Study) -> Iterator[Study]:
    """The stored study, or `blank` if there is none, saved after the block. Jobs may share one study."""
    path = own_path(blank)
    with disk_advice(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            study = read_study(path) if path.exists() else blank.model_copy(deep=True)
            yield study
            # A line for each result keeps the file small and its changes readable.
            text = study.model_dump_json(exclude_defaults=True).replace('{"candidate":', '\n{"candidate":')
            with whole_file(path) as draft:
                draft.write_text(text + "\n", encoding="utf-8")
