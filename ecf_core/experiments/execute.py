"""Execute a plan. Each result and each tuning trial is stored as it ends, so an interrupted job resumes."""

from dataclasses import replace

import torch

from ecf_core.baselines import baseline
from ecf_core.baselines.interface import Unavailable, Values
from ecf_core.baselines.tuning import coordinate_search
from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.experiments.experiment import Experiment, TimedModel
from ecf_core.experiments.plan import Candidate, Plan
from ecf_core.experiments.study import Result, Study, Trial, Tuning, editing
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.training.devices import memory_advice

STEPS_PER_RESULT = 100


def execute(plan: Plan, data: Dataset, device: str = "auto", on_progress: OnProgress = silent) -> Study:
    on_progress(Progress("Splitting the data"))
    experiment = Experiment(data, plan, device)
    with editing(experiment.blank_study) as study:
        study.add_plan(plan)
    # Seed by seed, so that a job stopped halfway has something for every candidate.
    wanted = [(title, seed) for seed in range(plan.seeds) for title in plan.candidates]
    for done, (title, seed) in enumerate(wanted):
        if study.has(plan.candidates[title], seed):
            continue
        tell = _within(f"{title}, seed {seed} ({done + 1} of {len(wanted)})", done, len(wanted), on_progress)
        result = _result(experiment, plan.candidates[title], seed, tell)
        with editing(experiment.blank_study) as study:
            study.add_result(result)
    return study


def _within(name: str, done: int, total: int, on_progress: OnProgress) -> OnProgress:
    """One bar for the whole job. Different models' losses would make no one curve, so none is passed on.

    Nobody knows how many trials and epochs a result will take, so each stage covers less of its part of the
    bar. The bar moves only with the text, so that no time left is estimated from it.
    """
    stages: list[str] = []

    def tell(inner: Progress) -> None:
        if stages[-1:] != [inner.stage]:
            stages.append(inner.stage)
        tenths = min(10 * inner.done // inner.total, 9) if inner.total else 0
        position = len(stages) + tenths / 10
        steps = int(STEPS_PER_RESULT * (done + position / (position + 10)))
        text = f"{name}: {inner.stage}" + (f", {tenths}0%" if tenths else "")
        on_progress(Progress(text, steps, STEPS_PER_RESULT * total))

    return tell


def _result(experiment: Experiment, candidate: Candidate, seed: int, on_progress: OnProgress) -> Result:
    """A model that does not fit on this machine is skipped, and the others still run."""
    on_progress(Progress("Training"))
    try:
        with memory_advice():
            timed = _train(experiment, candidate, seed, on_progress)
            return experiment.measure(candidate, seed, timed, on_progress)
    except Unavailable as error:
        reason = str(error)
    except MemoryError:
        reason = "It ran out of memory."
    except EcfError as error:
        if not isinstance(error.__cause__, torch.OutOfMemoryError):
            raise
        reason = 'It ran out of GPU memory. It may fit with `device="cpu"`.'
    return Result(candidate=candidate, seed=seed, skipped=reason)


def _train(experiment: Experiment, candidate: Candidate, seed: int, on_progress: OnProgress) -> TimedModel:
    if candidate.settings:
        return experiment.train_forest(candidate, seed, on_progress)
    tuned = baseline(candidate.model).tuned_as or candidate.model
    values, winner = _tune(experiment, tuned, on_progress)
    if winner and seed == 0 and tuned == candidate.model and not experiment.refits:
        return winner
    return experiment.train_baseline(candidate.model, values, seed, on_progress)


def _tune(experiment: Experiment, name: str, on_progress: OnProgress) -> tuple[Values, TimedModel | None]:
    """The best values with seed 0, and the model that had them if it was trained just now."""
    with editing(experiment.blank_study) as study:
        tuning = study.tunings.get(name, Tuning())
    winner = None

    def quality(values: Values) -> float:
        nonlocal winner
        if earlier := [trial for trial in tuning.trials if values.items() <= trial.values.items()]:
            return earlier[0].validation_ndcg
        on_progress(Progress(stage := f"Tuning, trial {len(tuning.trials) + 1}"))
        values, figure, timed = experiment.try_values(
            name, values, lambda inner: on_progress(replace(inner, stage=f"{stage}: {inner.stage}"))
        )
        if all(figure > trial.validation_ndcg for trial in tuning.trials):
            winner = timed
        tuning.trials.append(Trial(values=values, validation_ndcg=figure))
        save()
        return figure

    def save() -> None:
        with editing(experiment.blank_study) as study:
            study.tunings[name] = tuning

    if tuning.chosen is None:
        coordinate_search(baseline(name), quality)
        tuning.chosen = max(tuning.trials, key=lambda trial: trial.validation_ndcg).values
        save()
    return tuning.chosen, winner
