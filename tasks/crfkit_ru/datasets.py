"""The public Russian corpora: where each is, and on what terms. Tasks choose their splits from these files."""

import hashlib
import os
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit import CrfkitError, Dataset, Download

_RAW = "https://raw.githubusercontent.com"


def _treebank(folder: str, name: str, commit: str, split: str, sha256: str) -> Download:
    file = f"ru_{name.lower()}-ud-{split}.conllu"
    return Download(f"ru/{folder}/{file}", f"{_RAW}/UniversalDependencies/UD_Russian-{name}/{commit}/{file}", sha256)


_TAIGA = ("ud-taiga-2.7", "Taiga", "445b06171246417ae52da5b989d6ee619c112177")
TAIGA_TRAIN = _treebank(*_TAIGA, "train", "414ac026e383bf95b49c7b5c31f74b2919684fa4a2052676ad51edca6510d210")
TAIGA_DEV = _treebank(*_TAIGA, "dev", "2f08ba15c1f3f75378d760bf25c60da2b8b1e65cf1d3be48c81cb5dd59a4af5b")
TAIGA_TEST = _treebank(*_TAIGA, "test", "a529924cf317d8e9a681cd5ee423405b320b365bf01a9365143b30da50c245d0")
TAIGA_TERMS = (
    "UD Russian Taiga 2.7, CC BY-SA 4.0, labelled at the School of Linguistics, HSE Moscow "
    "(Olga Lyashevskaya, Olga Rudina, Anna Zhuravleva)."
)

_LATER_TAIGA_FILE = "ru/ud-taiga-2.16-new/new.conllu"

_GSD = ("ud-gsd", "GSD", "5400f2fd7264b7699727bb61b09f53841899df26")
GSD_DEV = _treebank(*_GSD, "dev", "e3e3d4e8d1d7544e531b2b81ae64257efacc97f93276ce6d2ce52fd1de052fa2")
GSD_TERMS = (
    "UD Russian GSD 2.16 (its dev file), CC BY-SA 4.0, labelled by Google (Ryan McDonald, Vitaly Nikolaev) "
    "and again in 2019 with Olga Lyashevskaya."
)

_POETRY = ("ud-poetry", "Poetry", "72fe3ef588e571dc0e61f93e782a519e2cb9f00d")
POETRY_DEV = _treebank(*_POETRY, "dev", "62bf2cb40c7f7541c64f556d5bf826f20b195e4c8e688eb45aa3cbd0297e1278")
POETRY_TEST = _treebank(*_POETRY, "test", "5d30466d25f6f882584c32e11810d4a79297f0a2292285c253a254f272384207")
POETRY_TERMS = (
    "UD Russian Poetry 2.16 (its dev and test files), CC BY-SA 4.0, "
    "labelled by Olga Lyashevskaya, Natalia Vlasova and Dmitri Sitchinava."
)

# For a task that reads CoNLL-U.
TAIGA = Dataset(TAIGA_TERMS, [TAIGA_TRAIN], [TAIGA_DEV], [TAIGA_TEST])
TREEBANKS = Dataset(
    f"{TAIGA_TERMS} {GSD_TERMS} {POETRY_TERMS} Dev and test are Taiga's.",
    [TAIGA_TRAIN, GSD_DEV, POETRY_DEV, POETRY_TEST],
    [TAIGA_DEV],
    [TAIGA_TEST],
)

_OPENCORPORA = Download(
    "ru/opencorpora-morphorueval/OpenCorpora_Texts.rar",
    f"{_RAW}/dialogue-evaluation/morphoRuEval-2017/f545428f32742a848dc28354e05947631d91494b/OpenCorpora_Texts.rar",
    "7681715200ff232a46b4c89f5ade9a2a1b2caad58c54c39ad888eb7f2c585856",
)
_OPENCORPORA_FILE = "ru/opencorpora-morphorueval/unamb_sent_14_6.conllu"
OPENCORPORA_TERMS = (
    "OpenCorpora, CC BY-SA by its authors' description, labelled by its volunteers and converted for "
    "MorphoRuEval-2017 (Sorokin et al., 2017), whose repository states no licence."
)

# GitHub packs a commit afresh on request, so the files inside are checked, and not the archive.
NEREL = Download(
    "ru/nerel/NEREL-v1.1.tar.gz",
    "https://github.com/nerel-ds/NEREL/archive/8f07d3e410f322d5dbf6b68b13fbf4a4aa077fe9.tar.gz",
    None,
)
NEREL_SHA256 = "8a728790536f7a4b8c93518d5c3c9190109167e333359a47f7d87f9eede9e15a"
NEREL_TERMS = (
    "NEREL 1.1, Russian Wikinews articles labelled by the NEREL team. It states no licence, and asks for a citation: "
    "Loukachevitch et al. (2021), NEREL: A Russian Dataset with Nested Named Entities, Relations and Events."
)
_NEREL_FILE = re.compile(r"(?:[^/]+/)?NEREL-v1\.1/((?:train|dev|test)/[^/\\]+\.(?:txt|ann))")


def later_taiga_file() -> Path:
    """The sentences that Taiga's dev and test files gained from 2.7 to 2.16: an encyclopedia, and children's books."""
    origin = "those sentences of UD_Russian-Taiga's dev and test files at commit 3c64a05 which Taiga 2.7 lacks"
    if not os.environ.get("CRFKIT_DATA"):
        raise CrfkitError(f"set CRFKIT_DATA to a folder whose {_LATER_TAIGA_FILE} holds {origin}")
    return Download(_LATER_TAIGA_FILE, origin, None).fetch()


def opencorpora_file() -> Path:
    """The corpus comes as a RAR archive, which Python cannot open, so the user unpacks it once."""
    if os.environ.get("CRFKIT_DATA"):
        return Download(_OPENCORPORA_FILE, f"the file inside {_OPENCORPORA.url}", None).fetch()
    archive = _OPENCORPORA.fetch()
    unpacked = archive.with_name(Path(_OPENCORPORA_FILE).name)
    if not unpacked.exists():
        raise CrfkitError(f"unpack {archive} in its folder, with unrar x or bsdtar -xf, and run this again")
    return unpacked


@contextmanager
def nerel_folder() -> Iterator[Path]:
    """NEREL unpacked for a while: the folders train, dev and test, each of brat's .txt and .ann files."""
    archive = NEREL.fetch()
    files = dict(_nerel_files(archive))
    if content_digest(files) != NEREL_SHA256:
        raise CrfkitError(f"{archive} does not hold the files of NEREL 1.1; delete it, or put {NEREL.url} there")
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, "NEREL", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(folder, "NEREL")


def content_digest(files: dict[str, bytes]) -> str:
    """The sha256 of a listing that gives the sha256 of each file, as `sha256sum` prints it."""
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256(listing.encode()).hexdigest()


def _nerel_files(archive: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if (name := _NEREL_FILE.fullmatch(member.name)) and (file := members.extractfile(member)):
                    yield name[1], file.read()
    except (tarfile.TarError, EOFError, zlib.error, OSError):
        raise CrfkitError(f"{archive} is not a whole archive; delete it, or put {NEREL.url} there") from None
