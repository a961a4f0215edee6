"""Choose hyperparameters on validation likes."""

from collections.abc import Callable

from ecf_core.baselines.interface import Baseline, Values


def climb(baseline: Baseline, quality: Callable[[Values], float]) -> Values:
    """Take each ladder in turn: go up while `quality` improves or, if the first step fails, go down."""
    best = baseline.starting_values
    record = quality(best)
    for name, (rungs, start) in baseline.ladders.items():
        place = rungs.index(start)
        for direction in (rungs[place + 1 :], rungs[:place][::-1]):
            for rung in direction:
                figure = quality(best | {name: rung})
                if not figure > record:
                    break
                best, record = best | {name: rung}, figure
            if best[name] != start:
                break
    return best
