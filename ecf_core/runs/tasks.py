"""Long pieces of work, described as plain data so that a child process can be handed one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field

from ecf_core.errors import EcfError
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings

if TYPE_CHECKING:
    from ecf_core.data.dataset import Dataset


class Source(BaseModel, frozen=True, extra="forbid"):
    """Where data comes from: a named data set, two files, or a saved run."""

    dataset: str | None = None
    folder: Path | None = None
    interactions: Path | None = None
    items: Path | None = None
    run: str | None = None
    options: dict[str, Any] = {}

    def read(self) -> "Dataset":
        import ecf_core as ecf
        from ecf_core.runs.artifacts import find_run

        given = {
            name for name in ("dataset", "folder", "interactions", "items", "run") if getattr(self, name)
        }
        if self.dataset and given <= {"dataset", "folder"}:
            return ecf.load_dataset(self.dataset, self.folder, **self.options)
        if self.interactions and self.items and len(given) == 2:
            return ecf.read_dataset(self.interactions, self.items, **self.options)
        if given == {"run"}:
            if self.options:
                raise EcfError("A run's data has been read already. Leave the reading options out.")
            return ecf.load(find_run(self.run)).data
        raise EcfError(
            "Give one source of data: a data set's name, --interactions with --items, or --from-run."
        )


class Train(BaseModel, frozen=True):
    kind: Literal["train"] = "train"
    source: Source
    settings: Settings = Settings()
    name: str | None = None
    overwrite: bool = False
    accepted_tags: bool = False  # add the tags that editors have accepted
    before: str | None = None  # the run to show the new one's metrics against

    @property
    def title(self) -> str:
        return "Training"

    def perform(self, on_progress: OnProgress) -> str:
        """Returns the new run's name."""
        import ecf_core as ecf
        from ecf_core.runs.artifacts import free_name, run_folder
        from ecf_core.runs.folder import check_destination
        from ecf_core.runs.tag_decisions import TagDecisions

        if self.name is not None:
            check_destination(run_folder(self.name), self.overwrite)
        on_progress(Progress("Reading the data"))
        data = self.source.read()
        if self.accepted_tags:
            data = TagDecisions(data).applied()
        run = ecf.train(data, self.settings, on_progress)
        on_progress(Progress("Saving"))
        name = self.name or free_name(data.name)
        run.save(run_folder(name), self.overwrite and self.name is not None)
        return name


class SuggestTags(BaseModel, frozen=True):
    kind: Literal["tags"] = "tags"
    run: str

    @property
    def title(self) -> str:
        return "Finding missing tags"

    def perform(self, on_progress: OnProgress) -> str:
        import ecf_core as ecf
        from ecf_core.runs.artifacts import find_run

        ecf.load(find_run(self.run)).suggest_tags(on_progress)
        return "The suggestions are on the Missing tags page."


Task = Annotated[Train | SuggestTags, Field(discriminator="kind")]
