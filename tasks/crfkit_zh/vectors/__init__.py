"""Pretrained vectors, by path or by name."""

from pathlib import Path

from crfkit import CrfkitError
from crfkit_zh.vectors.recommended import RECOMMENDED, cached
from crfkit_zh.vectors.spacy_model import installed_model, read_spacy_model
from crfkit_zh.vectors.table import Vectors
from crfkit_zh.vectors.word2vec import read_word2vec

__all__ = ["Vectors", "read_vectors"]


def read_vectors(name: str) -> Vectors:
    """`name` is a file, the folder or name of a spaCy model, or the name of vectors that `crfkit zh-vectors` got."""
    path = _find(name)
    return read_spacy_model(path) if path.is_dir() else read_word2vec(path)


def _find(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    if name in RECOMMENDED and (path := cached(name)):
        return path
    if folder := installed_model(name):
        return folder
    if name in RECOMMENDED:
        raise CrfkitError(f"the vectors {name} are not here yet; run `crfkit zh-vectors` once to get them")
    raise CrfkitError(f"{name}: no such file, and no installed spaCy model of that name; check the path")
