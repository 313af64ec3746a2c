"""What the cells of one column look like."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from crfkit.data.schemes import OUTSIDE, detect_scheme, split_label, standard_spelling
from crfkit.data.tokenizer import is_unspaced
from crfkit.formats.cells import OPEN, parse_list, split_sequence

_PLACEHOLDERS = frozenset(("", "_", "-", OPEN))
_PHRASE_TYPES = frozenset(("NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "AP"))
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_PLAINLY_A_LABEL = re.compile(r"^[BI][-_][^\W\d]|[A-Z]{2}|^S[-_][^\W\d]")
_EXPONENT = re.compile(r"[0-9.]+[eE][-+][0-9]+")
_HASH = re.compile(r"[0-9a-f-]{16,}")
_NUMBER = re.compile(r"[0-9]+(?:[-.,:][0-9]+)*")
# With 0 for each number: doc0, train-0 or Sentence: 0, but not a code such as A0 or word_0.
_ID_PATTERN = re.compile(r"(?:^(?:id|doc|sent|sentence|row|line|[dqs]) ?|(?<!word)(?<!token)[-_:#/] ?)0", re.I)
_LONGEST_UNSPACED_WORD = 7


def span_label(cell: str) -> str | None:
    """The cell as O or a label such as B-PER, if it is one in any spelling. Of alternatives, the first."""
    first = cell.partition("|")[0]
    return standard_spelling(first) if len(first) < 100 else None


def is_prose(cell: str) -> bool:
    """Whether the cell holds several words."""
    text = cell.strip()[:200]
    if " " in text or "\xa0" in text or "\n" in text:
        return any(map(str.isalpha, text))
    if not any(map(is_unspaced, text)):
        return False
    return len(text) > _LONGEST_UNSPACED_WORD or any(sign in text for sign in "，。！？；")


class Column:
    """A sample of a column's cells. `name` is empty where the table has no header."""

    def __init__(self, name: str, cells: Sequence[str], index: int = 0) -> None:
        self.name = name
        self.cells = cells
        self.index = index

    def __str__(self) -> str:
        return f"{self.name!r:.40}" if self.name else f"column {self.index + 1}"

    @cached_property
    def values(self) -> Counter[str]:
        """How often each value occurs, leaving out those that say nothing."""
        return Counter(cell for cell in map(str.strip, self.cells) if cell not in _PLACEHOLDERS)

    def fraction(self, test: Callable[[str], object]) -> float:
        return sum(count for value, count in self.values.items() if test(value)) / max(self.values.total(), 1)

    @cached_property
    def span_types(self) -> Counter[str]:
        """The types of its span labels, if it is a column of those."""
        labels = {value: span_label(value) for value in self.values}
        types = Counter[str]()
        for value, label in labels.items():
            if label and (span_type := split_label(label)[1]):
                types[span_type] += self.values[value]
        # Codes such as S-104 and words such as e-mail are no labels.
        is_anchored = OUTSIDE in self.values or any(map(_PLAINLY_A_LABEL.search, self.values))
        is_mostly_labels = self.fraction(lambda value: labels[value] or value == "o") > 0.7
        return types if is_anchored and is_mostly_labels and not self.is_label_sequences else Counter()

    @cached_property
    def is_all_outside(self) -> bool:
        return set(self.values) == {OUTSIDE}

    @cached_property
    def is_spans(self) -> bool:
        """Whether it marks spans: by labels with a type, by bare B and I, or by bare types among many O."""
        if self.span_types or (self.fraction(OUTSIDE.__eq__) >= 0.5 and not self.is_label_sequences):
            return True
        return all(len(value) == 1 for value in self.values) and detect_scheme(self.values) is not None

    @cached_property
    def has_entities(self) -> bool:
        """Whether it marks spans other than syntactic chunks and words, which often serve as features."""
        chunk_labels = sum(self.span_types[name] for name in _PHRASE_TYPES)
        return 2 * chunk_labels < self.span_types.total()

    @cached_property
    def is_tags(self) -> bool:
        """Whether the cells could be labels: written as tags are, or few and repeated."""
        if self.is_spans or self.is_upper_case:
            return True
        return 0 < 3 * len(self.values) <= 2 * self.values.total() and not self.is_prose

    @cached_property
    def is_upper_case(self) -> bool:
        return self.fraction(lambda value: re.split(r"[|=:,]", value)[0].isupper() and " " not in value) > 0.6

    @cached_property
    def is_integers(self) -> bool:
        return self.fraction(_INTEGER.fullmatch) == 1

    @cached_property
    def is_mostly_numbers(self) -> bool:
        return self.fraction(lambda value: _NUMBER.fullmatch(value) or _EXPONENT.fullmatch(value)) > 0.7

    @cached_property
    def is_ids(self) -> bool:
        """Whether all cells are numbers, hashes, or one pattern with numbers in it, such as `doc-12` or a date."""
        if self.fraction(_HASH.fullmatch) == 1:
            return True
        patterns = {_NUMBER.sub("0", value[:100].removeprefix("-")) for value in self.values}
        if len(patterns) != 1:
            return False
        (pattern,) = patterns
        if not any(map(str.isalpha, pattern)):
            return "0" in pattern
        is_orderly = self.run_count == len(self.values) and pattern.count(" ") < 2
        return is_orderly and _ID_PATTERN.search(pattern) is not None

    @cached_property
    def counts_up(self) -> bool:
        """Whether it numbers the rows, straight through or from 0 or 1 in each sentence."""
        if not all(map(_INTEGER.fullmatch, self.cells)):
            return False
        steps = [(after - before, after) for before, after in pairwise(map(int, self.cells))]
        return any(step == 1 for step, _ in steps) and all(step == 1 or after in (0, 1) for step, after in steps)

    @cached_property
    def restarts(self) -> bool:
        """Whether it numbers the tokens of each sentence."""
        return self.counts_up and len(self.values) < len(self.cells) and not self.is_runs

    @cached_property
    def run_count(self) -> int:
        """How many runs of one value it has. An empty cell continues the run."""
        return sum(1 for _ in groupby(filter(None, map(str.strip, self.cells))))

    @cached_property
    def is_runs(self) -> bool:
        """Whether each value holds for some rows and never returns, as the number of a sentence does."""
        return 0 < self.run_count == len(self.values) < len(self.cells)

    @cached_property
    def is_prose(self) -> bool:
        return self.fraction(is_prose) > 0.5 and not (self.is_ids or self.is_lists or self.is_spans)

    @cached_property
    def is_lists(self) -> bool:
        first = [cell for cell in self.cells[:50] if cell.strip()]
        return 2 * sum(parse_list(cell) is not None for cell in first) > len(first)

    @cached_property
    def is_label_sequences(self) -> bool:
        """Whether a cell holds the span labels of a whole sentence."""
        sequences = [split_sequence(cell) for cell in self.cells[:50]]
        parts = [part for sequence in sequences for part in sequence]
        if not any(len(sequence) > 1 and all(map(span_label, sequence)) for sequence in sequences):
            return False
        return sum(span_label(part) is not None for part in parts) > 0.8 * len(parts) and not self.is_lists

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.cells)) / max(len(self.cells), 1)

    def marks_same_spans(self, other: "Column") -> bool:
        """Whether the two give each token the same span type, in whatever scheme."""

        def types(column: Column) -> list[str]:
            return [split_label(span_label(cell) or f"-{cell}")[1] for cell in column.cells]

        return types(self) == types(other)


def are_tagged_phrases(columns: Sequence[Column]) -> bool:
    """Whether the rows are as "New York<tab>PROPN": tokens of a word or two, which might pass for texts."""
    is_short = all(len(cell.split()) <= 2 and not is_prose(cell.replace(" ", "")) for cell in columns[0].values)
    return len(columns) > 1 and is_short and (columns[-1].is_upper_case or set(columns[-1].cells) == {OPEN})


def columns_of(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Column]:
    cells = list(zip(*rows, strict=True)) or [()] * len(names)
    return [Column(name, cells[index], index) for index, name in enumerate(names)]
