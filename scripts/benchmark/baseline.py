"""One baseline with values of your choosing, on the split of `ecf compare`."""

import json

import pandas as pd

from ecf_core.baselines import baseline as named_baseline
from ecf_core.cli.options import Assignments, key_values
from ecf_core.cli.source import with_source
from ecf_core.evaluation.accuracy import accuracy_by_user
from ecf_core.experiments.experiment import Experiment
from ecf_core.experiments.plan import plan_comparison
from ecf_core.jobs.data_source import DataSource
from ecf_core.progress import silent


@with_source
def baseline(source: DataSource, model: str = "mf", values: Assignments = None, seeds: int = 1) -> None:
    """Test accuracy without tuning. A value that --set leaves out is the one that tuning starts from."""
    experiment = Experiment(source.read(), plan_comparison("", [model], seeds, {}), "auto")
    given = {name: json.loads(value) for name, value in key_values(values).items()}
    chosen, held = named_baseline(model).starting_values | given, experiment.test
    models = (experiment.train_baseline(model, chosen, seed, silent).model for seed in range(seeds))
    figures = pd.concat(accuracy_by_user(each.scores, held.train.likes, held.test) for each in models)
    print(chosen, figures.mean().round(3).to_string(), sep="\n")
