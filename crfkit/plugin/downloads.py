"""Files that are found in the user's own data folder, or downloaded once and checked."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.storage.files import cache_folder, probe_write

RETRIES = 3
TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Download:
    """One file of a public corpus.

    Attributes:
        path: Its place under `CRFKIT_DATA`, and under `cache_folder()`.
        url: Where it is published.
        sha256: Its checksum. `None` is for an archive whose bytes vary; then check the files inside it.
    """

    path: str
    url: str
    sha256: str | None

    def fetch(self) -> Path:
        """The file in `CRFKIT_DATA` if that is set. Otherwise the cached file, which is downloaded the first time."""
        if folder := os.environ.get("CRFKIT_DATA"):
            return self._find_in(Path(folder))
        target = cache_folder() / self.path
        try:
            return self._download(target, f", or set CRFKIT_DATA to a folder that holds {self.path}")
        except OSError as error:
            raise CrfkitError(
                f"the cache {target.parent} cannot be used ({error.strerror}); set CRFKIT_CACHE to another folder"
            ) from None

    def save_to(self, folder: Path) -> Path:
        """Download the file to `folder / path`, whatever `CRFKIT_DATA` says, unless it is already there."""
        try:
            return self._download(folder / self.path)
        except OSError as error:
            raise CrfkitError(f"{folder}: cannot save a download here ({error.strerror})") from None

    def _find_in(self, folder: Path) -> Path:
        for path in (folder / self.path, folder / f"{self.path}.gz"):
            if path.exists():
                return path
        raise CrfkitError(
            f"{folder / self.path} is missing; put {self.url} there, or unset CRFKIT_DATA to have it downloaded"
        )

    def _download(self, target: Path, other_remedy: str = "") -> Path:
        import pooch
        import requests

        pooch.get_logger().setLevel("WARNING")
        registry = {target.name: self.sha256 and f"sha256:{self.sha256}"}
        cache = pooch.Pooch(target.parent, "", registry, {target.name: self.url}, retry_if_failed=RETRIES)
        try:
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                probe_write(target)
            return Path(cache.fetch(target.name, downloader=self._transfer))
        except (_RefusedError, requests.RequestException) as error:
            problem = _network_problem(error.__cause__ if isinstance(error, _RefusedError) else error)
        except ValueError:
            problem = "it does not have the expected sha256, so it was not kept; try again"
        raise CrfkitError(f"could not download {self.url}: {problem}{other_remedy}")

    def _transfer(self, url: str, destination: str, cache: Any) -> None:
        """One attempt. pooch repeats it after a network error or a wrong checksum."""
        import pooch
        import requests
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

        console = Console(stderr=True)
        console.print(f"Downloading {self.path}", markup=False, highlight=False)
        columns = (BarColumn(), DownloadColumn(), TimeRemainingColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
            download = pooch.HTTPDownloader(_ProgressBar(display), CHUNK_BYTES, timeout=TIMEOUT_SECONDS)
            try:
                download(url, destination, cache)
            except requests.HTTPError as error:
                if error.response is not None and _is_final(error.response.status_code):
                    raise _RefusedError from error
                raise


class _RefusedError(Exception):
    """An answer that will not change. pooch does not retry an error of this type."""


class _ProgressBar:
    """A rich progress bar with the part of tqdm's interface that pooch calls."""

    def __init__(self, display: Any) -> None:
        self.total = 0
        self._display = display
        self._task = display.add_task("", total=None)

    def update(self, size: int) -> None:
        self._display.update(self._task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self._display.reset(self._task)

    def close(self) -> None:
        self._display.stop()


def _is_final(status: int) -> bool:
    return status < 500 and status not in (408, 429)


def _network_problem(error: BaseException | None) -> str:
    """The cause and its remedy."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        if status in (404, 410):
            return f"the file is not there (HTTP {status}); upgrade crfkit or the task's plugin"
        if status == 429:
            return "the server has had too many requests (HTTP 429); wait a few minutes"
        if _is_final(status):
            return f"the server refused (HTTP {status}); check your proxy and your access"
        return f"the server is unavailable (HTTP {status}); try again later"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate was not accepted; set REQUESTS_CA_BUNDLE to your network's certificates"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy cannot be reached; check HTTPS_PROXY"
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer came in {TIMEOUT_SECONDS} seconds; try again later"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke part of the way; try again"
    return f"the server cannot be reached ({type(error).__name__}); connect to the network"
