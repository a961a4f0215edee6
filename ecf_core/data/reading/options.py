"""What a user can say about their files. The command line and the app build their controls from this."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from ecf_core.errors import EcfError, unknown

NO_COLUMN = "none"
EVENT_EFFECTS = ("like", "dislike", "return", "ignore")
ValueKind = Literal["rating", "count", "event"]


def flag(field: str) -> str:
    """The command-line spelling of an option."""
    return "--" + field.replace("_", "-")


def _optional(description: str, **bounds: Any) -> Any:
    return Field(None, description=description, **bounds)


class ReadOptions(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False):
    """An option left as None is worked out from the files."""

    name: str | None = _optional("The data set's name (default: the interactions file's)")
    user_column: str | None = _optional("The interactions column with user ids")
    item_column: str | None = _optional("The interactions column with item ids")
    value_column: str | None = _optional("The column of ratings, counts or 0/1 events, or 'none'")
    value_kind: ValueKind | None = _optional("What the value column holds")
    event_column: str | None = _optional("The column of words such as view, purchase and return, or 'none'")
    event_weights: dict[str, float | str] | None = _optional(
        "What each event is worth, as in peek=0.2,swap=return: a number, like, dislike, return or ignore"
    )
    time_column: str | None = _optional("The column of dates or timestamps, or 'none'")
    date_order: Literal["day-first", "month-first"] | None = _optional("How to read a date like 01/02/2024")
    basket_column: str | None = _optional("The column with order or session ids, or 'none'")
    catalogue_item_column: str | None = _optional("The items file's column with item ids")
    title_column: str | None = _optional("The column with titles, or 'none'")
    tags_column: list[str] | None = _optional("A column with tags (repeat for more), or 'none'")
    tag_separator: str | None = _optional("What stands between the tags in one cell, or 'none'")
    tag_edits: dict[str, str | None] | Path | None = _optional(
        "A CSV file with the columns tag and becomes: the tag to merge it into, or nothing to hide it"
    )
    no_derived_tags: bool = Field(False, description="Make no tags from titles, years and prices")
    min_rating: float | None = _optional("The lowest rating that is a like (default: mid-scale)")
    unrated: str | None = _optional("The rating that means 'not rated', or 'none'")
    k_core: int = Field(0, ge=0, description="Keep only users and items with at least this many likes")
    min_tag_items: int = Field(1, ge=1, description="Keep only tags that at least this many items have")
    blank_ids: Literal["above", "skip"] | None = _optional("Whether a blank id means the one above it")
    leading_zeros: Literal["drop", "keep"] | None = _optional("Whether item 007 is item 7")
    encoding: str | None = _optional("The text encoding of a file that is not Unicode")
    items_encoding: str | None = _optional("The items file's encoding, if it differs")
    separator: str | None = _optional("What stands between columns, if not a comma, semicolon, tab or bar")
    items_separator: str | None = _optional("The items file's separator, if it differs")
    no_header: bool = Field(False, description="There is no header row: call the columns 1, 2, 3...")
    sheet: str | None = _optional("The workbook sheet, or file in a zip archive, with the interactions")
    items_sheet: str | None = _optional("The workbook sheet, or file in a zip archive, with the items")

    def __init__(self, **options: Any) -> None:
        fields = type(self).model_fields
        if strangers := sorted(options.keys() - fields.keys()):
            raise unknown("reading option", strangers[0], fields)
        try:
            # An unset flag or an empty box means the default.
            super().__init__(
                **{key: value for key, value in options.items() if value not in (None, "", [], {})}
            )
        except ValidationError as error:
            first = error.errors()[0]
            advice = first["msg"].removeprefix("Value error, ")
            raise EcfError(f"`{first['loc'][0]}` cannot be {first['input']!r}. {advice}.") from None

    @field_validator("tags_column", mode="before")
    @classmethod
    def _one_or_more(cls, columns: Any) -> Any:
        return columns if isinstance(columns, list | tuple) else [columns]

    @field_validator("event_weights", mode="before")
    @classmethod
    def _words_and_worths(cls, given: Any) -> Any:
        if isinstance(given, str | list):
            parts = (given if isinstance(given, str) else ",".join(map(str, given))).split(",")
            given = dict(part.rpartition("=")[::2] for part in parts)
        if not isinstance(given, dict) or "" in given:
            raise ValueError("Write each word and its worth, as in peek=0.2,swap=return")
        return {str(word).strip(): _worth(worth) for word, worth in given.items()}

    @field_validator("encoding", "items_encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("Give an encoding such as utf-8, cp1250 or shift_jis") from None
        return encoding

    @field_validator("separator", "items_separator")
    @classmethod
    def _is_separator(cls, separator: str) -> str:
        if set(separator) & set('"\r\n'):
            raise ValueError("A separator has no quote or line break in it")
        return "\t" if separator in ("tab", r"\t") else separator


def _worth(given: object) -> float | str:
    text = str(given).strip().casefold()
    if text not in EVENT_EFFECTS and not re.fullmatch(r"-?\d*\.?\d+", text):
        raise ValueError(f"An event is worth a number, or one of {', '.join(EVENT_EFFECTS)}")
    return text if text in EVENT_EFFECTS else float(text)


class Question(EcfError):
    """A doubt that would change the result. `option` settles it, and `choices` are the likely answers."""

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)
