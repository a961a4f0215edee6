"""Long pieces of work, described as plain data so that a child process can be handed one."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ecf_core.jobs.comparing import Compare, Sweep
from ecf_core.jobs.training import Train, Update
from ecf_core.progress import OnProgress
from ecf_core.run import load
from ecf_core.store.artifacts import find_run
from ecf_core.store.atomic import check_writable


class SuggestTags(BaseModel, frozen=True):
    kind: Literal["tags"] = "tags"
    run: str

    @property
    def title(self) -> str:
        return "Finding missing tags"

    def perform(self, on_progress: OnProgress) -> str:
        run = load(folder := find_run(self.run))
        check_writable(folder)  # or the page would never get them
        run.suggest_tags(on_progress)
        return "The suggestions are on the Missing tags page."


Task = Annotated[Train | Update | SuggestTags | Compare | Sweep, Field(discriminator="kind")]
