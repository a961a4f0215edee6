"""`ecf train`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import Assignments, FormatOption, key_values
from ecf_core.cli.output import Format, print_table, progress_bar, say
from ecf_core.cli.source import with_source
from ecf_core.progress import silent
from ecf_core.settings import Settings, as_typed

if TYPE_CHECKING:
    from ecf_core.jobs.data_source import DataSource
    from ecf_core.jobs.training import Train, Update

Device = Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where to train.")]
NewName = Annotated[str | None, Option("--name", metavar="NAME", help="The new run's name.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a run of that name.")]


@with_source
def train(
    source: "DataSource",
    recipe: Annotated[str | None, Option(metavar="NAME", help="How to train (default: joint).")] = None,
    assignments: Assignments = None,
    device: Device = None,
    no_test: Annotated[bool, Option("--no-test", help="Hold out no likes, and report no accuracy.")] = False,
    name: NewName = None,
    overwrite: Overwrite = False,
    accepted_tags: Annotated[bool, Option("--accepted-tags", help="Add the tags you accepted.")] = False,
    format: FormatOption = None,
) -> None:
    """Train a forest, save it as a run, and print its held-out accuracy."""
    from ecf_core.jobs.training import Train

    flags = {"recipe": recipe, "device": device, "test_share": 0 if no_test else None}
    settings = _starting_settings(source).changed(
        **key_values(assignments) | {key: value for key, value in flags.items() if value is not None}
    )
    make_run(
        Train(source=source, settings=settings, name=name, overwrite=overwrite, accepted_tags=accepted_tags),
        format,
    )


def make_run(task: "Train | Update", format: Format | None) -> None:
    from ecf_core.evaluation.protocol import shortfall
    from ecf_core.training.torchrun import is_leader

    with progress_bar() as on_progress:
        run = task.saved_run(on_progress if is_leader() else silent)
    if run is None or run.folder is None:
        return
    manifest = run.manifest
    for note in (*run.data.report.remarks(), *manifest.notices):
        say(f"Note: {note}")
    say(f"Trained on {run.data.summary} in {sum(manifest.seconds.values()):.1f} s ({manifest.device}).")
    say(f"Saved run {run.folder.name!r} in {run.folder}. Open it with: ecf app")
    if run.last_update:
        say(run.last_update.summary)
    if manifest.test:
        say(manifest.test)
    if manifest.metrics:
        print_table(run.metrics, format)
    if warning := shortfall(manifest.metrics):
        say(f"Warning: {warning}")


def _starting_settings(source: "DataSource") -> Settings:
    """The run's own, if the data is a run's."""
    from ecf_core.store.artifacts import find_run
    from ecf_core.store.manifest import read_manifest

    return read_manifest(find_run(source.run)).next_settings if source.run else Settings()


train.__doc__ = f"{train.__doc__}\n\n\b\nSettings for --set, with their defaults:\n" + "\n".join(
    f"  {f'{key}={as_typed(about.default)}':<24}{about.description}"
    for key, about in Settings.model_fields.items()
)
