"""Chinese text as one token per character, and the spelling under which characters are looked up."""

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
# Signs that are always pictures, and the marks that turn another sign into one. ○ and ① are neither.
_EMOJI = re.compile(
    "[\u231a\u231b\u23e9-\u23fa\u2600-\u2775\u2794-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f\u20e3]"
)
_GAP = re.compile(f"[\\s{_INVISIBLE}{_SELECTORS}]")
_SPACED_PUNCTUATION = re.compile(r"\s[，。、；：！？,]")
_ONE_CHARACTER_WORD = re.compile(rf"(?<!\S){HAN.pattern}\s")
_SPACE = re.compile(r"\s")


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


def without_gaps(text: str) -> str:
    """The text as a lexicon matches it: without the spaces and invisible signs that are no tokens."""
    return _GAP.sub("", text)


def emoji_positions(sentence: Sentence) -> list[int]:
    """The tokens that are emoji."""
    if not _EMOJI.search("".join(sentence.tokens)):
        return []
    return [position for position, token in enumerate(sentence.tokens) if _EMOJI.search(token) and not HAN.match(token)]


def positions_after_spaces(sentence: Sentence) -> list[int]:
    """The Han characters that a space separates from the Han character before, as in 北京 上海.

    A space between two characters that each stand alone is only spacing, as in 北 京 or a padded name like 张 伟.
    So are the spaces of a segmenter's output, which also sets off punctuation and words of one character.
    """
    text, offsets = sentence.text, sentence.offsets
    if not text or not offsets or not _SPACE.search(text, offsets[0][0], offsets[-1][1]):
        return []
    written = text[offsets[0][0] : offsets[-1][1]]
    if _SPACED_PUNCTUATION.search(written) and _ONE_CHARACTER_WORD.search(written):
        return []
    is_han = [bool(HAN.match(token)) for token in sentence.tokens]
    spaced = []
    joined: set[int] = set()
    for position in range(1, len(sentence)):
        if is_han[position - 1] and is_han[position]:
            if _SPACE.search(text, offsets[position - 1][1], offsets[position][0]):
                spaced.append(position)
            else:
                joined.update((position - 1, position))
    return [position for position in spaced if position - 1 in joined or position in joined]


def inside_latin_words(sentence: Sentence) -> list[bool]:
    """For each token, whether it continues a run of Latin letters and digits that has no space in it."""
    is_latin = [token.isascii() and token.isalnum() for token in sentence.tokens]
    offsets = sentence.offsets
    return [
        position > 0
        and is_latin[position]
        and is_latin[position - 1]
        and (not offsets or offsets[position - 1][1] == offsets[position][0])
        for position in range(len(sentence))
    ]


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
        if word := next(filter(is_word, sentence.tokens), None):
            raise sentence.error(
                f"this task takes one character per token, but got {word!r:.30}; give raw text, or a list of characters"
            )
        text = "".join(token[:1] or " " for token in sentence.tokens)
    return key_of(text)


@lru_cache(maxsize=1 << 14)
def is_word(token: str) -> bool:
    """Whether the token has several Han characters."""
    return len(HAN.findall(token)) > 1
