"""Getting the recommended vectors into crfkit's cache.

Only data files are taken from an archive, and each is checked against its sha256. None of its code is run.
"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit import CrfkitError, Download, cache_folder, write_then_rename
from crfkit_zh.vectors.package_index import configured_index, file_url
from crfkit_zh.vectors.spacy_model import installed_model

SPACY_URL = (
    "https://github.com/explosion/spacy-models/releases/download/zh_core_web_md-3.8.0/zh_core_web_md-3.8.0.tar.gz"
)
_STANDARD_ERROR = 2


def _spacy_sources(scratch: Path, index: str | None) -> Iterator[Path]:
    if folder := installed_model("zh_core_web_md"):
        yield folder
    if conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        print(f"Asking {Path(conda).name} for spacy-model-zh_core_web_md", file=sys.stderr)
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix"]
        command = [conda, "create", *options, str(scratch / "model"), "spacy-model-zh_core_web_md=3.8.0"]
        if subprocess.run(command, stdout=_STANDARD_ERROR, check=False).returncode == 0:
            yield scratch / "model"
    yield Download(SPACY_URL.rpartition("/")[2], SPACY_URL, None).save_to(scratch)


def _synonyms_sources(scratch: Path, index: str | None) -> Iterator[Path]:
    """This release of the vectors is published only inside the package."""
    index = index or configured_index()
    if not index:
        raise CrfkitError("it is on the Python package index, and none is configured here; name one with --index-url")
    archive = RECOMMENDED["synonyms"].archive
    yield Download(archive, file_url(index, "synonyms", archive, scratch), None).save_to(scratch)


@dataclass(frozen=True)
class Recommended:
    terms: str
    archive: str
    files: Mapping[str, str]  # names and their sha256
    # Given a scratch folder and a package index, the folders and archives that may hold the files, cheapest first.
    sources: Callable[[Path, str | None], Iterator[Path]]


RECOMMENDED = {
    "zh_core_web_md": Recommended(
        "spaCy's zh_core_web_md 3.8.0, by Explosion: MIT licence, vectors CC0",
        "zh_core_web_md-3.8.0.tar.gz",
        {
            "key2row": "6881609f4aabe2a8b2de9d8de475c72913e0f3c58228267c30e685f01c26b303",
            "strings.json": "3461a794887471cf95a50367004c80f6218c16c7d4bff4824a8109a50ceede6f",
            "vectors": "b8e94a33f5749fc0203883b41ba61814c42dceab6b577d9376fc0565de39b92a",
        },
        _spacy_sources,
    ),
    "synonyms": Recommended(
        "the vectors of Synonyms 3.10.2: MIT licence; it asks to be cited",
        "synonyms-3.10.2.tar.gz",
        {"words.vector": "b5eaa5e6e807ddfc4f63df5ddec5653e36da582ad13e254218524404e6e1ee31"},
        _synonyms_sources,
    ),
}


def cached(name: str) -> Path | None:
    """What `read_vectors` should open, if these vectors have been fetched."""
    files = [_folder(name) / file for file in RECOMMENDED[name].files]
    if not all(file.exists() for file in files):
        return None
    return files[0] if len(files) == 1 else _folder(name)


def fetch(name: str, index: str | None = None) -> None:
    """Get these vectors from the first of their sources that has the right files."""
    vectors = RECOMMENDED[name]
    with _saving(name):  # before a long download
        _folder(name).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        sources = vectors.sources(Path(scratch), index)
        while True:
            try:
                source = next(sources, None)
            except CrfkitError as error:
                raise CrfkitError(f"{name}: {error}, or bring {vectors.archive} with --from") from None
            if source is None:
                raise CrfkitError(f"{name}: the download has other files; bring {vectors.archive} with --from")
            if take_from(source, name):
                return


def take_from(source: Path, name: str) -> bool:
    """Copy these vectors from a folder or a tar archive, if it has them."""
    wanted = RECOMMENDED[name].files
    found = {file: data for file, data in _contents(source, wanted) if hashlib.sha256(data).hexdigest() == wanted[file]}
    if len(found) < len(wanted):
        return False
    with _saving(name):
        _folder(name).mkdir(parents=True, exist_ok=True)
        for file, data in found.items():
            with write_then_rename(_folder(name) / file) as draft:
                draft.write_bytes(data)
    return True


@contextmanager
def _saving(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrfkitError(f"{_folder(name)}: cannot save here ({error.strerror}); set CRFKIT_CACHE") from None


def _contents(source: Path, names: Mapping[str, str]) -> list[tuple[str, bytes]]:
    if source.is_dir():
        return [(name, file.read_bytes()) for name in names for file in source.rglob(name) if file.is_file()]
    try:
        with tarfile.open(source) as archive:
            members = (member for member in archive if member.isfile() and Path(member.name).name in names)
            files = ((Path(member.name).name, archive.extractfile(member)) for member in members)
            return [(name, file.read()) for name, file in files if file]
    except (tarfile.TarError, EOFError, OSError):
        raise CrfkitError(f"{source}: this is not a folder or a whole .tar.gz archive; get it again") from None


def _folder(name: str) -> Path:
    return cache_folder() / "zh" / "vectors" / name
