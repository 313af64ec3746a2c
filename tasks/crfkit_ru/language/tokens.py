"""Tokens as the Russian UD treebanks cut them, since the models learn from those."""

import re
from collections.abc import Iterable, Iterator

from crfkit_lexicons.ru import word_classes
from crfkit_ru.language.dictionary import analyse


def _any_of(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(sorted(set(words), key=lambda word: (-len(word), word)))})"


_ABBREVIATIONS = word_classes("abbreviations")
_CERTAIN = (word for kind, words in _ABBREVIATIONS.items() if kind.isupper() for word in words)
_LETTER = r"[^\W\d_]"
_ALNUM = r"[^\W_]"
_STOP = r"\.(?!\.)"
_EMOJI = "[\u2600-\u27bf\U0001f000-\U0001faff]"
_TOKEN = re.compile(
    "|".join(
        [
            r"[а-яА-Я]++(?![-.\w@'’])",  # most tokens end here
            r"(?:https?://|www\.)[^\s<>«»\"]*[^\s<>«»\".,;:!?)\]]",
            r"[a-zA-Z0-9][\w.+-]{0,63}@[a-zA-Z0-9-]{1,63}(?:\.[a-zA-Z]{2,63})+",
            r"[@#]\w+(?:[-@.]\w+)*",
            rf"(?:{_ALNUM}{{1,63}}\.){{1,3}}(?:ru|com|org|net|info|ua|рф|ру|Ру|РУ)\b",
            r"(?:[A-Z]\.){2,}",
            rf"(?={_LETTER}{{1,5}}\.)(?:{_any_of(_CERTAIN)}{_STOP}"
            rf"|{_any_of(_ABBREVIATIONS['ambiguous'])}\.(?= ?[а-я\d,)])"
            rf"|{_any_of(_ABBREVIATIONS['named'])}\.(?= ?[А-Я])"
            rf"|[яЯ]\.(?= ?[А-Я]\.)|(?<=\. )Я\.(?= ?[А-Я])|(?![яЯ]){_LETTER}{_STOP})",
            "[0-9#*]\u20e3",
            r"\+\d+(?:-\d+){2,}|\+\d{10,}",
            # A number, with an ending or the rest of a compound: 19:30, 2,5, 90-х, 5%-й, 37-летний, 5й, 3D.
            rf"\d+(?:[.,:/]\d+)*(?:%?-{_LETTER}+(?:-{_LETTER}+)*|(?:[ыо]?[йех]|ая|ти|го|му)\b|[a-zA-Z]{_ALNUM}*)?",
            rf"(?P<word>{_LETTER}\w*(?:[-'’@]{_LETTER}\w*)*)",
            r"[:;=]-?(?:\)+|\(+|[DP]\b)(?!\w)|\)+|\({2,}(?!\w)",
            r"\.{2,}|[!?]+\.{2}(?!\.)|[!?]+|-{2,}|``|''|&(?:quot|lt|gt|amp|#39);",
            rf"{_EMOJI}+|_+|~+|=+",
            r"\S",
        ]
    )
)
_PARTICLES = frozenset({"то", "таки", "ка", "де"})


def token_offsets(plain: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The tokens of a stretch of folded text. Every character but white space is in one."""
    open_brackets = 0
    for match in _TOKEN.finditer(plain, start, end):
        token = match[0]
        first, last = match.span()
        if token == "(":
            open_brackets += 1
        elif token[0] == ")":
            # Brackets that close nothing are a smile, which is one token.
            while open_brackets and first < last:
                yield first, first + 1
                open_brackets -= 1
                first += 1
        if match.lastgroup and token.count("-") == 1 and _is_two_words(token):
            hyphen = first + token.index("-")
            yield from ((first, hyphen), (hyphen, hyphen + 1), (hyphen + 1, last))
        elif first < last:
            yield first, last


def _is_two_words(token: str) -> bool:
    """A word with a particle (делать-то) or a range (два-три), as opposed to a compound."""
    left, right = token.lower().split("-")
    if analyse(token)[0].known:
        return False
    return right in _PARTICLES or analyse(left)[0].pos == analyse(right)[0].pos == "NUMR"
