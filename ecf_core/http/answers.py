"""Each of the API's answers, from one run, in plain values."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ecf_core.errors import EcfError
from ecf_core.http.arguments import ClusterPage, ClusterSearch, ForItem, ForPair, ForPerson, Rules
from ecf_core.model import explain as explaining
from ecf_core.model.query import Query, make_query
from ecf_core.model.recommend import listing
from ecf_core.model.sentences import Wording
from ecf_core.run import Run

_CLUSTER_COLUMNS = ["cluster", "name", "tags", "broad_taste", "members", "audience", "best_known"]
_STEERING = {*Rules.model_fields, "drop", "repeats"}
Answer = dict[str, Any]


class NotFoundError(EcfError):
    """The thing that was asked about is not in the run."""


def recommend(run: Run, asked: ForPerson) -> Answer:
    """The best items for a user, a history or both, each with its reason. With neither, the popular ones."""
    return _list(run, asked, asked.user, asked.history)


def similar(run: Run, asked: ForItem) -> Answer:
    """What an item's fans also like."""
    return _list(run, asked, None, [asked.item])


def explain(run: Run, asked: ForPair) -> Answer:
    """An item's score taken apart into its paths and likes, and why it is or is not in the top k."""
    if asked.item not in run.data.items:
        raise NotFoundError(f"Unknown item {asked.item!r}.")
    query, dropped = _query(run, asked, asked.user, asked.history)
    why = explaining.explain(query, run.data.item_number(asked.item), asked.k, Wording(asked.template))
    # A long history would repeat every like under every path.
    answer = replace(why, history=why.history.groupby("cluster").head(asked.likes)).to_dict()
    for path in answer["paths"]:
        path["rest"] = path["user_weight"] - sum(like["part"] for like in path["history"])
    return answer | {"unknown_user": query.unknown_user, "unknown_items": query.unknown_items + dropped}


def clusters(run: Run, asked: ClusterSearch) -> Answer:
    """The taste clusters: best match first, or with no search the largest audience."""
    table = run.clusters(asked.search)
    return {"total": len(table), "clusters": _page(table[_CLUSTER_COLUMNS], asked)}


def members(run: Run, asked: ClusterPage, cluster: str) -> Answer:
    """A cluster's items, heaviest first."""
    try:
        number = run.model.cluster_number(cluster)
    except EcfError as error:
        raise NotFoundError(str(error)) from None
    table = run.members(number)
    about = {"cluster": number, "name": run.model.name_of(number), "tags": run.forest.labels[number]}
    return about | {"total": len(table), "items": _page(table[["item", "title", "weight"]], asked)}


def warm_up(run: Run) -> None:
    """Builds what a run works out on first use, so that no request waits for it and workers share it."""
    user, item = run.data.users[0], run.data.items[0]
    recommend(run, ForPerson(user=user, history=[item], repeats=True, caps={"cluster": 1}, k=1))
    recommend(run, ForPerson())
    explain(run, ForPair(user=user, item=item))
    clusters(run, ClusterSearch(search=run.data.titles[0][:100]))
    _ = run.model.columns.numeric, run.data.label_tags.find(""), run.data.own_tags.find("")


def _list(run: Run, asked: ForPerson | ForItem, user: str | None, history: list[str] | None) -> Answer:
    query, dropped = _query(run, asked, user, history)
    found = listing(query, asked.k, Wording(asked.template))
    return found._replace(unknown_items=found.unknown_items + dropped)._asdict()


def _query(run: Run, asked: Rules, user: str | None, history: list[str] | None) -> tuple[Query, list[str]]:
    """Also the unknown items of `drop`. For those and for tags, the library would seek near misses."""
    data = run.data
    for tag in (*asked.require_tags, *asked.any_tags, *asked.exclude_tags, *asked.boost_tags):
        if data.label_tags.find(tag) is None and data.find_tag(tag) is None:
            raise EcfError(f"Unknown tag {tag!r}.")
    rules = {name: getattr(asked, name) for name in asked.model_fields_set & _STEERING}
    dropped = run.model.unknown_items(rules["drop"]) if "drop" in rules else []
    if dropped:
        rules["drop"] = set(rules["drop"]) - set(dropped)
    return make_query(run.model, user, history or (), rules or None), dropped


def _page(table: pd.DataFrame, asked: ClusterPage) -> list[Answer]:
    return table.iloc[asked.offset : asked.offset + asked.k].to_dict("records")
