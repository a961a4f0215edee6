"""A trained forest with its data and its record: what library users hold."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ecf_core.browsing import Browsing
from ecf_core.data.dataset import Id
from ecf_core.errors import EcfError
from ecf_core.progress import OnProgress, silent
from ecf_core.settings import Settings
from ecf_core.store.atomic import settled
from ecf_core.store.cluster_names import carried_names, read_names, renamed, write_names
from ecf_core.store.folder import RunContents, read_run, write_run
from ecf_core.store.manifest import holds
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.suggestions import (
    TagSuggestions,
    keep_suggestions,
    missing_tags,
    read_suggestions,
    suggest_tags,
)


@dataclass(eq=False, repr=False, kw_only=True)
class Run(Browsing):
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

    @property
    def given_names(self) -> dict[int, str]:
        """The names that people have given its clusters, in other tabs and programs too."""
        with self._own_folder() as own:
            return read_names(own) if own else dict(self.model.given_names)

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the run's folder, whole or not at all. A replaced run's cluster names are carried over."""
        folder = Path(folder).expanduser().resolve()
        self.model.given_names = self.given_names
        suggestions = self.ready_suggestions()
        data = self.tag_decisions.saved_with(folder)  # first, so that no run is ever without them
        contents = RunContents(
            replace(self.model, data=data), self.manifest, self.held_out, self.user_metrics, self.last_update
        )
        self.manifest, self.folder = write_run(contents, folder, overwrite, self.folder), folder
        self.model.data = data
        with self._own_folder() as own:
            if own:
                self.model.given_names = read_names(own)
            if own and suggestions:
                keep_suggestions(own, self.data, suggestions)

    def rename_cluster(self, cluster: int, name: str) -> None:
        """A saved run keeps the name at once. An empty name restores the automatic one."""
        self.rename_clusters({cluster: name})

    def rename_clusters(self, names: Mapping[int, str]) -> None:
        """All of them, or none. What other tabs and programs have named meanwhile is kept."""
        changes = {self.model.cluster_number(cluster): name for cluster, name in names.items()}
        with self._own_folder() as own:
            if self.folder and not own:
                raise EcfError(
                    f"Run {self.folder.name!r} has been deleted or replaced, so the name cannot be kept."
                )
            given = renamed(self.given_names, changes)
            if own:
                write_names(own, given)
            self.model.given_names = given

    def take_names_from(self, earlier: "Run") -> None:
        """Gives its names to the clusters that persist here. The manifest's notices list the others."""
        names, unplaced = carried_names(earlier.model, self.model)
        self.rename_clusters(names)
        self.manifest = self.manifest.noting_unplaced(unplaced)

    def ready_suggestions(self) -> TagSuggestions | None:
        """The missing-tag suggestions, if anyone has worked them out yet."""
        if self.suggestions is None:
            with self._own_folder() as own:
                self.suggestions = read_suggestions(own, self.data) if own else None
        return self.suggestions

    def suggest_tags(self, on_progress: OnProgress = silent) -> TagSuggestions:
        """Works out the missing-tag suggestions, unless they are ready. A saved run keeps them."""
        if ready := self.ready_suggestions():
            return ready
        self.suggestions = suggest_tags(self.data, on_progress)
        with self._own_folder() as own:
            if own:
                keep_suggestions(own, self.data, self.suggestions)
        return self.suggestions

    def missing_tags(
        self, item: Id | None = None, *, tag: str | None = None, min_confidence: float = 0
    ) -> pd.DataFrame:
        """Undecided suggestions with their evidence, surest first."""
        return missing_tags(self.model, self.suggest_tags(), item, tag, min_confidence)

    @property
    def tag_decisions(self) -> TagDecisions:
        return TagDecisions(self.data)

    @contextmanager
    def _own_folder(self) -> Iterator[Path | None]:
        """Names and suggestions go by number, so they must never reach a later run of the same name."""
        with settled(self.folder.parent) if self.folder else nullcontext():
            yield self.folder if self.folder and holds(self.folder, self.manifest) else None


def load(folder: str | Path) -> Run:
    """Open a saved run. This needs no torch and no GPU."""
    folder = Path(folder).expanduser().resolve()
    return Run(**read_run(folder)._asdict(), folder=folder)
