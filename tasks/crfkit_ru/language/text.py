"""Russian text as people type it: one spelling for each word, and sentences of tokens with offsets."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from crfkit import Sentence
from crfkit_ru.language.dictionary import look_up
from crfkit_ru.language.tokens import token_offsets

# Stress marks, the soft hyphen, zero-width and direction marks, and emoji presentation selectors.
_UNSEEN = "\u0300\u0301\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"
_SIMPLER = str.maketrans("ёЁѐЀѝЍ\u2010\u2011", "еЕеЕиИ--", _UNSEEN)
# Text made of these alone is plain already. Compatibility folding would turn the number sign into "No".
_UNUSUAL = re.compile("[^\0-~а-яА-Я«»„“”–—№]")
_CLUSTER = re.compile(f".[\u0300-\u036f{_UNSEEN}]*", re.DOTALL)

_LOOK_ALIKES = "aceopxyABCEHKMOPTX"
_CYRILLIC = str.maketrans(_LOOK_ALIKES, "асеорхуАВСЕНКМОРТХ")
_MIXED_WORD = re.compile(f"(?=.*[{_LOOK_ALIKES}])(?=.*[а-я])[а-яА-Я{_LOOK_ALIKES}]+")

_LONGEST_SYLLABLES = 3
_PARTICLES = frozenset({"то", "либо", "нибудь", "таки"})


def fold(token: str) -> str:
    """The plain spelling: composed, of normal width, with е for ё and without stress marks or soft hyphens.

    Latin letters typed for their Cyrillic look-alikes inside a Russian word become Cyrillic.
    """
    plain = (_plain(token) or token) if _UNUSUAL.search(token) else token
    return plain.translate(_CYRILLIC) if _MIXED_WORD.fullmatch(plain) else plain


def _plain(text: str) -> str:
    pieces = text.translate(_SIMPLER).split("№")
    return "№".join(unicodedata.normalize("NFKC", piece) for piece in pieces).translate(_SIMPLER)


def fold_text(text: str) -> tuple[str, Sequence[int]]:
    """The plain spelling of a text, and where each of its characters, then its end, lies in the original."""
    usual = text.replace("ё", "е").replace("Ё", "Е").replace("\u00a0", " ")
    if not _UNUSUAL.search(usual):
        return usual, range(len(text) + 1)
    pieces = []
    places = []
    for cluster in _CLUSTER.finditer(text):
        piece = _plain(cluster[0]) if _UNUSUAL.search(cluster[0]) else cluster[0]
        # One character stays one, so that no token boundary can fall inside a sign such as ½.
        piece = piece if len(piece) < 2 else cluster[0].translate(_SIMPLER)[0]
        pieces.append(piece)
        places += [cluster.start()] * len(piece)
    return "".join(pieces), [*places, len(text)]


def is_hyphenated(before: str, after: str) -> bool | None:
    """Whether the halves of a word broken at a line's end are written with a hyphen; None if there is no telling."""
    left = fold(before).lower()
    right = fold(after).lower()
    if look_up(left + right):
        return False
    # Two whole words make a compound, such as научно-технический, but a short one may be a syllable by chance.
    is_compound = min(len(left), len(right)) > _LONGEST_SYLLABLES and look_up(left) and look_up(right)
    return True if is_compound or look_up(f"{left}-{right}") or (right in _PARTICLES and look_up(left)) else None


def sentence_offsets(plain: str) -> Iterator[list[tuple[int, int]]]:
    """The tokens of each sentence of a folded text. A line break ends a sentence."""
    from razdel import sentenize

    for line in re.finditer(r"\S[^\n]*", plain):
        for sentence in sentenize(line[0]):
            start = line.start() + sentence.start
            if tokens := list(token_offsets(plain, start, start + len(sentence.text))):
                yield tokens


def make_sentence(text: str, offsets: Sequence[tuple[int, int]], places: Sequence[int]) -> Sentence:
    """A sentence in the writer's own spelling, from offsets into the result of `fold_text`."""
    offsets = [(places[start], places[end]) for start, end in offsets]
    return Sentence([text[start:end] for start, end in offsets], text=text, offsets=offsets)


def split(text: str) -> list[Sentence]:
    """Sentences of tokens, each with all of `text` as its text."""
    plain, places = fold_text(text)
    return [make_sentence(text, offsets, places) for offsets in sentence_offsets(plain)]
