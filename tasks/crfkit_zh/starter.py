"""The starter corpus: model-written clauses, joined at random and filled with names and words."""

import re
from random import Random
from string import ascii_lowercase

from crfkit import Sentence, Splits
from crfkit_lexicons.zh import jieba_entries, starter_sections

TRAIN_SENTENCES, DEV_SENTENCES = 12_000, 300
_SLOT = re.compile(r"\{(\w+)\}")
_NAME_TAGS = ("nr", "nrfg", "nrt", "ns", "nt", "nz", "j")
_COMMON = 50  # the least count in jieba's dictionary of a word that fills a slot

# How each kind of name is made, each pattern with its weight. A slot is a section of the word file, or one of those
# that `_from_jieba` and `_Writer.word` add.
_PATTERNS = {
    "PER": {
        "{surname}{given}": 4,
        "{surname}{given}{given}": 6,
        "{listed_person}": 4,
        "{person}": 2,
        "{foreigner}": 3,
        "{foreigner}·{foreigner}": 1,
    },
    "LOC": {
        "{country}": 5,
        "{city}": 5,
        "{city}市": 1,
        "{province}": 1,
        "{province}省": 1,
        "{brand_part}{given}县": 1,
        "{landmark}": 4,
        "{listed_place}": 3,
        "{brand_part}{brand_part}{place_ending}": 1,
    },
    "LOC_short": {"{short_country}": 1},
    "ORG": {
        "{organisation}": 6,
        "{body}": 4,
        "{country}队": 1,
        "{province}省{office_ending}": 1,
        "{brand}": 4,
        "{brand}{company_ending}": 2,
        "{brand_part}{brand_part}{trade}{company_ending}": 2,
        "{city}{brand_part}{brand_part}{trade}{company_ending}": 1,
        "{brand_part}{brand_part}{trade}": 1,
        "{given}{brand_part}{n}{trade}{company_ending}": 1,
        "{city}{n}{company_ending}": 1,
        "{city}{institution_ending}": 2,
        "{city}市{office_ending}": 1,
        "{country}{trade}协会": 1,
        "中国{trade}": 1,
        "{listed_organisation}": 3,
    },
    # Real text has far more kinds of context than the clauses, so names also stand among words drawn at random.
    "jumble": {
        "{any}": 1,
        "{any}{any}": 2,
        "{any}{any}{any}": 2,
        "{any}{any}{any}{any}{any}": 1,
        "{any}{plain}{any}": 1,
    },
    "time": {"{day}": 5, "{month}月{date}日": 2, "{year}{month}月": 1},
}
_NUMBERS = {"num": (1, 120), "month": (1, 12), "date": (1, 28)}


def starter_corpus() -> Splits:
    """Always the same. Dev is made from the same clauses and names, so its score says little about real text."""
    writer = _Writer(Random(0))
    sentences = [writer.sentence(number) for number in range(1, TRAIN_SENTENCES + DEV_SENTENCES + 1)]
    return Splits(sentences[:TRAIN_SENTENCES], sentences[TRAIN_SENTENCES:])


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.words = starter_sections("words")
        self.words |= _from_jieba(set(self.words["surname"]))
        sections = starter_sections("clauses")
        self.openers = sections.pop("openers")
        self.jumbles = sections.pop("jumbles")
        self.clauses = [clause for section in sections.values() for clause in section]

    def sentence(self, number: int) -> Sentence:
        random = self.random
        opener = random.choice(self.openers) if random.random() < 0.25 else ""
        sections = random.choices((self.clauses, self.jumbles), (2, 1), k=random.choice((1, 1, 2, 2, 3)))
        clauses = "，".join(map(random.choice, sections))
        tokens: list[str] = []
        labels: list[str] = []
        for index, part in enumerate(_SLOT.split(opener + clauses + random.choice(("。", "。", "。", "！", "？", "")))):
            text = self.word(part) if index % 2 else part
            tokens += text
            kind = part.partition("_")[0]
            is_name = index % 2 and kind.isupper()
            labels += [f"B-{kind}", *[f"I-{kind}"] * (len(text) - 1)] if is_name else ["O"] * len(text)
        return Sentence(tokens, labels, origin=f"starter corpus:{number}")

    def word(self, slot: str) -> str:
        if slot in _PATTERNS:
            [pattern] = self.random.choices(list(_PATTERNS[slot]), list(_PATTERNS[slot].values()))
            return _SLOT.sub(lambda inner: self.word(inner[1]), pattern)
        if slot == "latin":
            return "".join(self.random.choices(ascii_lowercase + "aeiou" * 2, k=self.random.randint(2, 12)))
        if slot == "year":
            return f"{self.random.randint(1950, 2024)}年"
        return str(self.random.randint(*_NUMBERS[slot])) if slot in _NUMBERS else self.random.choice(self.words[slot])


def _from_jieba(surnames: set[str]) -> dict[str, list[str]]:
    """Words for the slots. jieba's tags for names are often wrong, so a name must also look like one."""
    found: dict[str, list[str]] = {}
    for word, count, tag in zip(*jieba_entries(), strict=True):
        if count >= _COMMON and tag not in _NAME_TAGS:
            found.setdefault("any", []).extend([word] * round((count / _COMMON) ** 0.75))
        if tag in ("n", "v", "a", "d") and count >= _COMMON:
            slot = tag
        elif tag == "nr" and len(word) == 3 and word[0] in surnames and count < 100:
            slot = "listed_person"
        elif tag == "ns" and 3 <= len(word) <= 5 and word[-1] in "市县区镇州岛河山":
            slot = "listed_place"
        elif (
            tag == "nt" and len(word) > 4 and word.endswith(("大学", "学院", "公司", "集团", "银行", "协会", "研究所"))
        ):
            slot = "listed_organisation"
        else:
            continue
        found.setdefault(slot, []).append(word)
    return found
