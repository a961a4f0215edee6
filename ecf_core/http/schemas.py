"""The shapes of the API's answers, for its OpenAPI document. Tests hold the answers to them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field


class _Strict(BaseModel, extra="forbid"):
    pass


class Refusal(_Strict):
    detail: str


class _FromRun(_Strict):
    run: str
    run_created: datetime = Field(description="Tells a run from a later one of the same name.")


class _Lenient(_FromRun):
    unknown_user: bool
    unknown_items: list[str] = Field(description="Ids in the request that the run lacks. They were left out.")


class Recommendation(_Strict):
    rank: int
    item: str
    title: str
    score: float
    reason: str = Field(description="Plain text, which a page must escape.")
    kind: str = Field(description="The kind of reason, which picks its template.")
    cluster: int | None
    cluster_name: str | None
    cluster_tags: list[str]
    shared_tags: list[str]
    likes: list[str] = Field(description="The likes that the reason cites.")
    like_titles: list[str]
    like_count: int
    trend: float
    boost: float


class Recommendations(_Lenient):
    items: list[Recommendation]
    popular: bool = Field(description="No like is known, so this is the popular or rising list.")


class Explanation(_Lenient):
    user: str | None
    item: str
    title: str
    score: float
    rank: int | None
    left_out: str | None
    listed: bool
    sentence: str
    trend: float
    boost: float
    paths: list[dict[str, Any]] = Field(description="Their contributions add up to the score.")
    lacking: list[dict[str, Any]] = Field(description="The item's clusters that the user lacks.")


class Cluster(_Strict):
    cluster: int
    name: str
    tags: list[str]
    broad_taste: int
    members: int
    audience: int
    best_known: list[str]


class Clusters(_FromRun):
    total: int
    clusters: list[Cluster]


class Member(_Strict):
    item: str
    title: str
    weight: float


class Members(_FromRun):
    cluster: int
    name: str
    tags: list[str]
    total: int
    items: list[Member]


class Health(_FromRun):
    status: Literal["ok", "stale"]
    problem: str | None
    counts: dict[str, int]
