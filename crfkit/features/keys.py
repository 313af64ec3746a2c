"""The features that a model knows, of one kind: those of states, or those of edges."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows
from crfkit.features.plan import Pattern, Program
from crfkit.features.records import Records
from crfkit.features.table import IdTable
from crfkit.kernels.features import expand
from crfkit.kernels.features.arrays import Fingerprints, Float32s, Int32s, Int64s
from crfkit.storage.state import State

NO_KEYS = np.empty((0, 1), np.int32)


class FeatureKeys:
    """Feature n's key is row n: its pattern's index, an atom for each of the pattern's terms, then -1 to the end."""

    def __init__(self, patterns: Iterable[Pattern] = (), rows: Int32s = NO_KEYS) -> None:
        self._patterns = {pattern: index for index, pattern in enumerate(patterns)}
        self._blocks = [rows]
        fingerprints = np.empty(len(rows), np.uint64)
        if len(rows):
            expand.fingerprint_keys(rows, fingerprints)
        self._table = IdTable(fingerprints)

    def __len__(self) -> int:
        return self._table.count

    def use_program(self, program: Program) -> None:
        """Compute these features from now on. Patterns that are known keep their index."""
        self._program = program
        indices = [self._patterns.setdefault(pattern, len(self._patterns)) for pattern in program.patterns]
        steps = ([index, len(terms), *terms] for index, terms in zip(indices, program.terms, strict=True))
        self._steps = np.fromiter(chain.from_iterable(steps), np.int32)
        self._features_per_token = float(len(indices))  # a guess, which sizes the arrays
        self._arities = np.array([len(pattern) - 1 for pattern in self._patterns], np.int32)
        rows = self.rows
        self._width = max(rows.shape[1], 1 + int(self._arities.max(initial=0)))
        self._blocks = [np.pad(rows, ((0, 0), (0, self._width - rows.shape[1])), constant_values=-1)]

    @property
    def rows(self) -> Int32s:
        blocks = self._blocks
        if len(blocks) > 1:
            blocks = self._blocks = [np.concatenate(blocks)]
        return blocks[0]

    def encode(self, records: Records) -> FeatureRows:
        if records.single:
            return self._table.find(*self._expand_single(records), None)
        bounds, fingerprints, values, _ = self._expand(records, with_keys=False)
        return self._table.find(bounds, fingerprints, values)

    def grow(self, records: Records) -> FeatureRows:
        bounds, fingerprints, values, keys = self._expand(records, with_keys=True)
        ids, firsts = self._table.add(fingerprints)
        if len(firsts):
            new = keys[firsts]
            new[np.arange(self._width) > self._arities[new[:, :1]]] = -1
            self._blocks.append(new)
        return FeatureRows(bounds, ids, None if values is None else values.copy())

    def _expand_single(self, records: Records) -> tuple[Int64s, Fingerprints]:
        numbers, _, *places = records.arrays
        count = len(self._program.terms)
        bounds = np.empty(records.tokens + 1, np.int64)
        fingerprints = np.empty(records.tokens * count, np.uint64)
        size = expand.expand_single(numbers, *places, self._program.skip, self._steps, count, bounds, fingerprints)
        return bounds, fingerprints[:size]

    def _expand(self, records: Records, with_keys: bool) -> tuple[Int64s, Fingerprints, Float32s | None, Int32s]:
        bounds = np.empty(records.tokens + 1, np.int64)
        capacity = int(self._features_per_token * records.tokens) + 64
        program = self._program
        while True:
            fingerprints = np.empty(capacity, np.uint64)
            values = np.empty(capacity, np.float32)
            keys = np.empty((capacity, self._width), np.int32) if with_keys else NO_KEYS
            size = expand.expand(*records.arrays, program.skip, self._steps, bounds, fingerprints, values, keys)
            if size <= capacity:
                break
            capacity = size
            self._features_per_token = min(1.25 * size / records.tokens, 2 * self._features_per_token + 64)
        if size < 0:
            raise CrfkitError(
                f"the feature {program.descriptions[-1 - size]} has over {expand.MAX_COMBINATIONS:,} values "
                "at one token; give it fewer"
            )
        if records.has_values and program.has_conjunctions and not np.isfinite(values[:size]).all():
            raise CrfkitError("the product of the numbers that & joins does not fit float32; scale them down")
        return bounds, fingerprints[:size], values[:size] if records.has_values else None, keys

    def names(self, atoms: Sequence[str], ids: ArrayLike | None) -> list[str]:
        patterns = list(self._patterns)
        rows = self.rows if ids is None else self.rows[np.asarray(ids, np.intp)]
        return [_name(patterns[row[0]], [atoms[atom] for atom in row[1:] if atom >= 0]) for row in rows.tolist()]

    def kept(self, keep: NDArray[np.bool_], new_atoms: Int32s) -> "FeatureKeys":
        """Some of the features, with their atoms renumbered. `new_atoms` ends in -1, so that -1 stays."""
        rows = self.rows[keep]
        rows[:, 1:] = new_atoms[rows[:, 1:]]
        return FeatureKeys(self._patterns, rows)

    def state(self) -> State:
        """`pattern` has an index for each feature, and `atoms` has all their atoms end to end."""
        atoms = self.rows[:, 1:]
        arrays = {"pattern": _narrowed(self.rows[:, 0]), "atoms": _narrowed(atoms[atoms >= 0])}
        return State({"patterns": [list(pattern) for pattern in self._patterns]}, arrays)

    @classmethod
    def from_state(cls, state: State) -> "FeatureKeys":
        patterns = [tuple(pattern) for pattern in state.values["patterns"]]
        pattern_ids = state.arrays["pattern"]
        arities = np.array([len(pattern) - 1 for pattern in patterns], np.int32)
        rows = np.full((len(pattern_ids), 1 + arities.max(initial=0)), -1, np.int32)
        rows[:, 0] = pattern_ids
        rows[:, 1:][np.arange(rows.shape[1] - 1) < arities[pattern_ids][:, None]] = state.arrays["atoms"]
        return cls(patterns, rows)


def _name(pattern: Pattern, atoms: Sequence[str]) -> str:
    # True and numbers have the empty atom, and read better without the equals sign.
    pieces = (
        literal[:-1] if not atom and literal.endswith("]=") else literal + atom
        for literal, atom in zip(pattern, atoms, strict=False)
    )
    return "".join(pieces) + pattern[-1]


def _narrowed(numbers: Int32s) -> NDArray[np.unsignedinteger]:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
