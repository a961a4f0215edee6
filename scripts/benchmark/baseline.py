"""One baseline with values of your choosing, on the split of `ecf compare`."""

import json

import pandas as pd

from ecf_core.baselines import baseline as named_baseline
from ecf_core.cli.options import Assignments, key_values, with_source
from ecf_core.evaluation.accuracy import accuracy_by_user
from ecf_core.experiments.bench import Bench
from ecf_core.experiments.plan import plan_comparison
from ecf_core.jobs.tasks import Source
from ecf_core.progress import silent


@with_source
def baseline(source: Source, model: str = "mf", values: Assignments = None, seeds: int = 1) -> None:
    """Test accuracy without tuning. A value that --set leaves out is the one that tuning starts from."""
    bench = Bench(source.read(), plan_comparison("", [model], seeds, {}), "auto")
    given = {name: json.loads(value) for name, value in key_values(values).items()}
    chosen = named_baseline(model).starting_values | given
    trained = (bench.train_baseline(model, chosen, seed, silent).model for seed in range(seeds))
    figures = pd.concat(accuracy_by_user(each.scores, bench.seen, bench.test) for each in trained)
    print(chosen, figures.mean().round(3).to_string(), sep="\n")
