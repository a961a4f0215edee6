"""The tags in a column's cells: joined by a separator, or written as a list in some program's way."""

import json
import re
import unicodedata
from collections import Counter

from ecf_core.data.reading.names import is_usual_name
from ecf_core.data.reading.options import NO_COLUMN, Question
from ecf_core.data.reading.table import NOTHING_MARKERS
from ecf_core.data.report import TagColumn

_NO_TAG = {
    *map(str.casefold, NOTHING_MARKERS),
    "na",
    "(no genres listed)",
    "character(0)",
    "set()",
    "unknown",
}
_WRITTEN_LIST = re.compile(
    r"\[[^\[\]|]*\]|\{[^{}|]*\}|[\[{]\s*[\"'{\[(].*[\]}]|(?:c|list|array|set)?\(\s*[\"'\[].*\)", re.DOTALL
)
_QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""
_RECORD_NAME = re.compile(rf"""["'](?:name|tag|label|description)["']:\s*(?:{_QUOTED})""")
_PAIR = re.compile(rf"(?:{_QUOTED})\s*:\s*(?:{_QUOTED})?")
_MEMBER = re.compile(rf"{_QUOTED}|([^,\s\[\]{{}}][^,\[\]{{}}]*)")
_WITH_VOTES = re.compile(r"(.*[^\W\d]): ?[\d.]+")
_LEVELS = re.compile(r"\s+(?:>>?|\u203a|»)\s+|(?<=[^\W\d])>(?=[^\W\d])")
_SEPARATORS = {"|": "|\uff5c", ";": ";\uff1b", ",": ",\uff0c、", "\n": "\n"}  # with their full-width forms


def is_no_tag(cell: str) -> bool:
    """Whether a whole cell says that there is none."""
    return cell.strip().casefold() in _NO_TAG


def column_form(name: str, cells: list[str], where: str, given: str | None) -> TagColumn:
    """One separator serves a whole column, so that "Food, Drink" stays whole beside "Toys|Games"."""
    filled = [cell for cell in cells if not is_no_tag(cell)]
    joined = [cell for cell in filled if not _WRITTEN_LIST.fullmatch(cell)]
    is_for_tags = is_usual_name(name, "tags_column")
    mark = given or (" " if name.endswith(":token_seq") else _separator(joined, where, is_for_tags))
    if 2 * len(joined) <= len(filled) > 0:
        return TagColumn(name=name, form="list", joiner="|" if mark == NO_COLUMN else mark)
    if mark == NO_COLUMN:
        is_plural = is_for_tags and name.casefold().endswith("s") and not given
        return TagColumn(name=name, form="joined" if is_plural else "value", one_value=not is_plural)
    text = "".join(joined)
    typed = max(_SEPARATORS.get(mark, [mark]), key=text.count)
    return TagColumn(name=name, joiner=typed + " " * (2 * text.count(f"{typed} ") > text.count(typed)))


def _separator(cells: list[str], where: str, is_for_tags: bool) -> str:
    uses = Counter({mark: sum(map(bool, map(_splitter(mark).search, cells))) for mark in _SEPARATORS})
    if not is_for_tags and not _commas_join([cell for cell in cells if "," in cell], cells):
        uses[","] = sum("、" in cell for cell in cells)
    (mark, most), (second, next_most) = uses.most_common(2)
    if most == next_most > 0 and (mark, second) == (";", ",") and is_for_tags:
        message = f"{where} has both ';' and ','. Say which stands between tags with `tag_separator`."
        raise Question(message, "tag_separator", (";", ","))
    if most:
        return mark
    # A slash is inside many a tag, so it counts only where most cells have one.
    return "/" if is_for_tags and 2 * sum("/" in cell for cell in cells) > len(cells) else NO_COLUMN


def _commas_join(with_commas: list[str], cells: list[str]) -> bool:
    """ "Ann Lee, Bo Chan" is two authors, but "Lee, Ann" is one and "Acme, Inc." is one brand."""
    alone = set(cells)
    parts = [[part.strip() for part in cell.split(",")] for cell in with_commas]
    are_lists = [len(p) > 2 or p[1] in alone or all(" " in part for part in p) for p in parts]
    return 3 * sum(are_lists) > len(parts)


def _splitter(mark: str) -> re.Pattern[str]:
    forms = next((forms for forms in _SEPARATORS.values() if mark in forms), [mark])
    return re.compile(rf"(?<!\\)(?:{'|'.join(map(re.escape, forms))})")


def tags_in_cells(cells: list[str], column: TagColumn) -> list[list[str]]:
    """Each level of "Home > Cups" is a tag."""
    mark = column.joiner.strip(" ") or " "
    splitter = _splitter(mark)
    parts = (part for cell in cells if not is_no_tag(cell) for part in splitter.split(cell))
    have_votes = column.form == "joined" and all(map(_WITH_VOTES.fullmatch, parts))  # as in rock:100|pop:3

    def tags(cell: str) -> list[str]:
        if is_no_tag(cell):
            return []
        if _WRITTEN_LIST.fullmatch(cell):
            parts = _members(cell)
        elif column.form == "list" and re.fullmatch(_QUOTED, cell):  # R writes a list of one so
            parts = [cell[1:-1]]
        else:
            parts = [cell] if column.form == "value" else splitter.split(cell)
            if have_votes:
                parts = [part.rpartition(":")[0] for part in parts]
        levels = (level for part in parts for level in (_LEVELS.split(part) if _has_levels(part) else [part]))
        found = (unicodedata.normalize("NFC", tag.replace(f"\\{mark}", mark).strip()) for tag in levels)
        return [tag for tag in found if tag]

    return list(map(tags, cells))


def _has_levels(part: str) -> bool:
    return (">" in part and "<" not in part) or "\u203a" in part or "»" in part


def _members(cell: str) -> list[str]:
    """A record's name is its tag, and so is a key with a count: [{'name': 'Drama'}], {'Drama': 120}."""
    if names := _RECORD_NAME.findall(cell):
        return [_unescape("".join(groups)) for groups in names]
    if cell.startswith("{") and (pairs := _PAIR.findall(cell)):
        return [_unescape("".join(groups[2:]) or "".join(groups[:2])) for groups in pairs]
    if re.match(r"""\w*[\[(][\s\[(]*["']""", cell):  # then what is not quoted is a count or a type
        return [_unescape("".join(groups)) for groups in re.findall(_QUOTED, cell)]
    members = _MEMBER.findall(cell[1:-1])
    return [_unescape("".join(groups)) for groups in members if not (groups[2] and is_no_tag(groups[2]))]


def _unescape(member: str) -> str:
    if "\\" not in member:
        return member
    try:
        return str(json.loads('"' + member.replace("\\'", "'") + '"').encode(errors="replace"), "utf-8")
    except ValueError:
        return member
