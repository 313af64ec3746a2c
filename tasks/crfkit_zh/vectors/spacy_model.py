"""The vectors of a spaCy model, read from its files. Neither spaCy nor the model's package is imported."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import msgpack
import numpy as np
from numpy.typing import NDArray

from crfkit import CrfkitError
from crfkit_zh.vectors.table import Vectors


def installed_model(name: str) -> Path | None:
    package = find_spec(name) if name.isidentifier() else None
    folders = map(Path, package.submodule_search_locations or ()) if package else ()
    return next((folder for folder in folders if vocabulary_folder(folder)), None)


def vocabulary_folder(model: Path) -> Path | None:
    """A model's package holds the model one folder down."""
    files = (file for pattern in ("key2row", "vocab/key2row", "*/vocab/key2row") for file in model.glob(pattern))
    return next((file.parent for file in files), None)


def read_spacy_model(model: Path) -> Vectors:
    folder = vocabulary_folder(model)
    if folder is None:
        raise CrfkitError(f"{model} is a folder, but no spaCy model (it has no vocab/key2row); give a file of vectors")
    try:
        table = np.load(folder / "vectors", allow_pickle=False)
        row_of_hash = msgpack.unpackb((folder / "key2row").read_bytes(), strict_map_key=False)
        strings = [word for word in json.loads((folder / "strings.json").read_bytes()) if "\n" not in word]
    except (OSError, ValueError, EOFError) as error:
        raise CrfkitError(f"{folder}: cannot read the vectors ({error!r:.80}); install the model again") from None
    word_of_hash = dict(zip(murmur_hashes(strings).tolist(), strings, strict=True))
    known = [key for key in row_of_hash if key in word_of_hash]
    if not known:
        raise CrfkitError(f"{model}: this spaCy model has no word vectors; take one whose name ends in _md or _lg")
    return Vectors.of([word_of_hash[key] for key in known], [row_of_hash[key] for key in known], table)


def murmur_hashes(strings: Sequence[str]) -> NDArray[np.uint64]:
    """spaCy's key for each string: Austin Appleby's MurmurHash64A of its UTF-8, with the seed 1."""
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    sizes = np.array([len(data) for data in encoded])
    hashes = np.zeros(len(strings), np.uint64)
    for size in np.unique(sizes).tolist():
        indices = np.flatnonzero(sizes == size)
        padding = bytes(8 - size % 8)
        blocks = np.frombuffer(padding.join([encoded[index] for index in indices.tolist()]) + padding, "<u8")
        hashes[indices] = _hash_blocks(blocks.reshape(len(indices), -1), size)
    return hashes


def _hash_blocks(blocks: NDArray[np.uint64], size: int) -> NDArray[np.uint64]:
    """`blocks` is (strings, size // 8 + 1); the last holds the bytes left over."""
    factor = np.uint64(0xC6A4A7935BD1E995)
    shift = np.uint64(47)
    hashes = np.full(len(blocks), size, np.uint64) * factor ^ np.uint64(1)
    for block in blocks.T[:-1]:
        mixed = block * factor
        hashes = (hashes ^ (mixed ^ mixed >> shift) * factor) * factor
    if size % 8:
        hashes = (hashes ^ blocks[:, -1]) * factor
    hashes = (hashes ^ hashes >> shift) * factor
    return hashes ^ hashes >> shift
