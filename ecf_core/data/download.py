"""Checksummed downloads, kept in the user's cache folder."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pooch

from ecf_core.errors import EcfError

_TIMEOUT_SECONDS = 30


@contextmanager
def unpacked(url: str, sha256: str, marker: str) -> Iterator[Path]:
    """The folder of the archive at `url` that holds the file `marker`.

    Only the archive is cached: it is checked at every use, which unpacked files would not be.
    """
    name = url.rpartition("/")[2]
    cache = pooch.create(pooch.os_cache("ecf-explorer"), "", env="ECF_CACHE").abspath
    advice = "Try again, or download and unpack it yourself and give its folder."
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        archive = pooch.retrieve(url, f"sha256:{sha256}", name, cache, downloader=downloader)
    except OSError as error:  # the errors of requests are among these
        cause = error.strerror or type(error).__name__
        raise EcfError(f"Could not download {url} to {cache} ({cause}). {advice}") from None
    except ValueError:
        raise EcfError(f"The download of {url} is corrupt: its checksum is wrong. {advice}") from None
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(archive) as files:
        files.extractall(folder)
        yield next(Path(folder).rglob(marker)).parent
