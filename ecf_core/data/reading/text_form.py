"""How a text file is written: its encoding, its separator and its quotes."""

import codecs
import re
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecf_core.data.original_items import FileForm
from ecf_core.data.reading.header import HEADER_SEARCH_ROWS
from ecf_core.data.reading.names import is_header
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.errors import EcfError

BLOCK_BYTES = 4_000_000
LINE_END = re.compile(r"\r\n|\r|\n")

# With more candidates, small Western files get read as Central European.
_ENCODINGS = ["cp1252", "cp1251", "gb18030", "cp932"]
_WESTERN_HEAD_START = 0.2  # a few accents or pound signs fit any of them
_MOST_GARBLED = 0.5
_SEPARATORS = ",;\t|"
_DIALECT_SAMPLE_CHARACTERS = 30_000


def find_encoding(path: Path, name: str, given: str | None, option: str) -> str:
    """A file that is plainly Unicode is read as such, so that `given` can be meant for the other file."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or _is_binary(block)), b"")
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    if not _is_binary(sample) and len(sample.decode(errors="ignore").encode()) == len(sample):
        return "utf_8"
    if given:
        return given
    lines = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    matches = charset_normalizer.from_bytes(
        lines, cp_isolation=_ENCODINGS, threshold=9, preemptive_behaviour=False
    )
    garbled = {
        encoding: match.chaos - _WESTERN_HEAD_START * (encoding == "cp1252")
        for match in matches
        for encoding in match.could_be_from_charset
    }
    best = min(garbled, key=garbled.__getitem__, default=None)
    if best is None or garbled[best] > _MOST_GARBLED or _is_binary(sample):
        raise wrong_encoding(name, "UTF-8", option)
    return best


def _is_binary(block: bytes) -> bool:
    return 5 * block[:1000].count(0) > len(block[:1000])


def wrong_encoding(name: str, encoding: str, option: str) -> Question:
    message = f"{name} is not {encoding.replace('_', '-')} text. Save it as UTF-8 CSV, or set `{option}`."
    return Question(message, option)


def top_text(path: Path, name: str, encoding: str) -> str:
    """The file's first whole lines."""
    with path.open(encoding=encoding, newline="") as file:
        text = file.read(BLOCK_BYTES)
    if len(text) == BLOCK_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
        if not text:
            raise EcfError(f"{name} is not a table: it has no line breaks. Save it as CSV.")
    return text.removeprefix("\ufeff")


def find_form(text: str, encoding: str, given_separator: str | None, options: ReadOptions) -> FileForm:
    lines = [line for line in LINE_END.split(text, HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS] if line.strip()]
    separator = _separator(lines, given_separator, options)
    form = FileForm(encoding=encoding, separator=separator)
    if '"' not in text or (_is_well_quoted(text, separator) and not _swallows_rows(text, separator)):
        return form
    if '\\"' in text and _is_well_quoted(doubled_quotes(text), separator):
        return form.model_copy(update={"quoting": "backslash"})
    # Where no cell is meant to be quoted, every line has the same number of separators.
    widths = [line.count(separator) for line in LINE_END.split(text) if separator in line]
    is_unquoted = '"' not in lines[0] and len(set(widths)) == 1
    return form.model_copy(update={"quoting": "none"}) if is_unquoted else form


def _separator(lines: list[str], given: str | None, options: ReadOptions) -> str:
    """`given` may be meant for the other file, so it counts only where the lines have it."""
    import clevercsv  # slow to import

    headers = [line for line in lines if is_header(re.split(f"[{_SEPARATORS}]", line), options)]
    for mark in filter(None, (given, "::")):
        if 2 * sum(mark in line for line in headers[:1] or lines) > len(headers[:1] or lines):
            return mark
    # The header is the better sample: below it, what joins tags can outnumber what separates columns.
    sample = "\n".join(headers[:1] or lines)[:_DIALECT_SAMPLE_CHARACTERS].replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample + "\n", delimiters=list(_SEPARATORS)) if sample else None
    return (dialect and dialect.delimiter) or (" " if lines and is_header(lines[0].split(), options) else ",")


def doubled_quotes(text: str) -> str:
    """Backslash escapes in the usual form."""
    return re.sub(r'\\(["\\])', lambda found: '""' if found[1] == '"' else "\\", text)


def _is_well_quoted(text: str, separator: str) -> bool:
    """Whether each quote that opens a cell closes it too. The last cell may run on past a sample."""
    mark = re.escape(separator[0]).replace("\\\t", "\t")
    cell = rf'(?: *"(?:[^"]|"")*" *|[^"{mark}\r\n][^{mark}\r\n]*)?'
    runs_on = '(?:"(?:[^"]|"")*)?' * (len(text) > BLOCK_BYTES // 2)
    whole = rf"\A(?:{cell}[{mark}\r\n])*(?:{cell}|{runs_on})\z"
    return bool(pc.match_substring_regex(pa.array([text]), whole)[0].as_py())


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    """Two stray quotes look like one cell of several lines, but each of those lines is a row with an id."""
    rows = [line.split(separator) for line in lines]
    return len(rows) > 1 and all(len(row) == width > 1 and " " not in row[0] for row in rows)


def _swallows_rows(text: str, separator: str) -> bool:
    lines = pc.split_pattern(pa.array([text]), "\n")[0].values
    unpaired = np.flatnonzero(pc.count_substring(lines, '"').to_numpy() % 2).tolist()
    lines = lines.to_pylist() if unpaired else [""]
    width = lines[0].count(separator) + 1
    return any(
        _are_whole_rows(lines[first : last + 1], separator, width)
        and f'{separator}"' in separator + lines[first]
        for first, last in zip(unpaired[::2], unpaired[1::2], strict=False)
    )
