"""Everything measured on one split of one data set. Only results within one study can be ranked together."""

from pydantic import BaseModel

from ecf_core.experiments.plan import Candidate, Plan

Figures = dict[str, float]
INTERVAL_METRICS = ("ndcg@20", "recall@20", "ndcg@10", "recall@10")


class Result(BaseModel, frozen=True):
    """One candidate with one seed. It holds figures only: no id, title or row of the data."""

    candidate: Candidate
    seed: int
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
    key: str  # a digest of the data and its three parts
    plans: list[Plan] = []
    tunings: dict[str, Tuning] = {}  # by baseline
    results: list[Result] = []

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
