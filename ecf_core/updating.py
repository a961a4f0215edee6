"""From a run and new data to the next run, with the same clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ecf_core.data.dataset import Dataset, Id
from ecf_core.data.forget import forgetting
from ecf_core.data.reading.sources import TableSource
from ecf_core.data.rebuild import log_of
from ecf_core.data.update import merged
from ecf_core.errors import EcfError
from ecf_core.evaluation.protocol import hold_out_new_likes
from ecf_core.fitting import Training, Trial
from ecf_core.model.arguments import several
from ecf_core.model.changes import find_changes
from ecf_core.model.forest import Forest
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.run import Run
from ecf_core.store.manifest import Parent
from ecf_core.tags.catalogue import catalogue_of
from ecf_core.tags.decisions import TagDecisions


class Forget(NamedTuple):
    """The ids to leave out of the new run."""

    either: Sequence[str] = ()
    users: Sequence[str] = ()
    items: Sequence[str] = ()

    def applied_to(self, data: Dataset) -> Dataset:
        """A mistyped id is refused, since whoever it was meant for would stay in the run."""
        log, _ = log_of(data)  # it has the ids that a filter left out too
        known_users, known_items = log.user_ids, log.item_ids.union(data.items)
        if both := [name for name in self.either if name in known_users and name in known_items]:
            raise EcfError(
                f"{both[0]!r} is a user and an item. Give it under `forget_users` or `forget_items`."
            )
        users = [*self.users, *(name for name in self.either if name not in known_items)]
        items = [*self.items, *(name for name in self.either if name in known_items)]
        for names, known in ((users, known_users), (items, known_items)):
            if strangers := [name for name in names if name not in known]:
                raise EcfError(
                    f"Cannot forget {strangers[0]!r}, which is in neither the run nor the new data. "
                    "Correct it or leave it out."
                )
        return forgetting(data, users, items)


def update(
    run: Run,
    interactions: TableSource | None = None,
    items: TableSource | None = None,
    *,
    forget: Iterable[Id] = (),
    forget_users: Iterable[Id] = (),
    forget_items: Iterable[Id] = (),
    device: str = "auto",
    on_progress: OnProgress = silent,
    **options: Any,
) -> Run:
    """A new run that continues this one, from only the new rows or from the whole export again.

    The files are read as the run's own were, unless reading `options` say otherwise.
    """
    if not isinstance(run, Run):
        raise EcfError("Call update(ecf.load(folder), interactions).")
    on_progress(Progress("Reading the data"))
    forgotten = Forget(several(forget), several(forget_users, "user"), several(forget_items))
    data = updated_data(run.data, interactions, items, forgotten, options)
    training = continued_training(run, data, device, on_progress)
    return finish_update(run, training, training.fit())


def updated_data(
    old: Dataset,
    interactions: TableSource | None,
    items: TableSource | None,
    forget: Forget,
    options: dict[str, Any],
) -> Dataset:
    if interactions is None and items is None and not (any(forget) or options):
        raise EcfError("An update takes `interactions`, `items` or `forget`. Give at least one.")
    data = merged(old, interactions, items, **options)
    data = forget.applied_to(data) if any(forget) else data
    data = replace(data, catalogue=catalogue_of(old), decisions_folder=old.decisions_folder)
    return TagDecisions(data).for_training(accepted_tags=bool(old.report.added_tags))


def continued_training(run: Run, data: Dataset, device: str, on_progress: OnProgress) -> Training:
    """Its test is the new likes, as the earlier run would have served them."""
    trial = Trial(hold_out_new_likes(run.data, data), run.forest)
    return Training(data, run.manifest.next_settings.changed(device=device), on_progress, run.model, trial)


def finish_update(earlier: Run, training: Training, forest: Forest) -> Run:
    run, names = training.finish(forest), earlier.given_names
    run.last_update = find_changes(earlier.model, run.model)
    run.rename_clusters({cluster: name for cluster, name in names.items() if forest.sizes[cluster]})
    retired = sorted(name for cluster, name in names.items() if not forest.sizes[cluster])
    name = earlier.folder.name if earlier.folder else ""
    parent = Parent(name=name, created=earlier.manifest.created, updated=True)
    run.manifest = run.manifest.model_copy(update={"parent": parent}).noting_unplaced(retired)
    return run
