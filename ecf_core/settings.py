"""Validated training settings. The descriptions double as help in the command line and the sidebar."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ecf_core.errors import EcfError, unknown

MOST_CLUSTERS = 8192


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """How to train a forest. A value out of range raises `EcfError`."""

    recipe: Literal["joint"] = Field("joint", title="Recipe", description="How the forest is trained.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", title="Device", description="Where to train; auto takes a CUDA GPU when there is one."
    )
    trees: int = Field(9, ge=1, le=64, title="Trees", description="Each tree is one way to group the items.")
    clusters: int = Field(
        64, ge=1, le=1024, title="Clusters per tree", description="More clusters give narrower tastes."
    )
    top_m: int = Field(
        6, ge=1, le=1024, title="Clusters per item (m)", description="The most an item joins in each tree."
    )
    top_n: int = Field(
        32, ge=1, le=1024, title="Clusters per user (n)", description="The most a user joins in each tree."
    )
    seed: int = Field(
        0, ge=0, lt=2**32, title="Seed", description="The same seed and data give the same run on one CPU."
    )
    dimensions: int = Field(
        64, ge=2, le=512, title="Dimensions", description="The length of an item's vector in each tree."
    )
    epochs: int = Field(
        16, ge=1, le=1000, title="Epochs", description="Passes over the users; many more will overfit."
    )
    learning_rate: float = Field(
        0.03, gt=0, le=1, title="Learning rate", description="The first step size; it falls to zero."
    )
    hidden_share: float = Field(
        0.6, gt=0, lt=1, title="Hidden share", description="How much of a history each step tries to predict."
    )
    noise: float = Field(
        0.6, ge=0, le=10, title="Noise", description="Jitter on the item vectors, against overfitting."
    )
    tag_weight: float = Field(
        0.03, ge=0, le=10, title="Tag weight", description="How hard members are pulled to share four tags."
    )
    off_label_penalty: float = Field(
        0.3,
        ge=0,
        le=2,
        title="Off-label penalty",
        description="Keeps items out of clusters whose tags they lack.",
    )
    test_share: float = Field(
        0.1, ge=0, le=0.5, title="Test share", description="The share of likes held out to measure accuracy."
    )
    split: Literal["random", "time"] = Field(
        "random", title="Split", description="Hold out random likes, or each user's latest."
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _readable(error) from None
        if self.trees * self.clusters > MOST_CLUSTERS:
            raise EcfError(f"trees × clusters may be at most {MOST_CLUSTERS:,}. Lower one of them.")

    def changed(self, **values: Any) -> "Settings":
        """A validated copy with other values."""
        return Settings(**self.model_dump() | values)


def _readable(error: ValidationError) -> EcfError:
    first = error.errors()[0]
    name = str(first["loc"][0])
    if name not in Settings.model_fields:
        return unknown("setting", name, Settings.model_fields)
    rule = first["msg"].removeprefix("Input ")
    return EcfError(f"{name} {rule}, not {first['input']!r}. Try {Settings.model_fields[name].default}.")
