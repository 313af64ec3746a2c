"""The labels that `--force`, `--force-file` and `--keep-labels` fix."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from crfkit.cli.name_list import EntryParser, Match, NameList
from crfkit.data.schemes import Chunk, convert_labels, find_chunks, join_label, spell_chunks
from crfkit.data.sentence import Sentence, exact_labels
from crfkit.data.tagged import Tagged
from crfkit.formats.standoff import Text, place_spans, span_types

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger

Forced = dict[int, str | frozenset[str]]  # by token position


class Forcing:
    """What the input says of a token wins over `--force`, which wins over `--force-file`."""

    def __init__(self, tagger: "Tagger", rules: Sequence[str], lines: Sequence[tuple[str, str]]) -> None:
        """`lines` are those of the files of names, each after its origin."""
        self._scheme = tagger.scheme
        self._labels = frozenset(tagger.labels)
        parser = EntryParser(self._labels, span_types(self._labels) if self._scheme else [])
        ruled = list(map(parser.parse_rule, rules))
        ruled_names = {entry.name for entry in ruled}
        listed = (parser.parse_line(line, origin) for origin, line in lines)
        self._names = NameList([*ruled, *(entry for entry in listed if entry.name not in ruled_names)])

    def labels_for(self, item: Sentence | Text, free: Tagged) -> Forced:
        """The labels to force on an item, given what the model makes of it with none forced."""
        spans = item.spans if isinstance(item, Text) else ()
        chunks = place_spans(spans, free.offsets, free.text)[0] if spans else ()
        kept = [Match(start, end, frozenset([label])) for start, end, label in chunks]
        forced: Forced = {}
        for match in [*kept, *self._listed_names(free, kept)]:
            # No span runs from one sentence into the next, so such a name is forced in parts.
            ends = free.meta.get("sentence_ends", ())
            inner = ends[bisect_right(ends, match.start) : bisect_left(ends, match.end)]
            for start, end in pairwise([match.start, *inner, match.end]):
                self._force(Match(start, end, match.labels), len(free), forced)
        return forced | self._given_labels(item) if isinstance(item, Sentence) else forced

    def _listed_names(self, free: Tagged, kept: Sequence[Match]) -> Iterator[Match]:
        """The leftmost and longest names that neither overlap a kept span nor cut a longer span of the model's."""
        if not self._names:
            return
        taken = {position for match in kept for position in range(match.start, match.end)}
        span_lengths = [0] * len(free)
        for start, end, _ in find_chunks(free.labels) if self._scheme else ():
            span_lengths[start:end] = [end - start] * (end - start)
        for match in self._names.find(free.text, free.tokens, free.offsets):
            positions = range(match.start, match.end)
            is_span = not match.labels <= self._labels  # a token's label, such as O, is meant to cut
            cuts_longer = is_span and max(span_lengths[match.start : match.end]) > len(positions)
            if taken.isdisjoint(positions) and not cuts_longer:
                taken.update(positions)
                yield match

    def _force(self, match: Match, tokens: int, forced: Forced) -> None:
        length = match.end - match.start
        spellings = (self._spell(label, length) for label in match.labels)
        forced.update(enumerate(map(frozenset, zip(*spellings, strict=True)), match.start))
        if self._scheme == "BIO" and match.end < tokens and (types := match.labels - self._labels):
            # BIO does not mark a span's last token, so the next one must be kept from continuing it.
            forced.setdefault(match.end, self._labels - {join_label("I", name) for name in types})

    def _spell(self, label: str, length: int) -> list[str]:
        if self._scheme is None or label in self._labels:
            return [label] * length
        return spell_chunks([Chunk(0, length, label)], length, self._scheme)

    def _given_labels(self, sentence: Sentence) -> Forced:
        if self._scheme and (labels := exact_labels(sentence)):
            return dict(enumerate(convert_labels(labels, self._scheme)))
        return {position: label for position, label in enumerate(sentence.labels or ()) if label is not None}
