"""The routes. Handlers run on the event loop: an answer takes less time than handing it to a thread."""

from collections.abc import Callable, Collection
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from pydantic import ValidationError
from pydantic_core import to_json

from ecf_core.errors import EcfError
from ecf_core.http import answers, schemas
from ecf_core.http.arguments import (
    Arguments,
    ClusterPage,
    ClusterSearch,
    ForItem,
    ForPair,
    ForPerson,
    from_query,
    query_parameters,
)
from ecf_core.http.following import Served
from ecf_core.http.guard import Guard

_CLUSTER = {"name": "cluster", "in": "path", "required": True, "schema": {"type": "integer"}}
_FAULTS = {
    "extra_forbidden": "There is no such argument; see /docs",
    "model_attributes_type": "Send a JSON object, with Content-Type: application/json",
}


def make_api(served: Callable[[], Served], hosts: Collection[str] | None, key: str | None) -> FastAPI:
    api = FastAPIOffline(
        title="ECF Explorer",
        summary="Explained recommendations from one trained run. Nothing here changes it.",
        version=version("ecf-explorer"),
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
    )
    api.add_middleware(Guard, hosts=hosts, key=key)
    for error in (EcfError, ValidationError, RequestValidationError):
        api.add_exception_handler(error, _refusal)
    secured: dict[str, Any] = {"security": [{"key": []}]} if key else {}

    def add(path: str, answer: Callable[..., answers.Answer], kind: Any, schema: Any, post: bool) -> None:
        def respond(asked: Arguments, **more: str) -> Response:
            now = served()
            return _json(answer(now.run, asked, **more) | _origin(now))

        async def by_query(request: Request) -> Response:
            return respond(from_query(kind, request.query_params.multi_items()), **request.path_params)

        async def by_body(asked: kind) -> Response:
            return respond(asked)

        about: dict[str, Any] = {
            "name": answer.__name__,
            "description": answer.__doc__,
            "responses": {200: {"model": schema}, 422: {"model": schemas.Refusal}},
        }
        parameters = [_CLUSTER] * ("{cluster}" in path) + query_parameters(kind)
        api.get(path, **about, openapi_extra=secured | {"parameters": parameters})(by_query)
        if post:
            api.post(path, **about, openapi_extra=secured)(by_body)

    add("/recommend", answers.recommend, ForPerson, schemas.Recommendations, post=True)
    add("/similar", answers.similar, ForItem, schemas.Recommendations, post=True)
    add("/explain", answers.explain, ForPair, schemas.Explanation, post=True)
    add("/clusters", answers.clusters, ClusterSearch, schemas.Clusters, post=False)
    add("/clusters/{cluster}", answers.members, ClusterPage, schemas.Members, post=False)

    @api.get("/health", responses={200: {"model": schemas.Health}}, openapi_extra=secured)
    async def health() -> Response:
        """Which run is being served. The status is "stale" while a newer one cannot be opened."""
        now = served()
        state = {"status": "stale" if now.problem else "ok", "problem": now.problem}
        return _json(state | _origin(now) | {"counts": now.run.manifest.counts})

    if key:
        api.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return api


def _origin(served: Served) -> answers.Answer:
    return {"run": served.name, "run_created": served.run.manifest.created}


def _json(answer: answers.Answer, status: int = 200) -> Response:
    return Response(to_json(answer, inf_nan_mode="null"), status, media_type="application/json")


async def _refusal(_: Request, error: Exception) -> Response:
    """One line, which does not send a large input back."""
    if isinstance(error, ValidationError | RequestValidationError):
        first = error.errors()[0]
        name = next((part for part in first["loc"] if isinstance(part, str) and part != "body"), "body")
        fault = _FAULTS.get(first["type"], first["msg"])
        return _json({"detail": f"{name[:40]}: {fault}."}, 422)
    return _json({"detail": str(error)}, 404 if isinstance(error, answers.NotFoundError) else 422)
