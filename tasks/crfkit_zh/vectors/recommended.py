"""Getting the recommended vectors into crfkit's cache. Every file is checked against its sha256 before it is kept."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit import CrfkitError, cache_folder
from crfkit_zh.vectors.spacy_model import installed_model

SPACY_URL = (
    "https://github.com/explosion/spacy-models/releases/download/zh_core_web_md-3.8.0/zh_core_web_md-3.8.0.tar.gz"
)
_SYNONYMS = "synonyms==3.10.2 --hash=sha256:d42f4679adcac522bb6b23256a076aeea11c238eeac47d7fd731f49d7ecce094"


def _get_spacy_model(scratch: Path) -> Path:
    if folder := installed_model("zh_core_web_md"):
        return folder
    if conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix"]
        if not _complaint([conda, "create", *options, str(scratch / "model"), "spacy-model-zh_core_web_md=3.8.0"]):
            return scratch / "model"
    return _download(SPACY_URL, scratch)


def _download(url: str, scratch: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("ERROR")
    try:
        return Path(pooch.retrieve(url, None, "model.tar.gz", scratch))
    except OSError as error:
        raise CrfkitError(
            f"could not download {url} ({type(error).__name__}); connect to the network, or bring the file with --from"
        ) from None


def _get_synonyms(scratch: Path) -> Path:
    """With a hash in the requirement, pip refuses any other archive before it runs the package's set-up script."""
    (scratch / "wanted.txt").write_text(_SYNONYMS)
    options = ["--no-deps", "--dest", str(scratch), "--requirement", str(scratch / "wanted.txt")]
    if complaint := _complaint([sys.executable, "-m", "pip", "download", *options]):
        raise CrfkitError(
            f"pip could not download synonyms 3.10.2 ({complaint}); connect to the network, "
            "or bring synonyms-3.10.2.tar.gz with --from"
        )
    return next(scratch.glob("*.tar.gz"))


def _complaint(command: list[str]) -> str:
    """The last line of a command that fails, and otherwise nothing."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return (done.stderr.strip() or "it failed").splitlines()[-1][:200] if done.returncode else ""


@dataclass(frozen=True)
class Recommended:
    terms: str
    files: Mapping[str, str]  # names and their sha256
    get: Callable[[Path], Path]  # given a scratch folder, a folder or an archive that holds the files


RECOMMENDED = {
    "zh_core_web_md": Recommended(
        "spaCy's zh_core_web_md 3.8.0, by Explosion: MIT licence, vectors CC0",
        {
            "key2row": "6881609f4aabe2a8b2de9d8de475c72913e0f3c58228267c30e685f01c26b303",
            "strings.json": "3461a794887471cf95a50367004c80f6218c16c7d4bff4824a8109a50ceede6f",
            "vectors": "b8e94a33f5749fc0203883b41ba61814c42dceab6b577d9376fc0565de39b92a",
        },
        _get_spacy_model,
    ),
    "synonyms": Recommended(
        "the vectors of Synonyms 3.10.2: MIT licence; it asks to be cited",
        {"words.vector": "b5eaa5e6e807ddfc4f63df5ddec5653e36da582ad13e254218524404e6e1ee31"},
        _get_synonyms,
    ),
}


def cached(name: str) -> Path | None:
    """What `read_vectors` should open, if these vectors have been fetched."""
    files = [_folder(name) / file for file in RECOMMENDED[name].files]
    if not all(file.exists() for file in files):
        return None
    return files[0] if len(files) == 1 else _folder(name)


def fetch(name: str) -> None:
    with TemporaryDirectory() as scratch:
        source = RECOMMENDED[name].get(Path(scratch))
        if not take_from(source, name):
            raise CrfkitError(f"{source} lacks the expected files of {name}; bring that release's archive with --from")


def take_from(source: Path, name: str) -> bool:
    """Copy these vectors from a folder or a tar archive, if it has them."""
    wanted = RECOMMENDED[name].files
    found = {file: data for file, data in _contents(source, wanted) if hashlib.sha256(data).hexdigest() == wanted[file]}
    if len(found) < len(wanted):
        return False
    try:
        _folder(name).mkdir(parents=True, exist_ok=True)
        for file, data in found.items():
            partial = _folder(name) / f"{file}.partial"
            partial.write_bytes(data)
            partial.replace(_folder(name) / file)
    except OSError as error:
        raise CrfkitError(f"{_folder(name)}: cannot save here ({error.strerror}); set CRFKIT_CACHE") from None
    return True


def _contents(source: Path, names: Mapping[str, str]) -> list[tuple[str, bytes]]:
    if source.is_dir():
        return [(name, file.read_bytes()) for name in names for file in source.rglob(name) if file.is_file()]
    try:
        with tarfile.open(source) as archive:
            members = ((Path(member.name).name, member) for member in archive if member.isfile())
            return [
                (name, file.read()) for name, own in members if name in names and (file := archive.extractfile(own))
            ]
    except (tarfile.TarError, EOFError, OSError):
        raise CrfkitError(f"{source}: this is not a folder or a whole .tar.gz archive; get it again") from None


def _folder(name: str) -> Path:
    return cache_folder() / "zh" / "vectors" / name
