"""Small made-up files, and plain views of a `Dataset` to assert on."""

from pathlib import Path

import pytest

from ecf_core.data.reading.options import Question
from ecf_core.data.reading.read import read_dataset
from ecf_core.errors import EcfError

PAIRS = "user,item\nu1,a\nu2,b\n"
ITEMS = "item,title,tags\na,A,jazz|folk\nb,B,rock\nc,C,folk\n"


def write(path: Path, content: str | bytes) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, interactions=PAIRS, items=ITEMS, **options):
    return read_dataset(
        write(folder / "log.csv", interactions), write(folder / "items.csv", items), **options
    )


def refusal(call, *arguments, **options) -> str:
    with pytest.raises(EcfError) as caught:
        call(*arguments, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def pairs(data, array=None) -> list[tuple[str, str]]:
    users, items = (data.likes if array is None else array).nonzero()
    return list(zip(data.users[users], data.items[items], strict=True))


def tags(data) -> dict[str, list[str]]:
    return {item: found for item, found in zip(data.items, data.tag_lists, strict=True) if found}


def notes(data) -> str:
    return " ".join(data.report.notes)


def problem_lines(data) -> dict[str, tuple[int, ...]]:
    return {problem.reason: problem.first_lines for problem in data.report.problems}


def question(call, *arguments, **options) -> tuple[str, list[str]]:
    """The option that reading asks for, and the choices that it lists."""
    with pytest.raises(Question) as caught:
        call(*arguments, **options)
    assert "\n" not in str(caught.value)
    assert f"`{caught.value.option}" in str(caught.value)
    return caught.value.option, caught.value.choices
