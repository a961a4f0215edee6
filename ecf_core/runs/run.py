"""A trained forest with its data and its record: what library users hold."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd
from scipy.sparse import csr_array

from ecf_core.data.dataset import Id
from ecf_core.errors import EcfError
from ecf_core.progress import OnProgress, silent
from ecf_core.runs.cluster_names import read_names, rename_saved, renamed
from ecf_core.runs.folder import read_run, write_run
from ecf_core.runs.manifest import Manifest, read_manifest
from ecf_core.runs.missing_tags import described, open_suggestions
from ecf_core.runs.model_files import read_user_weights
from ecf_core.runs.tag_decisions import TagDecisions
from ecf_core.runs.tag_suggestions import TagSuggestions, read_suggestions, suggest_tags, write_suggestions
from ecf_core.serving import browse
from ecf_core.serving.audiences import LookAlikes, audience, look_alikes
from ecf_core.serving.explain import Explanation, explain
from ecf_core.serving.lists import everyones_lists
from ecf_core.serving.model import Model
from ecf_core.serving.playlists import playlists
from ecf_core.serving.profiles import Profile, profile, profile_features
from ecf_core.serving.query import make_query
from ecf_core.serving.recommend import recommend
from ecf_core.serving.steering import Steering
from ecf_core.settings import Settings

History = Iterable[Id]


@dataclass(eq=False, repr=False, kw_only=True)
class Run(Model):
    manifest: Manifest
    held_out: pd.DataFrame  # user, item: the likes that training did not see
    user_metrics: pd.DataFrame  # user, model, and that user's figures on them
    folder: Path | None = None
    suggestions: TagSuggestions | None = None  # see `suggest_tags`

    def __repr__(self) -> str:
        return f"<Run on {self.data.name!r}: {self.data.summary}, {self.forest.n_clusters} clusters>"

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @property
    def metrics(self) -> pd.DataFrame:
        """Held-out accuracy beside the popularity baseline; empty if nothing was held out."""
        return self.manifest.metrics_table()

    @cached_property
    def all_user_weights(self) -> csr_array:
        if self.manifest.format_version > 1 and (folder := self._own_folder()):
            return read_user_weights(folder, self.forest.n_clusters)
        return super().all_user_weights

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the run's folder, whole or not at all."""
        folder = Path(folder).expanduser().resolve()
        self.manifest, self.folder = write_run(self, folder, overwrite), folder
        self.given_names = read_names(folder)

    def recommend(
        self,
        user: Id | None = None,
        k: int = 10,
        *,
        history: History | None = None,
        steering: Steering | None = None,
    ) -> pd.DataFrame:
        """The best unseen items for a user or a history, each with its reason."""
        return recommend(make_query(self, user, history, steering), k)

    def recommend_all(
        self, k: int = 10, *, steering: Steering | None = None, reasons: bool = True
    ) -> pd.DataFrame:
        """`recommend` for every user. Wording the reasons takes most of the time."""
        return everyones_lists(self, k, steering or Steering(), reasons)

    def explain(
        self,
        user: Id | None = None,
        item: Id = "",
        *,
        history: History | None = None,
        steering: Steering | None = None,
    ) -> Explanation:
        """Why any item scores what it does, recommended or not."""
        return explain(make_query(self, user, history, steering), self.data.item_number(item))

    def clusters(self, search: str = "", tree: int | None = None, twins: bool = True) -> pd.DataFrame:
        """Largest audience first. Without `twins`, one cluster stands for each group of near-twins."""
        return browse.overview(self, search, tree, twins)

    def members(self, cluster: int) -> pd.DataFrame:
        """A cluster's items, heaviest first."""
        return browse.members(self, self.cluster_number(cluster))

    def clusters_of(self, item: Id) -> pd.DataFrame:
        """An item's clusters, heaviest first."""
        return browse.clusters_of_item(self, self.data.item_number(item))

    def similar_items(self, item: Id, k: int = 10) -> pd.DataFrame:
        """The items whose clusters are most like this one's."""
        return browse.similar_items(self, self.data.item_number(item), k)

    def rename_cluster(self, cluster: int, name: str) -> None:
        """A saved run keeps the name at once. An empty name restores the automatic one."""
        number = self.cluster_number(cluster)
        if self.folder is None:
            self.given_names = renamed(self.given_names, number, name)
        elif folder := self._own_folder():
            self.given_names = rename_saved(folder, number, name)
        else:
            raise EcfError(
                f"Run {self.folder.name!r} has been deleted or replaced, so the name cannot be kept."
            )

    def playlists(
        self,
        user: Id | None = None,
        k: int = 4,
        size: int = 8,
        *,
        history: History | None = None,
        steering: Steering | None = None,
    ) -> pd.DataFrame:
        """Up to k varied, named bundles of `size` unseen items; a row for each item."""
        return playlists(make_query(self, user, history, steering), k, size)

    def profile(self, user: Id | None = None, *, history: History | None = None) -> Profile:
        """Someone's tastes, as weighted clusters and weighted tags."""
        return profile(make_query(self, user, history))

    def profiles(self, by: Literal["tags", "clusters"] = "tags") -> pd.DataFrame:
        """Every user's profile as a row of features."""
        return profile_features(self, by)

    def audience(
        self, *, cluster: int | None = None, tag: str | None = None, item: Id | None = None, k: int = 10
    ) -> pd.DataFrame:
        """The users most drawn to a cluster, a tag, or an item that they have not seen."""
        return audience(self, cluster, tag, item, k)

    def look_alikes(self, seeds: Iterable[Id], k: int = 10) -> LookAlikes:
        """Other users like these, and the clusters that set these apart."""
        return look_alikes(self, seeds, k)

    def ready_suggestions(self) -> TagSuggestions | None:
        """The missing-tag suggestions, if anyone has worked them out yet."""
        if self.suggestions is None and (folder := self._own_folder()):
            self.suggestions = read_suggestions(folder)
        return self.suggestions

    def suggest_tags(self, on_progress: OnProgress = silent) -> TagSuggestions:
        """The first call fits two small forests, which needs torch. A saved run keeps the result."""
        if ready := self.ready_suggestions():
            return ready
        self.suggestions = suggest_tags(self, self.settings, on_progress)
        if folder := self._own_folder():
            write_suggestions(folder, self.suggestions)
        return self.suggestions

    def missing_tags(
        self, item: Id | None = None, *, tag: str | None = None, min_confidence: float = 0
    ) -> pd.DataFrame:
        """Undecided suggestions with their evidence, surest first."""
        suggestions, decided = self.suggest_tags(), self.tag_decisions.table()
        return described(self, open_suggestions(self.data, suggestions, decided, item, tag, min_confidence))

    @property
    def tag_decisions(self) -> TagDecisions:
        return TagDecisions(self.data, self.folder)

    def _own_folder(self) -> Path | None:
        """Names and suggestions go by number, so they must never reach a later run of the same name."""
        with suppress(EcfError):
            if self.folder and read_manifest(self.folder).created == self.manifest.created:
                return self.folder
        return None


def load(folder: str | Path) -> Run:
    """Open a saved run. This needs no torch and no GPU."""
    return Run(**read_run(Path(folder).expanduser().resolve()))
