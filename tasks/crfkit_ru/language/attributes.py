"""The word-level features that morphology, chunks and time choose from."""

from operator import attrgetter

from crfkit.features import Feature, word
from crfkit_ru.language.words import describe


def _described(path: str) -> Feature:
    get = attrgetter(path)
    return word(lambda token: get(describe(token)), path.rpartition(".")[2])


def suffix(size: int) -> Feature:
    return word(lambda token: describe(token).form[-size:], f"suffix{size}")


form = _described("form")
shape = _described("shape")
lemma = _described("lemma")
tag = _described("profile.tag")
pos = _described("profile.pos")
role = _described("profile.role")
all_pos = _described("profile.all_pos")
cases = _described("profile.cases")
naming = _described("profile.naming")
