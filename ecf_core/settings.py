"""Validated training settings. The descriptions double as help in the command line and the sidebar."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, model_validator

from ecf_core.errors import EcfError, unknown

MOST_CLUSTERS = 8192  # in a tree; for the paper recipe, whose tables are items × clusters, in all
Recipe = Literal["joint", "paper"]

# A field's own default is the joint recipe's. These are A.3's, with a step size and a cap that it omits.
PAPER_DEFAULTS = {
    "clusters": 64,
    "top_m": 20,
    "top_n": 20,
    "dimensions": 64,
    "epochs": 200,
    "learning_rate": 0.02,
}
AUTOMATIC = "auto"  # how None is typed
_OWN_FIELDS = {
    "joint": {"hidden_share", "noise", "reason_weight", "cluster_size", "tag_weight"},
    "paper": {"backbone", "cf_weight", "temperature", "tag_temperature", "batch_size", "patience"},
}
# What the first release's joint recipe trained with unless told otherwise.
_RELEASED_DEFAULTS = {"learning_rate": 0.024, "cluster_size": 10, "top_n": 32}


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """How to train a forest. A value out of range raises `EcfError`."""

    recipe: Recipe = Field(
        "joint", title="Recipe", description="joint is quick, with few strong reasons; paper is as published."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", title="Device", description="Where to train; auto takes a CUDA GPU when there is one."
    )
    trees: int = Field(9, ge=1, le=64, title="Trees", description="Each tree is one way to group the items.")
    clusters: int | None = Field(
        None,
        ge=1,
        le=MOST_CLUSTERS,
        title="Clusters per tree",
        description="Of the largest tree; joint's others shrink to about 32. Auto is one for every 4 items.",
    )
    top_m: int = Field(
        3, ge=1, le=1024, title="Clusters per item (m)", description="The most an item joins in each tree."
    )
    top_n: int = Field(
        48, ge=1, le=1024, title="Clusters per user (n)", description="The most a user joins in each tree."
    )
    seed: int = Field(
        0, ge=0, lt=2**32, title="Seed", description="The same seed and data give the same run on one CPU."
    )
    dimensions: int | None = Field(
        None,
        ge=2,
        le=512,
        title="Dimensions",
        description="The length of an item's vector; auto follows the data.",
    )
    epochs: int | None = Field(
        None,
        ge=1,
        le=1000,
        title="Epochs",
        description="Passes over the data; auto is 13, or fewer on large data.",
    )
    learning_rate: float = Field(
        0.04, gt=0, le=1, title="Learning rate", description="Adam's step size; joint lowers it to zero."
    )
    hidden_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Hidden share",
        description="How much of a first basket, or of a history without times, is predicted from the rest.",
    )
    noise: float | None = Field(
        None,
        ge=0,
        le=10,
        title="Noise",
        description="Jitter on votes, against overfitting; auto is more with times.",
    )
    reason_weight: float | None = Field(
        None, ge=0, le=10, title="Reason weight", description="How hard a score is pushed into few paths."
    )
    cluster_size: int = Field(
        7,
        ge=1,
        le=1000,
        title="Cluster size",
        description="Most reasons should cite a cluster of about this many items, or more.",
    )
    tag_weight: float = Field(
        1.0,
        ge=0,
        le=10,
        title="Tag weight",
        description="How far items with the same tags start out together; it matters most for rare items.",
    )
    backbone: Literal["mf", "lightgcn"] = Field(
        "mf", title="Backbone", description="Where item vectors come from; lightgcn gives ECF_LGN."
    )
    cf_weight: float = Field(
        0.6, ge=0, le=100, title="Auxiliary weight (λ)", description="The weight of the backbone's own loss."
    )
    temperature: float = Field(
        2.0,
        ge=0.01,
        le=100,
        title="Temperature (T)",
        description="Softens the gradient of choosing clusters.",
    )
    tag_temperature: float = Field(
        2.0,
        ge=0.01,
        le=100,
        title="Tag temperature (τ)",
        description="Lower values favour a cluster's top tag.",
    )
    batch_size: int = Field(
        1024, ge=1, le=2**20, title="Batch size", description="The likes that each step learns from."
    )
    patience: int = Field(
        10, ge=1, le=1000, title="Patience", description="A tree stops after this many epochs with no gain."
    )
    test_share: float = Field(
        0.1, ge=0, le=0.5, title="Test share", description="The share of likes held out to measure accuracy."
    )
    split: Literal["auto", "random", "time"] = Field(
        "auto",
        title="Split",
        description="Test on later likes, or ignore times and test on random likes; auto follows the data.",
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _readable(error) from None
        if self.recipe == "paper" and self.trees * (self.clusters or 1) > MOST_CLUSTERS:
            raise EcfError(f"`trees` × `clusters` may be at most {MOST_CLUSTERS:,}. Lower one of them.")
        for name in _unused_by(self.recipe):
            if getattr(self, name) != Settings.model_fields[name].default:
                raise EcfError(f"The {self.recipe} recipe does not use `{name}`. Leave it out.")

    @model_validator(mode="before")
    @classmethod
    def _follow_the_recipe(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        # The first release stored every setting, used or not, and one that has gone.
        released = values.keys() >= {"off_label_penalty", "patience"}
        dropped = {"off_label_penalty", *_unused_by(values.get("recipe"))} if released else set()
        automatic = {name for name, about in cls.model_fields.items() if about.default is None}
        given = {
            name: value
            for name, value in values.items()
            if name not in dropped and (name not in automatic or value not in (None, AUTOMATIC))
        }
        return PAPER_DEFAULTS | given if given.get("recipe") == "paper" else given

    @classmethod
    def fields_of(cls, recipe: str) -> list[str]:
        """The settings that this recipe uses, in order, starting with `recipe` itself."""
        return [name for name in cls.model_fields if name not in _unused_by(recipe)]

    def changed(self, **values: Any) -> "Settings":
        """A validated copy with other values. Another recipe brings its own defaults, where it has any."""
        same_recipe = values.get("recipe", self.recipe) == self.recipe
        reset = set() if same_recipe else {*PAPER_DEFAULTS, *_OWN_FIELDS[self.recipe]}
        return Settings(**self.model_dump(exclude=reset) | values)

    def with_present_defaults(self) -> "Settings":
        """For a format 2 run's settings: what was left at that release's default takes today's."""
        released = {"split": "random"} | (_RELEASED_DEFAULTS if self.recipe == "joint" else {})
        return Settings(**{name: value for name, value in self if released.get(name) != value})


def _unused_by(recipe: object) -> list[str]:
    return sorted(name for other, names in _OWN_FIELDS.items() if other != recipe for name in names)


def as_typed(value: Any) -> Any:
    return AUTOMATIC if value is None else value


def _readable(error: ValidationError) -> EcfError:
    first = error.errors()[0]
    name = str(first["loc"][0])
    if name not in Settings.model_fields:
        return unknown("setting", name, Settings.model_fields)
    rule = first["msg"].removeprefix("Input ")
    return EcfError(
        f"`{name}` {rule}, not {first['input']!r}. Try {as_typed(Settings.model_fields[name].default)}."
    )
