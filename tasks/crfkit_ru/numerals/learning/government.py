"""Counts which case follows each word, in tagged text, and writes the packaged table of government.

    CRFKIT_DATA=FOLDER python -m crfkit_ru.numerals.learning.government

A model's features read the table, so rebuild the ready model after it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import crfkit_lexicons.ru.numerals
from crfkit import write_then_rename
from crfkit_ru.numerals.features.syntax import GOVERNED_CASES, SHORT_PREPOSITIONS
from crfkit_ru.numerals.grammar.forms import CASES
from crfkit_ru.numerals.grammar.words import VERBS, word
from crfkit_ru.numerals.learning import corpora
from crfkit_ru.numerals.learning.treebank import Token, tokens_of

TABLE = Path(crfkit_lexicons.ru.numerals.__file__).with_name("government.tsv")
_HEADER = """\
# Made by crfkit_ru.numerals.learning.government from the corpora that the ready model's card names. CC BY-SA 4.0.
# Six digits from 0 (hardly ever) to 4 (nearly always) say how often the noun phrase after a word, or after a word and a
# preposition, is in the nominative, genitive, dative, accusative, instrumental and prepositional. Then come the words.
"""
_FEWEST_USES = 3
_LEVELS = (0.08, 0.3, 0.55, 0.8)
_REACH = 4  # tokens from a verb to its preposition


def governed(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    """Each word that a noun phrase follows, with the phrase's case."""
    for position, token in enumerate(tokens):
        case, first = token.features.get("Case"), position
        if token.pos != "NOUN" or case not in CASES:
            continue
        while first and tokens[first - 1].pos in ("ADJ", "DET") and tokens[first - 1].features.get("Case") == case:
            first -= 1
        before = word(tokens[first - 1].text) if first else None
        if before is None or tokens[first - 1].pos == "NUM":
            continue
        if before.pos in ("NOUN", "COMP", *VERBS):
            yield before.lemma, case
        elif before.pos == "PREP" and len(GOVERNED_CASES.get(before.text, ())) > 1:
            preposition = SHORT_PREPOSITIONS.get(before.text, before.text)
            yield from ((f"{lemma}+{preposition}", case) for lemma in _governors(tokens[: first - 1]))


def _governors(tokens: Sequence[Token]) -> Iterator[str]:
    for distance, token in enumerate(reversed(tokens[-_REACH:])):
        here = word(token.text)
        if not token.text.isalpha():
            return
        if here.pos in VERBS or (here.pos == "NOUN" and not distance):
            yield here.lemma
        if here.pos in VERBS:
            return


def table_lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, case in pairs:
        counts[key][case] += 1
    keys_by_levels = defaultdict(list)
    for key, cases in sorted(counts.items()):
        if cases.total() >= _FEWEST_USES:
            # One more use, of no case, keeps a rare word from looking certain.
            levels = (sum(cases[case] / (cases.total() + 1) > limit for limit in _LEVELS) for case in CASES)
            keys_by_levels["".join(map(str, levels))].append(key)
    return [
        f"{levels}\t{' '.join(keys[start : start + 10])}\n"
        for levels, keys in sorted(keys_by_levels.items())
        for start in range(0, len(keys), 10)
    ]


def main() -> None:
    sentences = [*corpora.treebanks(), *corpora.tagged(corpora.modern_text()), *corpora.tagged(corpora.classics())]
    lines = table_lines(pair for sentence in sentences for pair in governed(tokens_of(sentence)[1]))
    with write_then_rename(TABLE) as path:
        path.write_text(_HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
