"""Reads the models that CRFsuite wrote, so that they need no retraining. All numbers in them are little-endian."""

import struct

import numpy as np

from crfkit.errors import CrfkitError
from crfkit.estimator.fitted import Fitted
from crfkit.features.items import ItemIndex
from crfkit.sparse.table import Table
from crfkit.sparse.weights import Weights

MAGIC = b"lCRF"
# After the magic: the file's size; type, version and an unused count; two counts; the offsets of three chunks.
_HEADER = struct.Struct("<4xI12x2I3I")
_FEATURE = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


def read(content: bytes) -> Fitted:
    try:
        size, label_count, attribute_count, features_at, labels_at, attributes_at = _HEADER.unpack_from(content)
        if size != len(content) or not label_count:
            raise ValueError
        labels, attributes = (
            _strings(content, labels_at, label_count),
            _strings(content, attributes_at, attribute_count),
        )
        (count,) = struct.unpack_from("<8xI", content, features_at)
        features = np.frombuffer(content, _FEATURE, count, features_at + 12)
        moves = features["is_transition"] != 0
        states = _table(features[~moves], attribute_count, label_count, 0)
        transitions = _table(features[moves], label_count, label_count, 1)
    except (struct.error, ValueError):
        raise CrfkitError("CRFsuite's model is empty, cut short or changed; copy it again, or retrain") from None
    no_edges, no_dense = Table.empty(label_count**2), Table.empty(label_count)
    index = ItemIndex("".join(attributes), list(map(len, attributes)))
    return Fitted(labels, index, Weights(states, no_edges, no_dense, transitions))


def _strings(content: bytes, chunk: int, count: int) -> list[str]:
    """A chunk's header ends with where to find, by id, the offset of each record: id, size, text and a NUL."""
    (by_id,) = struct.unpack_from("<20xI", content, chunk)
    strings: list[str] = []
    for offset in np.frombuffer(content, "<u4", count, chunk + by_id).tolist():
        number, size = struct.unpack_from("<2I", content, chunk + offset)
        if number != len(strings):
            raise ValueError
        strings.append(content[chunk + offset + 8 : chunk + offset + 7 + size].decode())
    if len(set(strings)) != count:
        raise ValueError
    return strings


def _table(features: np.ndarray, height: int, width: int, spare: int) -> Table:
    """`spare` adds an empty row and column."""
    sound = (features["source"] < height) & (features["label"] < width) & (np.abs(features["weight"]) < 1e30)
    keys, order = np.unique(
        features["source"].astype(np.int64) * (width + spare) + features["label"], return_index=True
    )
    if not sound.all() or len(keys) != len(features):
        raise ValueError
    return Table.from_keys(keys, features["weight"][order], height + spare, width + spare)
