"""What a request may ask, and how large it may be. A GET's query string and a POST's JSON mean the same."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from ecf_core.data.dataset import id_text
from ecf_core.errors import EcfError
from ecf_core.model.arguments import split_ids

LONGEST_LIST = 500
LONGEST_HISTORY = 1000
MOST_IDS = 20_000
MOST_RULES = 50
LONGEST_TEXT = 1000

Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Id = Annotated[
    Text, BeforeValidator(lambda value: id_text(value) if type(value) in (str, int, float) else value)
]
Length = Annotated[int, Field(ge=1, le=LONGEST_LIST, description="How many to list.")]

_ID_LISTS = {"history", "drop", "allow", "deny"}
_TAG_LISTS = {"require_tags", "any_tags", "exclude_tags"}
_MAPPINGS = {
    "clusters": "CLUSTER=FACTOR",
    "boost_items": "ID=FACTOR",
    "boost_tags": "TAG=FACTOR",
    "ranges": "COLUMN=LEAST:MOST",
    "caps": "COLUMN=N",
}


def _several(most: int, description: str, default: Any) -> Any:
    return Field(default, max_length=most, description=description)


class Arguments(BaseModel, extra="forbid"):
    """A misspelt rule is refused, as ignoring it would list what it was meant to keep out."""


class Rules(Arguments):
    """The fields of `Steering` that apply to every list."""

    allow: list[Id] | None = _several(MOST_IDS, "List only these items.", None)
    deny: list[Id] = _several(MOST_IDS, "Never list these items.", [])
    require_tags: list[Text] = _several(MOST_RULES, "Listed items have all of these tags.", [])
    any_tags: list[Text] = _several(MOST_RULES, "Listed items have one of these tags.", [])
    exclude_tags: list[Text] = _several(MOST_RULES, "Listed items have none of these tags.", [])
    ranges: dict[Text, tuple[float | None, float | None]] = _several(
        MOST_RULES, "The least and the most in a numeric column. Either may be left open.", {}
    )
    caps: dict[Text, int] = _several(
        MOST_RULES, "The most items with one value of a column, or from one cluster.", {}
    )
    boost_items: dict[Id, float] = _several(LONGEST_HISTORY, "Factors on items' scores.", {})
    boost_tags: dict[Text, float] = _several(MOST_RULES, "Factors on the scores of a tag's items.", {})
    clusters: dict[int, float] = _several(LONGEST_HISTORY, "Factors on clusters; 0 turns one off.", {})
    twins: bool = Field(default=False, description="Whether a cluster's factor reaches its near-twins too.")


class _ListArguments(Rules):
    k: Length = 10
    template: Text | dict[str, Text] | None = Field(
        default=None, description="The wording of reasons, such as: Because you bought {likes}"
    )


class ForPerson(_ListArguments):
    user: Id | None = Field(
        default=None, description="A user. An unknown one gets the popular or rising list."
    )
    history: list[Id] | None = _several(LONGEST_HISTORY, "Liked items. With a user, today's basket.", None)
    drop: list[Id] = _several(LONGEST_HISTORY, "Likes to ignore.", [])
    repeats: bool = Field(default=False, description="Whether liked items may be listed.")


class ForItem(_ListArguments):
    item: Id = Field(description="The item whose page this is for.")


class ForPair(ForPerson):
    item: Id = Field(description="The item to explain, whether or not it is listed.")
    likes: Length = Field(default=10, description="How many likes to give for each path.")


class ClusterPage(Arguments):
    k: Length = 50
    offset: int = Field(default=0, ge=0, description="How many to skip.")


class ClusterSearch(ClusterPage):
    search: str = Field(default="", max_length=200, description="Words of a name, a tag or a member's title.")


Kind = TypeVar("Kind", bound=Arguments)


def from_query(kind: type[Kind], parameters: Iterable[tuple[str, str]]) -> Kind:
    """Lists repeat their name, ids may also stand between commas, and a mapping's entries are KEY=VALUE."""
    given, values = defaultdict(list), dict[str, Any]()
    for name, text in parameters:
        given[name].append(text)
    for name, texts in given.items():
        if name in _ID_LISTS:
            values[name] = [item for text in texts for item in split_ids(text)]
        elif name in _MAPPINGS:
            values[name] = dict(_entry(name, text) for text in texts)
        elif name in _TAG_LISTS:
            values[name] = texts
        elif len(texts) > 1:
            raise EcfError(f"Give {name[:40]} once.")
        else:
            values[name] = texts[0]
    return kind.model_validate(values)


def _entry(name: str, text: str) -> tuple[str, Any]:
    key, sign, value = text.rpartition("=")
    if not sign or (name == "ranges") != (value.count(":") == 1):
        raise EcfError(f"{name} takes {_MAPPINGS[name]}.")
    return key, [end or None for end in value.split(":")] if name == "ranges" else value


def query_parameters(kind: type[Arguments]) -> list[dict[str, Any]]:
    """What `from_query` takes, in OpenAPI's terms. Whom or what it is about comes first."""
    schema, parameters = kind.model_json_schema(), []
    for name, about in sorted(schema["properties"].items(), key=lambda field: _place(field[0])):
        description = about.pop("description") + (f" Each is {_MAPPINGS[name]}." if name in _MAPPINGS else "")
        texts = {"type": "array", "items": {"type": "string"}}
        parameters.append(
            {
                "name": name,
                "in": "query",
                "required": name in schema.get("required", ()),
                "description": description,
                "schema": texts
                if name in {*_ID_LISTS, *_TAG_LISTS, *_MAPPINGS}
                else about.get("anyOf", [about])[0],
            }
        )
    return parameters


def _place(name: str) -> tuple[bool, bool]:
    return name not in ("item", "user", "history"), name in Rules.model_fields
