"""`tag --least-sure`: the choice that `Tagger.least_sure` makes, over batches that several workers have tagged."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple


class Candidate(NamedTuple):
    probability: float
    tokens: tuple[str, ...]
    output: str


def least_sure(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The `count` with the lowest probability, lowest first, and each text once. At most twice as many are held."""

    def lowest() -> list[Candidate]:
        return heapq.nsmallest(count, kept.values(), key=attrgetter("probability"))

    kept: dict[tuple[str, ...], Candidate] = {}
    for candidate in candidates:
        kept.setdefault(candidate.tokens, candidate)
        if len(kept) > 2 * count:
            kept = {survivor.tokens: survivor for survivor in lowest()}
    return lowest()


def pick_least_sure(batches: Iterable[list[Candidate]], count: int) -> Iterator[str]:
    for candidate in least_sure(chain.from_iterable(batches), count):
        yield candidate.output
