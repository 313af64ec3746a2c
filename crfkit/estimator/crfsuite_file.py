"""CRFsuite's model file, read and written.

    header | features | labels | attributes | each label's transitions | each attribute's state features

A feature is one weight. The labels and the attributes are CQDB tables. All numbers are little-endian.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.estimator import cqdb
from crfkit.estimator.model import ItemModel
from crfkit.features.items import ItemIndex
from crfkit.sparse.table import WeightTable
from crfkit.sparse.weights import Weights

MAGIC = b"lCRF"
MAX_BYTES = 2**32 - 1  # offsets have 32 bits
_MODEL_TYPE, _VERSION = b"FOMC", 100  # a first-order Markov chain
_HEADER = struct.Struct("<4sI4s9I")
_CHUNK = struct.Struct("<4s2I")  # name, size in bytes, number of entries
_FEATURE = np.dtype([("kind", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])
_STATE, _TRANSITION = 0, 1  # the source of a state feature is an attribute, and that of a transition a label
_MAX_WEIGHT = 1e30  # sums of weights must stay within float32


class Header(NamedTuple):
    """The fields have the names that CRFsuite's dump gives them."""

    magic: bytes
    size: int
    type: bytes
    version: int
    num_features: int  # CRFsuite leaves it at 0
    num_labels: int
    num_attrs: int
    off_features: int
    off_labels: int
    off_attrs: int
    off_labelrefs: int
    off_attrrefs: int


def read_header(content: bytes) -> Header:
    return Header(*_HEADER.unpack_from(content))


def read(content: bytes) -> ItemModel:
    try:
        header = read_header(content)
        if header.size != len(content) or not header.num_labels:
            raise ValueError
        labels = list(map(_decoded, cqdb.read(content, header.off_labels, header.num_labels)))
        attributes = list(map(_decoded, cqdb.read(content, header.off_attrs, header.num_attrs)))
        *_, count = _CHUNK.unpack_from(content, header.off_features)
        features = np.frombuffer(content, _FEATURE, count, header.off_features + _CHUNK.size)
        is_state = features["kind"] == _STATE
        states = _weight_table(features[is_state], len(attributes), len(labels))
        # crfkit's transitions have a further row and column, for the ends of a sequence.
        transitions = _weight_table(features[~is_state], len(labels), len(labels), padding=1)
    except (struct.error, IndexError, ValueError):
        raise CrfkitError("CRFsuite's model is empty, cut short or changed; copy it again, or retrain") from None
    no_edges = WeightTable.empty(len(labels) ** 2)
    no_dense = WeightTable.empty(len(labels))
    index = ItemIndex("".join(attributes), list(map(len, attributes)))
    return ItemModel(labels, index, Weights(states, no_edges, no_dense, transitions))


def write(model: ItemModel) -> bytes:
    """The file that CRFsuite itself would write for these weights."""
    try:
        content = _assemble(model)
    except struct.error:  # a size or an offset does not fit its field
        content = None
    if content is None or len(content) > MAX_BYTES:
        raise CrfkitError("the model is past the 4 GB that CRFsuite's format can hold; raise c1 or min_freq")
    return content


def _assemble(model: ItemModel) -> bytes:
    states, transitions = model.weights.states, model.weights.transitions
    label_count = len(model.labels)
    features = _features(_STATE, states) + _features(_TRANSITION, transitions)
    content = bytearray(_HEADER.size)
    offsets = []

    def append(chunk: bytes) -> None:
        offsets.append(len(content))
        content.extend(chunk)

    append(_chunk(b"FEAT", len(states) + len(transitions), features))
    append(cqdb.write(_encoded(model.labels.names, "label")))
    append(cqdb.write(_encoded(model.index.state_names(), "attribute")))
    content.extend(bytes(-len(content) % 4))
    # CRFsuite keeps two unused entries after those of the labels.
    append(_references(b"LFRF", len(content), transitions.bounds[: label_count + 1] + len(states), unused=2))
    append(_references(b"AFRF", len(content), states.bounds))
    _HEADER.pack_into(content, 0, MAGIC, len(content), _MODEL_TYPE, _VERSION, 0, label_count, states.height, *offsets)
    return bytes(content)


def _weight_table(features: np.ndarray, height: int, width: int, padding: int = 0) -> WeightTable:
    in_range = (features["source"] < height) & (features["label"] < width) & (np.abs(features["weight"]) < _MAX_WEIGHT)
    keys = features["source"].astype(np.int64) * (width + padding) + features["label"]
    keys, order = np.unique(keys, return_index=True)
    if not in_range.all() or len(keys) != len(features):
        raise ValueError
    return WeightTable.from_keys(keys, features["weight"][order], height + padding, width + padding)


def _features(kind: int, table: WeightTable) -> bytes:
    features = np.empty(len(table), _FEATURE)
    features["kind"] = kind
    features["source"] = table.rows()
    features["label"] = table.columns
    features["weight"] = table.values
    return features.tobytes()


def _references(name: bytes, start: int, bounds: NDArray[np.int64], unused: int = 0) -> bytes:
    """The chunk at `start` that gives source n the features `bounds[n]` to `bounds[n + 1]`.

    First comes the offset in the file of each source's list, and then the lists: a count, and that many feature ids.
    """
    firsts = bounds[:-1] - bounds[0]
    lists = np.insert(np.arange(bounds[0], bounds[-1]), firsts, np.diff(bounds))
    count = len(firsts) + unused
    offsets = start + _CHUNK.size + 4 * (count + firsts + np.arange(len(firsts)))
    return _chunk(name, count, np.concatenate([offsets, np.zeros(unused, np.int64), lists]).astype("<u4").tobytes())


def _chunk(name: bytes, count: int, body: bytes) -> bytes:
    return _CHUNK.pack(name, _CHUNK.size + len(body), count) + body


def _decoded(name: bytes) -> str:
    """A name that is not UTF-8 is read as the items' own bytes are, so that the two still match."""
    return name.decode("utf-8", "surrogateescape")


def _encoded(names: Sequence[str], kind: str) -> list[bytes]:
    encoded = []
    for name in names:
        try:
            key = name.encode("utf-8", "surrogateescape")
        except UnicodeEncodeError:
            key = None
        if key is None or b"\0" in key or _decoded(key) != name:
            cause = "a NUL" if "\0" in name else "half a surrogate pair"
            raise CrfkitError(
                f"CRFsuite's format cannot hold the {kind} {name!r:.60}, which has {cause}; "
                "replace that character in the data, and retrain"
            )
        encoded.append(key)
    return encoded
