"""Finding a file on the Python package index that the user has configured."""

import os
import re
import subprocess
import sys
from html import unescape
from pathlib import Path
from urllib.parse import urldefrag, urljoin

from crfkit import CrfkitError, Download

_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")


def configured_index() -> str | None:
    """The index that the environment names or, where pip is installed, the one that it would use."""
    if url := next(filter(None, map(os.environ.get, _VARIABLES)), None):
        return url
    # pip's help shows the default that results from all its files. A wide terminal keeps the address on one line.
    command = [sys.executable, "-m", "pip", "download", "--help"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"COLUMNS": "1000"}, check=False)
    found = re.search(rb"--index-url.*?\(default\s+(\S+)\)", done.stdout, re.DOTALL)
    return found[1].decode() if found else None


def file_url(index: str, project: str, file_name: str, scratch: Path) -> str:
    """The address of a project's file, from its page in the index's simple form (PEP 503)."""
    page_url = f"{index.rstrip('/')}/{project}/"
    page = Download(f"{project}.html", page_url, None).save_to(scratch).read_text("utf-8", "replace")
    for link in re.findall(r"""href=["']([^"']+)""", page):
        url = urldefrag(urljoin(page_url, unescape(link))).url
        if url.partition("?")[0].endswith(f"/{file_name}"):
            return url
    raise CrfkitError(f"the package index does not list {file_name}; name another with --index-url")
