"""Corrections to a tokenizer, learned from a corpus, so that raw text is cut as the corpus was."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

from crfkit.data.sentence import Sentence, sentence_text
from crfkit.data.tokenizer import is_unspaced

Split = Callable[[str], Sequence[Sentence]]
Offsets = list[tuple[int, int]]

MIN_EXAMPLES = 3  # distinct tokens, or occurrences, that make a habit of the corpus
MAX_TOKEN_PIECES = 8
SAMPLED_SENTENCES = 300
_CLOSING_SIGNS = ",.;:!?)"  # written without a space before them, so a corpus shows whether it cuts them off
_INNER_SIGNS = "-'’"  # the default tokenizer keeps these inside words
_CLITIC = re.compile(r"(?:n['’]t|['’][^\W\d_]{1,2})\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Retokenizer:
    """The default instance changes nothing."""

    by_character: bool = False
    signs_attach: bool = False  # whether punctuation stays on its word, as in `St.,`
    exceptions: str = ""  # the signs that do the opposite
    inner_cuts: str = ""  # the signs at which words are cut, as in `New`, `-`, `York`
    clitics: frozenset[str] = frozenset()  # the endings that are cut off, such as `n't`
    whole_tokens: frozenset[str] = frozenset()  # the corpus's tokens that the rules above would cut, such as `U.S.`
    splits_sentences: bool = True  # False if a stop inside a line ends nothing, as in addresses and citations

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], split: Split, separator: str) -> "Retokenizer":
        """What has to change for `split` to give these sentences' tokens."""
        counts = Counter(token for sentence in sentences for token in sentence.tokens)
        pieces = {token: _tokens(split(token)) for token in counts if len(token) > 1 and " " not in token}
        cut_tokens = {token: parts for token, parts in pieces.items() if len(parts) > 1}
        signs_attach, exceptions = _attached_signs(sentences, counts, cut_tokens)
        rules = cls(
            by_character=_is_by_character(sentences, counts),
            signs_attach=signs_attach,
            exceptions=exceptions,
            inner_cuts="" if signs_attach else _inner_cuts(sentences, counts),
            clitics=_clitics(counts),
        )
        whole_tokens = frozenset(token for token in cut_tokens if len(_tokens(rules.apply(split(token)))) > 1)
        rules = replace(rules, whole_tokens=whole_tokens)
        sample = sentences[:: len(sentences) // SAMPLED_SENTENCES + 1]
        texts = (sentence_text(sentence, separator) for sentence in sample)
        broken = sum(len(rules.apply(split(text))) > 1 for text in texts)
        return replace(rules, splits_sentences=broken < max(MIN_EXAMPLES, 0.1 * len(sample)))

    def to_json(self) -> dict[str, Any]:
        changed = {field.name: value for field in fields(self) if (value := getattr(self, field.name)) != field.default}
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in changed.items()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Retokenizer":
        values: dict[str, Any] = {
            name: frozenset(value) if isinstance(value, list) else value for name, value in saved.items()
        }
        return cls(**values)

    def apply(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        """Cut again the sentences that `split` made of one text."""
        if self == _UNCHANGED or not sentences or (text := sentences[0].text) is None:
            return sentences
        offsets: Offsets = []
        for pieces in _touching_runs(sentences):
            if len(pieces) == 1 and not self.by_character and text[slice(*pieces[0])].isalnum():  # most words
                offsets += pieces
            else:
                offsets += [pair for joined in self._joined(text, pieces) for pair in self._cut(text, *joined)]
        tokens = [text[start:end] for start, end in offsets]
        sentence_starts = {sentence.offsets[0][0] for sentence in sentences if sentence.offsets}

        has_lines = "\n" in text

        def starts_sentence(position: int) -> bool:
            start = offsets[position][0]
            if has_lines and "\n" in text[offsets[position - 1][1] : start]:
                return True
            return self.splits_sentences and start in sentence_starts and tokens[position - 1] not in self.whole_tokens

        is_one_sentence = len(sentences) == 1 and not has_lines
        cuts = [0, *(() if is_one_sentence else filter(starts_sentence, range(1, len(tokens)))), len(tokens)]
        return [Sentence(tokens[first:end], text=text, offsets=offsets[first:end]) for first, end in pairwise(cuts)]

    def _joined(self, text: str, offsets: Offsets) -> Iterator[tuple[int, int]]:
        first = 0
        while first < len(offsets):
            last = self._last_of_known_token(text, offsets, first)
            while last + 1 < len(offsets) and self._sticks(text, offsets[last], offsets[last + 1]):
                last += 1
            yield offsets[first][0], offsets[last][1]
            first = last + 1

    def _last_of_known_token(self, text: str, offsets: Offsets, first: int) -> int:
        """The last piece of the longest whole token that starts here; `first` if none does."""
        if self.whole_tokens:
            for last in range(min(first + MAX_TOKEN_PIECES, len(offsets)) - 1, first, -1):
                if text[offsets[first][0] : offsets[last][1]] in self.whole_tokens:
                    return last
        return first

    def _sticks(self, text: str, left: tuple[int, int], right: tuple[int, int]) -> bool:
        signs = list(filter(_is_sign, (text[slice(*left)], text[slice(*right)])))
        return bool(signs) and all((sign in self.exceptions) != self.signs_attach for sign in signs)

    def _cut(self, text: str, start: int, end: int) -> Iterable[tuple[int, int]]:
        token = text[start:end]
        if self.by_character:
            return pairwise(range(start, end + 1))
        cuts = {start, end}
        if len(token) > 1 and token not in self.whole_tokens and token.lower() not in self.clitics:
            clitic = _CLITIC.search(token[-3:])
            stem_end = end - len(clitic[0]) if clitic and clitic[0].lower() in self.clitics else end
            cuts.add(stem_end)
            for offset in range(start, stem_end) if self.inner_cuts else ():
                if text[offset] in self.inner_cuts:
                    cuts |= {offset, offset + 1}
        return pairwise(sorted(cuts))


_UNCHANGED = Retokenizer()


def _touching_runs(sentences: Iterable[Sentence]) -> Iterator[Offsets]:
    """The tokens, in groups that have no space between them."""
    run: Offsets = []
    for sentence in sentences:
        for pair in sentence.offsets or ():
            if run and run[-1][1] != pair[0]:
                yield run
                run = []
            run.append(pair)
    yield run


def _tokens(sentences: Iterable[Sentence]) -> list[str]:
    return [token for sentence in sentences for token in sentence.tokens]


def _is_sign(token: str) -> bool:
    return len(token) == 1 and not token.isalnum()


def _is_by_character(sentences: Sequence[Sentence], counts: Mapping[str, int]) -> bool:
    """Whether every token is one character, even where a spaced script has several in a row."""
    if any(len(token) > 1 for token in counts):
        return False
    spaced = {token for token in counts if token.isalnum() and not is_unspaced(token)}
    pairs = (pair for sentence in sentences for pair in pairwise(sentence.tokens))
    return any(first in spaced and second in spaced for first, second in pairs)


def _attached_signs(
    sentences: Sequence[Sentence], counts: Counter[str], cut_tokens: Mapping[str, Collection[str]]
) -> tuple[bool, str]:
    """Whether signs stay on their words, and the signs that do otherwise."""
    attached = Counter[str]()
    examples = Counter[str]()
    for token, parts in cut_tokens.items():
        if any(part[0].isalnum() for part in parts):
            for sign in set(filter(_is_sign, parts)):
                attached[sign] += counts[token]
                examples[sign] += 1
    # Abbreviations keep their stop in any corpus, but only a corpus cut at spaces has commas on its words.
    if sum(counts[token] for token in cut_tokens if token[-1] == ",") > counts[","]:
        return True, "".join(sign for sign in _CLOSING_SIGNS if counts[sign] > attached[sign])
    examples["."] = len({sentence.tokens[-1] for sentence in sentences if sentence.tokens[-1][-1:] == "."} - {"."})
    usual = (sign for sign, count in attached.items() if count > counts[sign] and examples[sign] >= MIN_EXAMPLES)
    return False, "".join(sorted(usual))


def _inner_cuts(sentences: Sequence[Sentence], counts: Counter[str]) -> str:
    """The signs that often stand alone between two words, and seldom inside one."""
    cuts = ""
    for sign in _INNER_SIGNS:
        inside = sum(count for token, count in counts.items() if sign in token[1:-1])
        if counts[sign] > 4 * inside:
            alone = sum(_count_between_words(sentence, sign) for sentence in sentences if sign in sentence.tokens)
            cuts += sign * (alone >= MIN_EXAMPLES and alone > 4 * inside)
    return cuts


def _count_between_words(sentence: Sentence, sign: str) -> int:
    """Where the text is known, a sign with spaces round it does not count."""
    tokens = sentence.tokens
    offsets = sentence.offsets
    return sum(
        tokens[position - 1].isalnum()
        and tokens[position + 1].isalnum()
        and (offsets is None or offsets[position + 1][0] - offsets[position - 1][1] == 1)
        for position in range(1, len(tokens) - 1)
        if tokens[position] == sign
    )


def _clitics(counts: Counter[str]) -> frozenset[str]:
    alone = Counter[str]()
    attached = Counter[str]()
    for token, count in counts.items():
        if clitic := _CLITIC.search(token[-3:]):
            (alone if clitic[0] == token else attached)[clitic[0].lower()] += count
    return frozenset(clitic for clitic, count in alone.items() if count > attached[clitic])
