"""What a token looks like."""

import re
import unicodedata

from crfkit_ru.language.dictionary import analyse

_KINDS = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "lower": r"[а-я]+(?:-[а-яА-Я]+)*",
            "initial": r"[А-ЯA-Z]\.",
            "title": r"[А-Я](?:[а-я]+|(?=-))(?:-[а-яА-Я]+)*|[А-Я]",
            "upper": r"[А-Я]+(?:-[А-Я]+)*",
            "dotted": r"[а-яА-Я]+\.",
            "year": r"1[0-9]{3}|20[0-9]{2}",
            "day": r"0?[1-9]|[12][0-9]|3[01]",
            "integer": r"[0-9]+(?:[ _][0-9]{3})*",
            "date": r"[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{2,4}",
            "clock": r"[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9])?",
            "number": r"[-+]?[0-9][0-9.,:/_ -]*%?",
            "suffixed": r"[0-9][0-9.,%]*-?[а-я]{1,3}",
            "compound": r"[0-9][0-9.,%]*-[а-я-]+",
            "roman": r"[IVXLХ]+",
            "link": r"(?:https?://|www\.).*",
            "mention": r"@\w.*",
            "hashtag": r"#.*[а-яА-Я].*",
            "latin_hashtag": r"#\w.*",
            "dash": r"[-–—−]+",
            "bracket": r"\)",
            "punctuation": r"[.,:;!?…]+|[\"'`«»„“”‘’]+|[(\[\]{}]|(?:&(?:quot|lt|gt|#39);)+",
            "smile": r"[:;=]?-?[()]+\.*|[:;=]-?[DP3*]",
            "mixed": r".*[а-яА-Я].*",
            "latin_upper": r"[A-Z][A-Z0-9.&-]*",
            "latin_title": r"[A-Z].*",
        }.items()
    ),
    re.DOTALL,
)
NUMBER_SHAPES = frozenset({"year", "day", "integer", "number", "date", "clock", "suffixed", "roman"})
_SAME_SIGNS = {"``": '"', "''": '"', "&#39;&#39;": '"', "&quot;": '"', "--": "—", "–": "—", "−": "-"}
_SAME_SIGNS |= dict.fromkeys("«»„“”", '"')
_STRETCHED = re.compile(r"([а-я])\1\1+")


def shape(token: str) -> str:
    """One of the kinds above, or else latin, emoji, symbol or sign."""
    if match := _KINDS.fullmatch(token):
        return str(match.lastgroup)
    if any(map(str.isalpha, token)):
        return "latin"
    if token.endswith("\u20e3"):  # a digit on a key cap
        return "emoji"
    category = unicodedata.category(token[:1] or " ")
    if category in ("So", "Cn") and token[0] > "\u2200":
        return "emoji"
    return "symbol" if category in ("Sc", "Sm", "So") or token == "%" else "sign"


def normal_form(token: str, kind: str) -> str:
    """One spelling for tokens that behave alike: lower case, one quotation mark, and no letter drawn out."""
    if kind in ("year", "date", "clock", "link", "mention", "emoji", "smile"):
        return f"<{kind}>"
    if kind in ("punctuation", "dash"):
        return _SAME_SIGNS.get(token) or token[:3]
    lower = token.lower()
    return _STRETCHED.sub(r"\1", lower) if _STRETCHED.search(lower) and not analyse(lower)[0].known else lower
