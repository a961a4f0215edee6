"""What a user can say about their files. The command line and the app build their controls from this."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from ecf_core.errors import EcfError, unknown

NO_COLUMN = "none"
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
    time_column: str | None = _optional("The column of dates or timestamps, or 'none'")
    date_order: Literal["day-first", "month-first"] | None = _optional("How to read a date like 01/02/2024")
    catalogue_item_column: str | None = _optional("The items file's column with item ids")
    title_column: str | None = _optional("The items file's column with titles, or 'none'")
    tags_column: str | None = _optional("The items file's column with tags, or 'none' for 0/1 tag columns")
    tag_separator: str | None = _optional("What stands between the tags in one cell, or 'none'")
    min_rating: float | None = _optional("The lowest rating that is a like (default: mid-scale)")
    k_core: int = Field(0, ge=0, description="Keep only users and items with at least this many likes")
    min_tag_items: int = Field(1, ge=1, description="Keep only tags that at least this many items have")
    encoding: str | None = _optional("The text encoding, if not UTF-8, UTF-16 or Windows-1252")
    separator: str | None = _optional("What stands between columns, if not a comma, semicolon, tab or bar")
    no_header: bool = Field(False, description="The files have no header row: call the columns 1, 2, 3...")
    sheet: str | None = _optional("The workbook sheet with the interactions")
    items_sheet: str | None = _optional("The workbook sheet with the items")

    def __init__(self, **options: Any) -> None:
        fields = type(self).model_fields
        if strangers := sorted(options.keys() - fields.keys()):
            raise unknown("reading option", strangers[0], fields)
        try:
            # An unset flag or an empty box means the default.
            super().__init__(**{key: value for key, value in options.items() if value not in (None, "")})
        except ValidationError as error:
            first = error.errors()[0]
            advice = first["msg"].removeprefix("Value error, ")
            raise EcfError(f"{flag(str(first['loc'][0]))} cannot be {first['input']!r}. {advice}.") from None

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("Give an encoding such as utf-8, cp1250 or shift_jis") from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _is_separator(cls, separator: str) -> str:
        if set(separator) & set('"\r\n'):
            raise ValueError("A separator has no quote or line break in it")
        return "\t" if separator in ("tab", r"\t") else separator
