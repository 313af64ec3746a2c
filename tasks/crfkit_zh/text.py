"""Chinese text as one token a character, and the spelling under which characters are looked up."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from crfkit import Sentence

HAN = re.compile("[〇㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U000323af]")
_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_MARKS = f"\u0300-\u036f\u20d0-\u20ff\u3099\u309a{_SELECTORS}\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_PICTURES = "\u2190-\u2bff\U0001f000-\U0001faff"
_FLAG_HALVES = "\U0001f1e6-\U0001f1ff"

# What a reader sees as one character: a flag, or a sign with its accents and the emoji joined to it.
_TOKEN = re.compile(f"[{_FLAG_HALVES}]{{2}}|[^\\s{_INVISIBLE}](?:[{_MARKS}]|\u200d[{_PICTURES}])*")
_NOT_ONE_TO_ONE = re.compile(f"[\\s{_INVISIBLE}{_MARKS}{_FLAG_HALVES}]")
_SENTENCE_END = re.compile("[。｡!?！？]+[”’」』）)】》]*|[\t\n\r\u2028\u2029]")
_UNSEEN = re.compile(f"[{_INVISIBLE}{_SELECTORS}]")
_TITLE_ENDS = "》】"


def split_text(text: str) -> list[Sentence]:
    """Sentences of characters. Spaces and invisible signs are no tokens, as in the corpora, but offsets count them."""
    sentences = []
    for start, end in _sentence_bounds(text):
        if _NOT_ONE_TO_ONE.search(text, start, end):
            offsets = [match.span() for match in _TOKEN.finditer(text, start, end)]
            tokens = [text[first:last] for first, last in offsets]
        else:
            offsets = list(zip(range(start, end), range(start + 1, end + 1), strict=True))
            tokens = list(text[start:end])
        if tokens:
            sentences.append(Sentence(tokens, text=text, offsets=offsets))
    return sentences


def _sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _SENTENCE_END.finditer(text):
        if stop.group()[-1] not in _TITLE_ENDS:  # a title such as 《你好！》 ends no sentence
            yield start, stop.end()
            start = stop.end()
    yield start, len(text)


def fold(token: str) -> str:
    """In lower case, with full-width and compatibility forms made plain unless they would grow, as … would."""
    token = _UNSEEN.sub("", token) or token
    folded = unicodedata.normalize("NFKC", token)
    return (folded if len(folded) <= len(token) else token).lower()


class _Keys(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = fold(chr(code))
        return self.setdefault(code, "0" if character.isdecimal() else character[0])


_KEYS = _Keys()


def key_of(text: str) -> str:
    """The spelling of vocabularies and lexicons: folded, in lower case, each digit 0. It keeps the length."""
    return text.translate(_KEYS)


def keys_of(words: Sequence[str]) -> list[str]:
    """`key_of` each word, in one pass. The words hold no line break."""
    return key_of("\n".join(words)).split("\n") if words else []


def spell(sentence: Sentence) -> str:
    """The sentence with exactly one character for each token."""
    text = "".join(sentence.tokens)
    if len(text) != len(sentence) or not all(sentence.tokens):
        if word := next(filter(_is_word, sentence.tokens), None):
            raise sentence.error(
                f"this task takes one character a token, but got {word!r:.30}; "
                "give raw text, or a corpus with a label for each character"
            )
        text = "".join(token[:1] or " " for token in sentence.tokens)
    return key_of(text)


@lru_cache(maxsize=1 << 14)
def _is_word(token: str) -> bool:
    return len(HAN.findall(token)) > 1
