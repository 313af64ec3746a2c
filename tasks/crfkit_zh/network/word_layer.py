"""What the lexicon adds to each character: ExSoftword's flags, SoftLexicon's pooled sets, or a lattice's words."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit import CrfkitError
from crfkit.neural import Bags, Inputs, State, dropout
from crfkit_zh.files import read_lines
from crfkit_zh.lexicon import NONE, Lexicon
from crfkit_zh.network.word_table import WordTable
from crfkit_zh.settings import ZhSettings
from crfkit_zh.text import HAN, spell, split_text
from crfkit_zh.vectors import Vectors
from crfkit_zh.word_lists import Entry, added_word, read_word_lists
from crfkit_zh.word_sets import ex_softword, set_count, word_sets

LEAST_TO_LEARN = 2  # occurrences in training that earn a word a vector of its own
# An added word is most likely a name: "nz" is jieba's tag for one of no particular kind.
_ADDED_TAG, _ADDED_FREQUENCY = "nz", 50
_LONGEST_VECTOR_WORD = 20


def gather_entries(settings: ZhSettings, sources: Sequence[Vectors]) -> dict[str, Entry]:
    """The word lists, and the Chinese words of the vectors. Their Latin words would match inside any other."""
    words = (word for source in sources for word in source.rows if len(word) == 1 or HAN.search(word))
    entries = dict.fromkeys((word for word in words if len(word) <= _LONGEST_VECTOR_WORD), Entry())
    if sources and not entries:
        raise CrfkitError(f"{settings.word_vectors[0]} has no vector for any Chinese word; give another file")
    return entries | read_word_lists(settings.lexicon or (() if sources else ["jieba"]))


class WordLayer(nn.Module):
    def __init__(self, settings: ZhSettings, lexicon: Lexicon, table: WordTable | None) -> None:
        super().__init__()
        self.settings, self.lexicon, self.table = settings, lexicon, table
        sets = set_count(settings) if settings.distinct_sets else 1
        self.size = 5 if table is None else sets * table.size

    @classmethod
    def build(cls, settings: ZhSettings, entries: Mapping[str, Entry], sources: Sequence[Vectors]) -> "WordLayer":
        table = None if settings.lexicon_features == "exsoftword" else WordTable.build(settings, entries, sources)
        layer = cls(settings, Lexicon.build(list(entries)), table)
        lines = (line for name in settings.unlabelled for _, line in read_lines(Path(name)))
        layer.lexicon.count(spell(sentence) for line in lines for sentence in split_text(line))
        return layer

    def observe(self, train: Sequence[str], dev: Sequence[str]) -> None:
        """Count the words of the training and dev texts."""
        self.lexicon.count([*train, *dev])
        if self.table and (self.settings.learn_words or not self.table.tables):
            counts = np.bincount(self.lexicon.match(train).words, minlength=1)
            self.table.learn(np.flatnonzero(counts >= LEAST_TO_LEARN))
        if self.table:
            self.table.learn(np.array([NONE]))

    def state(self) -> State:
        state = State().put("lexicon", self.lexicon.state())
        return state.put("table", self.table.state()) if self.table else state

    @classmethod
    def from_state(cls, settings: ZhSettings, state: State) -> "WordLayer":
        table = WordTable(settings, state.part("table")) if "table" in state.values else None
        return cls(settings, Lexicon.from_state(state.part("lexicon")), table)

    def add_words(self, lines: Iterable[str]) -> None:
        """A word that the lexicon has already changes only if it comes with a tag."""
        tags = self.table.tags if self.table else []
        given = dict(added_word(line, tags) for line in lines if line.strip())
        first_new = len(self.lexicon)
        ids = self.lexicon.add(list(given))
        changed = {word: own for word, own in zip(given, ids, strict=True) if own >= first_new or given[word]}
        if self.table and changed:
            default = _ADDED_TAG if _ADDED_TAG in tags else ""
            entries = {word: Entry(_ADDED_FREQUENCY, given[word] or default) for word in changed}
            self.table.describe(np.array(list(changed.values())), entries)

    def prepare(self, texts: Sequence[str]) -> Inputs:
        matches, size = self.lexicon.match(texts), sum(map(len, texts))
        if self.table is None:
            return {"flags": ex_softword(matches, size)}
        if self.settings.lexicon_features == "softlexicon":
            return {"sets": word_sets(matches, size, self.lexicon.counts, self.settings)}
        longer = np.flatnonzero(matches.lengths > 1)
        longer = longer[matches.starts[longer].argsort(kind="stable")]
        bounds = matches.starts[longer].searchsorted(np.arange(size + 1))
        return {"opening": Bags(bounds, np.stack([matches.words[longer], matches.lengths[longer]], axis=1))}

    def forward(self, inputs: Inputs) -> Tensor:
        """(characters, size)."""
        if self.table is None:
            return inputs["flags"]
        sets = inputs["sets"]
        table, rows = self.table.table_for(sets.ids)
        pooled = functional.embedding_bag(
            rows,
            table,
            sets.bounds,
            mode="sum",
            per_sample_weights=sets.weights,
            include_last_offset=True,
        ).view(-1, set_count(self.settings), self.table.size)
        return pooled.flatten(1) if self.settings.distinct_sets else pooled.sum(1)

    def lattice_words(self, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
        """The vector, first character and length of each word of two or more characters."""
        assert self.table
        words, lengths = inputs["opening"].ids.unbind(1)
        starts = torch.repeat_interleave(inputs["opening"].bounds.diff())
        table, rows = self.table.table_for(words)
        return dropout(table.index_select(0, rows), self.settings.dropout, self.training), starts, lengths
