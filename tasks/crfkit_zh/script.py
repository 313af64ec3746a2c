"""Traditional characters, which models read as simplified ones. Only features see the result."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

# More of a simplified corpus's vocabulary than this is never traditional, though social media have a little.
_MAX_STRAY_TRADITIONAL = 0.05


def simplify(text: str) -> str:
    """The text in simplified characters, one for one.

    Text within GB 2312, the standard set of simplified characters, stays as it is. That set has 於, 後 and 乾, which
    are traditional forms only among other traditional characters.
    """
    return _convert(text) if _beyond_gb2312().search(text) else text


def has_traditional(vocabulary: Collection[str]) -> bool:
    """Whether these characters or words come from text of which a real part was traditional."""
    return sum(simplify(key) != key for key in vocabulary) > _MAX_STRAY_TRADITIONAL * len(vocabulary)


def _convert(text: str) -> str:
    # OpenCC is given only the runs of Han characters, since it takes no NUL and no lone surrogate.
    return re.sub("[\u3400-\u9fff\U00020000-\U000323af]+", _convert_run, text)


def _convert_run(run: re.Match[str]) -> str:
    converted = _converter().convert(run.group())
    return converted if len(converted) == len(run.group()) else "".join(_converter().convert(c)[0] for c in run.group())


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@cache
def _beyond_gb2312() -> re.Pattern[str]:
    """Matches a Han character that GB 2312 lacks."""
    han = "".join(map(chr, range(0x4E00, 0xA000)))
    standard = han.encode("gb2312", "ignore").decode("gb2312")
    others = han.translate(dict.fromkeys(map(ord, standard)))
    return re.compile(f"[\u3400-\u4dbf{others}\U00020000-\U000323af]")
