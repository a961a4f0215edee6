"""Carry out a plan. Each result and each tuning trial is stored as it ends, so an interrupted job resumes."""

from dataclasses import replace

from ecf_core.baselines import baseline
from ecf_core.baselines.interface import Recommender, Unavailable, Values
from ecf_core.baselines.tuning import climb
from ecf_core.data.dataset import Dataset
from ecf_core.experiments.bench import Bench, Trained
from ecf_core.experiments.plan import Candidate, Plan
from ecf_core.experiments.study import Result, Study, Trial, Tuning
from ecf_core.experiments.study_files import editing
from ecf_core.progress import OnProgress, Progress, silent


def carry_out(plan: Plan, data: Dataset, device: str = "auto", on_progress: OnProgress = silent) -> Study:
    bench = Bench(data, plan, device)
    with editing(bench.blank_study) as study:
        study.add_plan(plan)
    # Seed by seed, so that a job stopped halfway has something for every candidate.
    cells = [(title, seed) for seed in range(plan.seeds) for title in plan.candidates]
    for done, (title, seed) in enumerate(cells):
        candidate = plan.candidates[title]
        if study.has(candidate, seed):
            continue
        tell = _within(Progress(f"{title}, seed {seed}", done, len(cells)), on_progress)
        tell(Progress("Preparing"))
        try:
            result = bench.measure(candidate, seed, _train(bench, candidate, seed, tell))
        except (Unavailable, MemoryError) as error:
            reason = str(error) if isinstance(error, Unavailable) else "It ran out of memory."
            result = Result(candidate=candidate, seed=seed, skipped=reason)
        with editing(bench.blank_study) as study:
            study.add_result(result)
    return study


def _within(cell: Progress, on_progress: OnProgress) -> OnProgress:
    """The bar counts results. Different models' losses would make no one curve, so they are not passed on."""
    return lambda inner: on_progress(replace(cell, stage=f"{cell.stage}: {inner.stage}"))


def _train(bench: Bench, candidate: Candidate, seed: int, on_progress: OnProgress) -> Trained:
    if candidate.settings:
        return bench.train_forest(candidate, seed, on_progress)
    tuned = baseline(candidate.model).tuned_as or candidate.model
    values, winner = _tune(bench, tuned, on_progress)
    if winner and seed == 0 and tuned == candidate.model:
        return winner
    own = {name: values[name] for name in baseline(candidate.model).ladders}
    return bench.train_baseline(candidate.model, own, seed, on_progress)


def _tune(bench: Bench, name: str, on_progress: OnProgress) -> tuple[Values, Trained | None]:
    """The best values with seed 0, and the model that had them if it was trained just now."""
    with editing(bench.blank_study) as study:
        tuning = study.tunings.get(name, Tuning())
    winner = None

    def quality(values: Values) -> float:
        nonlocal winner
        if earlier := [trial for trial in tuning.trials if trial.values == values]:
            return earlier[0].validation_ndcg
        trained = bench.train_baseline(name, values, 0, on_progress)
        assert isinstance(trained.model, Recommender)
        figure = round(bench.problem.judge(trained.model.scores), 5)
        if all(figure > trial.validation_ndcg for trial in tuning.trials):
            winner = trained
        tuning.trials.append(Trial(values=values, validation_ndcg=figure))
        save()
        return figure

    def save() -> None:
        with editing(bench.blank_study) as study:
            study.tunings[name] = tuning

    if tuning.chosen is None:
        tuning.chosen = climb(baseline(name), quality)
        save()
    return tuning.chosen, winner
