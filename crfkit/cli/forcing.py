"""The labels that `--force` and `--keep-labels` fix before tagging."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crfkit.data.schemes import Chunk, convert_labels, join_label, spell_chunks
from crfkit.data.sentence import Sentence, Span, exact_labels, text_and_offsets
from crfkit.errors import CrfkitError, unknown
from crfkit.formats.standoff import Text, place_spans, span_types

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger

Forced = dict[int, str | frozenset[str]]


class Forcing:
    def __init__(self, tagger: "Tagger", rules: Sequence[str]) -> None:
        self.task, self.scheme, self.labels = tagger.task, tagger.scheme, frozenset(tagger.labels)
        self.types = span_types(tagger.labels) if self.scheme else []
        self.rules = [self._rule(rule) for rule in rules]

    def _rule(self, rule: str) -> tuple[re.Pattern[str], str]:
        """Both the text and a label such as NOUN|Case=Nom may hold `=`."""
        names = {*self.labels, *self.types}
        cuts = [(rule[: sign.start()].split(), rule[sign.end() :].strip()) for sign in re.finditer("=", rule)]
        if not (cuts := [(words, label) for words, label in cuts if words]):
            raise CrfkitError(f"--force takes TEXT=LABEL, but got {rule!r}")
        words, label = next((cut for cut in cuts if cut[1] in names), cuts[0])
        if label not in names:
            raise CrfkitError(f"--force: {unknown('label', label, self.types or names)}")
        return re.compile(r"\s*".join(map(re.escape, words))), label

    def positions(self, item: Sentence | Text) -> Forced:
        """What the file says of a token wins over a rule."""
        forced: Forced = {}
        spans = item.spans or () if isinstance(item, Text) else ()
        if self.rules or spans:
            text, offsets = self._tokens(item)
            found = [Span(*own.span(), label) for pattern, label in self.rules for own in pattern.finditer(text)]
            starts, ends = {start for start, _ in offsets}, {end for _, end in offsets}
            whole = [span for span in found if span.start in starts and span.end in ends]
            whole = [own for own in whole if not any(own.start < to.end and to.start < own.end for to in spans)]
            for chunk in place_spans([*spans, *whole], offsets, text)[0]:
                self._force(chunk, len(offsets), forced)
        return forced | self._own_labels(item) if isinstance(item, Sentence) else forced

    def _tokens(self, item: Sentence | Text) -> tuple[str, Sequence[tuple[int, int]]]:
        if isinstance(item, Sentence):
            return text_and_offsets(item, self.task.token_separator)
        return item.text, [pair for sentence in self.task.split(item.text) for pair in sentence.offsets or ()]

    def _force(self, chunk: Chunk, size: int, forced: Forced) -> None:
        start, end, name = chunk
        if self.scheme is None or name in self.labels:
            forced.update(dict.fromkeys(range(start, end), name))
            return
        forced.update(enumerate(spell_chunks([Chunk(0, end - start, name)], end - start, self.scheme), start))
        if self.scheme == "BIO" and end < size:  # or the span could run on
            forced[end] = self.labels - {join_label("I", name)}

    def _own_labels(self, sentence: Sentence) -> Forced:
        if self.scheme and (labels := exact_labels(sentence)):
            return dict(enumerate(convert_labels(labels, self.scheme)))
        return {position: label for position, label in enumerate(sentence.labels or ()) if label is not None}
