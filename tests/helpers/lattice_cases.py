"""Random batches with every option of the lattice, each beside its oracle."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from crfkit.data.candidates import Candidates
from crfkit.lattice import Lattice, Transitions
from lattice_oracle import Chain, restrict


@dataclass
class Case:
    lengths: list
    emissions: np.ndarray
    transitions: np.ndarray
    start: np.ndarray
    end: np.ndarray
    edges: np.ndarray | None
    rows: list | None  # the candidates
    gold: list  # rows that hold a legal path

    @property
    def candidates(self):
        return None if self.rows is None else Candidates.from_rows(self.rows)

    @property
    def spans(self):
        ends = np.cumsum(self.lengths, dtype=int)
        return [slice(end - length, end) for end, length in zip(ends, self.lengths, strict=True)]

    def lattice(self, emissions=None, **options):
        transitions = Transitions(self.transitions, self.start, self.end)
        emissions = self.emissions if emissions is None else emissions
        return Lattice(emissions, transitions, self.lengths, candidates=self.candidates, edges=self.edges, **options)

    def chains(self):
        emissions = self.emissions if self.rows is None else restrict(self.emissions, self.rows)
        transitions = np.broadcast_to(self.transitions, (len(emissions), *self.transitions.shape))
        transitions = transitions if self.edges is None else transitions + self.edges
        return [Chain(emissions[span], transitions[span], self.start, self.end) for span in self.spans]

    def losses(self):
        pairs = zip(self.chains(), self.spans, strict=True)
        return np.array([c.log_partition() - c.restricted(self.gold[span]).log_partition() for c, span in pairs])


def make_case(seed, size, lengths, scale=1.0, forbidden=0.0, edges=False, candidates=False, partial=False):
    """Scores lie on a grid that float32 holds exactly, sums of a few included. One path is kept legal."""
    random = np.random.default_rng(seed)
    tokens = sum(lengths)
    path = random.integers(size, size=tokens)
    at = np.arange(tokens)
    before = np.roll(path, 1)

    def scores(shape, *kept):
        values = np.round(random.normal(size=shape) * 64) / 64
        if scale > 100:  # a few huge values, so that rival paths still differ by little
            values += scale * random.integers(-1, 2, size=shape)
        else:
            values *= scale
        banned = random.random(shape) < forbidden
        banned[kept] = False
        return np.where(banned, -np.inf, values)

    def rows():
        some = (sorted({label, *random.integers(size, size=random.integers(4)).tolist()}) for label in path.tolist())
        return [[] if random.random() < 0.3 else row for row in some]

    ends = np.cumsum([length for length in lengths if length], dtype=int)
    return Case(
        lengths,
        scores((tokens, size), at, path),
        scores((size, size), before, path),
        scores(size, path[np.r_[0, ends][:-1]]),
        scores(size, path[ends - 1]),
        scores((tokens, size, size), at, before, path) if edges else None,
        rows() if candidates else None,
        rows() if partial else [[label] for label in path.tolist()],
    )


def cases(sizes, longest, scales=(1.0, 8.0, 40.0, 1e4)):
    return st.builds(
        make_case,
        seed=st.integers(0, 2**32),
        size=st.sampled_from(sizes),
        lengths=st.lists(st.integers(0, longest), min_size=1, max_size=3),
        scale=st.sampled_from(scales),
        forbidden=st.sampled_from([0.0, 0.3, 0.7]),
        edges=st.booleans(),
        candidates=st.booleans(),
        partial=st.booleans(),
    )
