"""The server's time for each page's first view in a new process, and for each interaction after it.

A page's state is its address, so an interaction is a rerun at another address. If the run has tag
suggestions, one decision is made and then undone.
"""

import gc
import json
import subprocess
import sys
from importlib.resources import files
from time import perf_counter, sleep

from ecf_core.cli import GC_THRESHOLD

Address = dict[str, str | list[str]]
READING_SECONDS = 2  # between the first view and the first interaction


def interactions(name: str | None) -> tuple[str, dict[str, list[Address]]]:
    import ecf_core as ecf
    from ecf_core.store.artifacts import find_run

    run = ecf.load(find_run(name))
    busiest = run.data.users[run.data.likes.sum(axis=1).argmax()]
    tags, top = run.data.label_tags, run.recommend(history=[], k=3)["item"].tolist()
    tag = tags.names[tags.counts.argmax()]
    cluster = str(run.profile(history=top).clusters["cluster"][0])
    views = ["Recommendations", "History and tastes", "Playlists", "Why not…?"]
    steered: Address = {"like": top, "steer": f"{cluster}=Off", "exclude": tag}
    return find_run(name).name, {
        "clusters": [
            {},
            {"broad": "0"},
            {"search": tag},
            {"search": "e"},
            {"broad": "all", "page": "2"},
            {"broad": "all", "tree": "0", "twins": "True"},
        ],
        "cluster": [{"cluster": cluster}, {"cluster": "0"}, {"cluster": "1"}],
        "item": [{"item": item} for item in top],
        "why": [{}, *({"user": busiest, "view": view, "item": top[0]} for view in views)],
        "try_it": [
            {},
            {"like": top},
            steered,
            steered | {"view": "Why"},
            steered | {"view": "Playlists"},
            {"user": busiest},
        ],
        "trends": [{}, {"level": "Niches"}, {}],
        "missing_tags": [
            {},
            {"tag": tag},
            {"item": top[0], "least": "0"},
            {"view": "Decisions"},
            {"least": "0"},
        ],
        "audiences": [
            {},
            {"of": "Tag", "tag": tag},
            {"of": "Item", "item": top[0], "page": "5"},
            {"view": "Look-alikes", "fans": top[0]},
            {"view": "Look-alikes", "seed": busiest},
            {"view": "Profiles", "user": busiest},
        ],
        "data": [{}, {}],
        "compare": [{}, {}],
    }


def time_page(name: str, page: str, addresses: list[Address]) -> list[float]:
    from streamlit.testing.v1 import AppTest

    gc.set_threshold(GC_THRESHOLD)  # as under `ecf app`
    app = AppTest.from_file(str(files("ecf_app") / "main.py"), default_timeout=120)
    app.switch_page(f"app_pages/{page}.py")

    def rerun() -> float:
        began = perf_counter()
        app.run()
        if app.exception or app.error:
            sys.exit(f"{page} failed: {app.exception or app.error}")
        return perf_counter() - began

    seconds = []
    for address in addresses:
        app.query_params = {"run": name, **address}
        seconds.append(rerun())
        if len(seconds) == 1:
            sleep(READING_SECONDS)
    for label in ("Accept", "Undo"):
        if button := next(
            (button for button in app.button if button.label == label and not button.disabled), None
        ):
            button.click()
            seconds.append(rerun())
    return seconds


def app(run: str | None = None) -> None:
    """Time every page of the app on a run."""
    name, pages = interactions(run)
    print(f"{'page':<14}{'first view':>12}{'slowest after':>15}  each (ms)")
    for page, addresses in pages.items():
        job = [sys.executable, "-m", __name__, json.dumps([name, page, addresses])]
        first, *later = (round(1000 * seconds) for seconds in json.loads(subprocess.check_output(job)))
        print(f"{page:<14}{first:>9} ms{max(later):>12} ms  {later}")


if __name__ == "__main__":
    print(json.dumps(time_page(*json.loads(sys.argv[1]))))
