"""Prints pip constraints that hold each dependency to the lowest version stated for it, torch aside."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name != "dev"]
    for group in (project["dependencies"], *extras):
        print(*(need.replace(">=", "==") for need in group if not need.startswith("torch")), sep="\n")
    print(
        *(pin for pin in (ROOT / "constraints.txt").read_text("utf-8").split() if pin.startswith("torch=="))
    )
