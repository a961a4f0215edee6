"""Opens a path or a frame as a `Table`. A file's kind is told from its content, not its name."""

import csv
import json
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from ecf_core.data.reading import limits, text_file, text_form, typed_file, workbook
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import Table, listed
from ecf_core.errors import EcfError


class ArrowFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | ArrowFrame

_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz"}
_PACKED_ENDING = re.compile(r"\.(gz|bz2|zst|xz|zip)$", re.IGNORECASE)
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_UNREADABLE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)
_MALFORMED = (CalamineError, csv.Error, json.JSONDecodeError)


def plain_name(name: str) -> str:
    """orders.csv.gz holds orders.csv."""
    return _PACKED_ENDING.sub("", name)


@contextmanager
def opened(
    source: TableSource, options: ReadOptions, role: str = "interactions", most_rows: int | None = None
) -> Iterator[Table]:
    """The table is of use only inside the block: it may load columns from an unpacked copy."""
    if isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__"):
        yield typed_file.read_frame(f"the {role} table", source)
        return
    if not isinstance(source, str | os.PathLike):
        raise EcfError(f"The {role} must be a file's path or a DataFrame, not {type(source).__name__}.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser fails on a file called ~x)
    with tempfile.TemporaryDirectory() as scratch:
        with _failures_named(path.name):
            if not (path.is_file() or path.is_dir()):
                raise EcfError(f"There is no file {str(source)!r}. Give the path of the {role} file.")
            table = _read(path, options, "items_" * (role == "items"), Path(scratch), most_rows)
        yield table


def read_texts(source: TableSource, role: str, headings: list[str]) -> pd.DataFrame:
    """A small table as text, in any form that data may have. `headings` help to find its header."""
    with opened(source, ReadOptions(tags_column=headings), role) as table:
        return pd.DataFrame({column: table.texts(column) for column in table.columns})


@contextmanager
def _failures_named(name: str) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, *_MALFORMED, RuntimeError) as error:  # a zip archive's password is a RuntimeError
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise EcfError(
            f"Cannot read {name}: {cause}. Give a whole CSV, TSV, JSON lines, Parquet or Excel file."
        ) from None


def _read(path: Path, options: ReadOptions, prefix: str, scratch: Path, most_rows: int | None) -> Table:
    name, parts = path.name, _parts(path)
    limits.check(sum(part.stat().st_size for part in parts), limits.FILE_BYTES, f"{name} has", "bytes")
    is_folder = path.is_dir()
    if not (is_folder and _start(parts[0]).startswith(b"PAR1")):
        path, name = _unpacked(parts, name, options, f"{prefix}sheet", scratch / "unpacked")
    if path.is_dir() or _start(path).startswith(b"PAR1"):
        table = typed_file.read_parquet(path, name)
    elif _start(path).startswith(b"ARROW1"):
        table = typed_file.read_feather(path, name)
    elif _start(path).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        table = workbook.read_sheet(path, name, options, f"{prefix}sheet", most_rows)
    else:
        table = _read_text(path, name, options, prefix, scratch, most_rows)
    if prefix and not is_folder and not most_rows:
        table.content = path.read_bytes()
    return table


def _read_text(
    path: Path, name: str, options: ReadOptions, prefix: str, scratch: Path, most_rows: int | None
) -> Table:
    option, given = f"{prefix}encoding", getattr(options, f"{prefix}encoding") or options.encoding
    encoding = text_form.find_encoding(path, name, given, option)
    try:
        top = text_form.top_text(path, name, encoding)
        if _JSON_START.match(top):
            return typed_file.read_json(path, name, encoding, most_rows)
        separator = getattr(options, f"{prefix}separator") or options.separator
        form = text_form.find_form(top, encoding, separator, options)
        table = text_file.read_text(path, name, top, form, options, scratch, most_rows)
    except UnicodeError:
        raise text_form.wrong_encoding(name, encoding, option) from None
    if encoding != given and not encoding.startswith("utf"):
        shown = encoding.replace("cp125", "Windows-125")
        table.notes.append(f"{name} is read as {shown}. If letters look wrong, set `{option}`.")
    return table


def _parts(path: Path) -> list[Path]:
    """A file, or the parts that Spark and its like write into a folder."""
    if path.is_file():
        return [path]
    found = sorted(
        part for part in path.rglob("*") if part.is_file() and not _is_hidden(part.relative_to(path))
    )
    if (
        len({re.sub(r"[\da-f]{8}[\da-f-]*|\d+", "", part.name) for part in found}) != 1
        or (path / "_delta_log").exists()
    ):
        raise EcfError(f"{str(path)!r} is a folder, and not of the parts of one table. Give a file in it.")
    return found


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(("_", ".")) for part in path.parts)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _unpacked(
    parts: list[Path], name: str, options: ReadOptions, option: str, copy: Path
) -> tuple[Path, str]:
    """One plain file, and what it is called."""
    start = _start(parts[0])
    codec = next((codec for mark, codec in _CODECS.items() if start.startswith(mark)), None)
    with ExitStack() as stack:
        streams: Iterable[IO[bytes]]
        if start.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(parts[0]))
            if _WORKBOOK_PARTS & set(archive.namelist()):
                size = sum(member.file_size for member in archive.infolist())
                limits.check(size, limits.UNPACKED_BYTES, f"{name} unpacks to", "bytes")
                return parts[0], name
            member = _member(archive, name, getattr(options, option), option)
            streams, name = [archive.open(member)], Path(member).name
        elif codec or len(parts) > 1:
            streams = (lzma.open(part) if codec == "xz" else pa.input_stream(part, codec) for part in parts)  # noqa: SIM115
        else:
            return parts[0], name
        with copy.open("wb") as out:
            for stream in streams:
                with stream:
                    # The size that a packed file states cannot be trusted, so it is measured.
                    while block := stream.read(text_form.BLOCK_BYTES):
                        limits.check(
                            out.tell() + len(block), limits.UNPACKED_BYTES, f"{name} unpacks to", "bytes"
                        )
                        out.write(block)
    return copy, name


def _member(archive: zipfile.ZipFile, name: str, wanted: str | None, option: str) -> str:
    files = [member.filename for member in archive.infolist() if not member.is_dir()]
    files = [file for file in files if not _is_hidden(Path(file)) and "readme" not in file.casefold()]
    found = files if len(files) == 1 else [file for file in files if wanted in (file, Path(file).name)]
    if len(found) != 1:
        raise Question(f"{name} holds {listed(files)}. Name the one to read with `{option}`.", option, files)
    return found[0]
