"""Writes the packaged table of frequent words, which spares most look-ups in the dictionary.

    CRFKIT_DATA=FOLDER python -m crfkit_ru.numerals.learning.frequent

Run it after any change to how `grammar/words.py` reads the dictionary. The table changes no result.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import crfkit_lexicons.ru.numerals
from crfkit import write_then_rename
from crfkit_ru.numerals.grammar.words import analysed, packed
from crfkit_ru.numerals.learning import corpora

TABLE = Path(crfkit_lexicons.ru.numerals.__file__).with_name("frequent.tsv")
_HEADER = """\
# Made by crfkit_ru.numerals.learning.frequent from pymorphy3's OpenCorpora dictionary. CC BY-SA.
# The words of a row share how many letters to drop and what to add for the lemma, and their grammar.
"""


def table_lines(words: Iterable[str]) -> list[str]:
    rows = defaultdict(list)
    for text in sorted(words):
        if (found := analysed(text, capital=False)).known:
            stem = max(size for size in range(len(text) + 1) if found.lemma.startswith(text[:size]))
            rows[f"{len(text) - stem};{found.lemma[stem:]};{packed(found)}"].append(text)
    return [f"{shared}\t{' '.join(texts)}\n" for shared, texts in sorted(rows.items())]


def main() -> None:
    # Not NEREL, whose sentences the benchmark of speed reads.
    texts = [*(sentence.text or "" for sentence in corpora.treebanks()), *corpora.unlabelled()]
    counts = Counter(word for text in texts for word in re.findall(r"\b[а-я]+\b", text.lower().replace("ё", "е")))
    with write_then_rename(TABLE) as path:
        path.write_text(_HEADER + "".join(table_lines(word for word in counts if counts[word] > 1)), encoding="utf-8")


if __name__ == "__main__":
    main()
