"""A trained forest with its data and its record: what library users hold."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ecf_core.data.dataset import Id
from ecf_core.errors import EcfError
from ecf_core.model.recommender import Recommender
from ecf_core.progress import OnProgress, silent
from ecf_core.settings import Settings
from ecf_core.store.cluster_names import read_names, rename_saved, renamed
from ecf_core.store.folder import RunContents, read_run, write_run
from ecf_core.store.manifest import Manifest, read_manifest
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.suggestions import (
    TagSuggestions,
    described,
    open_suggestions,
    read_suggestions,
    suggest_tags,
    write_suggestions,
)


@dataclass(eq=False, repr=False, kw_only=True)
class Run(Recommender):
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

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the run's folder, whole or not at all."""
        folder = Path(folder).expanduser().resolve()
        contents = RunContents(self.model, self.manifest, self.held_out, self.user_metrics)
        suggestions = self.ready_suggestions()
        self.manifest, self.folder = write_run(contents, folder, overwrite), folder
        if suggestions:
            write_suggestions(folder, suggestions)
        self.model.given_names = read_names(folder)

    def rename_cluster(self, cluster: int, name: str) -> None:
        """A saved run keeps the name at once. An empty name restores the automatic one."""
        number = self.model.cluster_number(cluster)
        if self.folder is None:
            self.model.given_names = renamed(self.model.given_names, number, name)
        elif folder := self._own_folder():
            self.model.given_names = rename_saved(folder, number, name)
        else:
            raise EcfError(
                f"Run {self.folder.name!r} has been deleted or replaced, so the name cannot be kept."
            )

    def ready_suggestions(self) -> TagSuggestions | None:
        """The missing-tag suggestions, if anyone has worked them out yet."""
        if self.suggestions is None and (folder := self._own_folder()):
            self.suggestions = read_suggestions(folder)
        return self.suggestions

    def suggest_tags(self, on_progress: OnProgress = silent) -> TagSuggestions:
        """The first call fits two small forests, which needs torch. A saved run keeps the result."""
        if ready := self.ready_suggestions():
            return ready
        self.suggestions = suggest_tags(self.model, self.settings, on_progress)
        if folder := self._own_folder():
            write_suggestions(folder, self.suggestions)
        return self.suggestions

    def missing_tags(
        self, item: Id | None = None, *, tag: str | None = None, min_confidence: float = 0
    ) -> pd.DataFrame:
        """Undecided suggestions with their evidence, surest first."""
        suggestions, decided = self.suggest_tags(), self.tag_decisions.table()
        return described(
            self.model, open_suggestions(self.data, suggestions, decided, item, tag, min_confidence)
        )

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
    folder = Path(folder).expanduser().resolve()
    return Run(**read_run(folder)._asdict(), folder=folder)
