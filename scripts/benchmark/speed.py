"""Every feature's time through the command line and the library, beside `implicit`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import ecf_core
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource
from scripts.benchmark import als
from scripts.benchmark.timing import ecf, python, seconds_of


@with_source
def speed(source: DataSource, turns: int = 3) -> None:
    """Time the command line and the library, beside ALS."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        likes, items = _plain_files(source.read(), folder)
        train = ["train", "--interactions", likes, "--items", items, "--name", "run", "--overwrite"]
        _time_training([als.__file__, likes, folder / "als"], train, folder, turns)
        run = ecf_core.load(folder / "run")
        user, item = run.data.users[0], run.recommend(run.data.users[0])["item"][0]
        print(f"{'ecf tags --trial, the first time':<44}{ecf(['tags', '--trial'], folder)}")
        for command in (
            ["--help"],
            ["recommend", "--user", user],
            ["explain", "--user", user, "--item", item],
            ["recommend", "--all", "-k", 20, "--no-reasons"],
            ["recommend", "--all", "-k", 20],
            ["similar", "--item", item],
            ["similar", "--all"],
            ["playlists", "--user", user],
            ["clusters"],
            ["audience", "--item", item],
            ["tags", "--all"],
            ["report", "--out", folder / "report.html"],
        ):
            print(f"{' '.join(map(str, ['ecf', *command])):<44}{ecf(command, folder, 3)}")
        _time_library(run, user, item, likes)


def _time_training(peer: list[object], train: list[object], folder: Path, turns: int) -> None:
    """In turns, so that a busy spell on the machine slows all three."""
    rounds = [
        (python(peer, folder), ecf([*train, "--no-test"], folder), ecf(train, folder)) for _ in range(turns)
    ]
    for place, title in enumerate(("ALS", "ecf train --no-test", "ecf train")):
        ratios = ", ".join(f"{costs[place].seconds / costs[0].seconds:.1f}" for costs in rounds)
        print(f"{title:<44}{sorted(costs[place] for costs in rounds)[turns // 2]}  × ALS, by turn: {ratios}")


def _time_library(run: ecf_core.Run, user: str, item: str, likes_file: Path) -> None:
    model, likes = als.fitted(str(likes_file))
    calls = {
        "implicit's recommend, all users": lambda: model.recommend(np.arange(likes.shape[0]), likes, 20),
        "recommend_all, no reasons": lambda: run.recommend_all(20, reasons=False),
        "load": lambda: ecf_core.load(run.folder),
        "recommend one, with its reason": lambda: run.recommend(user, 1),
        "recommend ten": lambda: run.recommend(user),
        "explain": lambda: run.explain(user, item),
        "fewest_likes": lambda: run.fewest_likes(user, item),
        "clusters, with a search": lambda: run.clusters(run.data.titles[0]),
        "playlists": lambda: run.playlists(user),
        "similar_items": lambda: run.similar_items(item),
        "audience": lambda: run.audience(item=item),
        "look_alikes": lambda: run.look_alikes([user]),
        "missing_tags": lambda: run.missing_tags(item),
    }
    for name, call in calls.items():
        print(f"{name:<44}{1000 * seconds_of(call):8.1f} ms")


def _plain_files(data: ecf_core.Dataset, folder: Path) -> tuple[Path, Path]:
    """So that both programs read the same likes."""
    paths, (users, items) = (folder / "likes.csv", folder / "items.csv"), data.likes.nonzero()
    pd.DataFrame({"user": data.users[users], "item": data.items[items]}).to_csv(paths[0], index=False)
    tags = ["|".join(tags) for tags in data.tag_lists]
    pd.DataFrame({"item": data.items, "title": data.titles, "tags": tags}).to_csv(paths[1], index=False)
    return paths
