"""What a token's place in its sentence says of its part of speech."""

from collections.abc import Sequence

from crfkit_ru.language.words import Word

_OPENERS = (".", "!", "?", "...", ":", "—", "-", "(", "<emoji>", "<mention>", "<smile>", ")")
_PLACES = {**dict.fromkeys(_OPENERS, "open"), ",": "comma", '"': "quote"}  # by the token before
_CAPITALS = frozenset({"title", "upper"})
_MAY_BE_NAMES = frozenset({"noun", "modifier", "PROPN", "X"})


def place(tokens: Sequence[str], words: Sequence[Word]) -> list[str | None]:
    """What a capital letter may mean here. It means little in verse, and its absence little in a careless post."""
    capitals = []
    style = "careless" if words and words[0].shape == "lower" else None
    for at, word in enumerate(words):
        if word.shape in _CAPITALS:
            where = _PLACES.get(words[at - 1].form, "mid") if at else "first"
            capitals.append((at, word.shape, where))
            if where in ("mid", "comma") and word.profile.role not in _MAY_BE_NAMES:
                style = "verse"
    found = [style] * len(words)
    for at, shape, where in capitals:
        found[at] = f"{shape} {where} {style}"
    if ")" in tokens:
        _mark_smiles(tokens, found)
    return found


def _mark_smiles(tokens: Sequence[str], found: list[str | None]) -> None:
    """A bracket that closes nothing is a smile."""
    depth = 0
    for at, token in enumerate(tokens):
        if token == ")" and not depth:
            found[at] = "unopened"
        depth = max(depth + (token == "(") - (token == ")"), 0)
