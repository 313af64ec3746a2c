"""What the lexicon adds to each character: ExSoftword's flags, SoftLexicon's pooled sets, or a lattice's words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit import CrfkitError, Sentence
from crfkit.neural import Bags, Inputs, State, dropout
from crfkit_zh.lexicon import NONE, Lexicon
from crfkit_zh.network.known_names import KnownNames, is_distinctive, span_types
from crfkit_zh.network.word_table import WordTable
from crfkit_zh.packing import pack, unpack
from crfkit_zh.settings import ZhSettings
from crfkit_zh.tags import LAC_TYPES, OTHER_NAME, PARTS_OF_SPEECH, jieba_tag, types_of_tag
from crfkit_zh.trie import Indices, Matches, codes_of
from crfkit_zh.vectors import Vectors
from crfkit_zh.vocabulary import Vocabulary
from crfkit_zh.word_lists import Entry, read_entries
from crfkit_zh.word_sets import ex_softword, set_count, word_sets

LEAST_TO_LEARN = 2  # occurrences in training that earn a word a learned vector
_ADDED_FREQUENCY = 50  # of an added word that comes without a count


class WordLayer(nn.Module):
    """A list of names often holds every name of the training data, and a network would learn to find no others.

    So training hides some matches of the listed words. `stand_ins` has a row for each: its id, and the id that takes
    its place, which is the same word as the general dictionaries describe it, or NONE if they lack it.
    """

    def __init__(
        self, settings: ZhSettings, lexicon: Lexicon, table: WordTable | None, stand_ins: Indices, names: KnownNames
    ) -> None:
        super().__init__()
        self.settings = settings
        self.lexicon = lexicon
        self.table = table
        self.stand_ins = stand_ins
        self.names = names
        self.recurs = np.zeros(len(stand_ins), bool)  # whether the training text has each listed word more than once
        sets = set_count(settings) if settings.distinct_sets else 1
        self.size = 5 if table is None else sets * table.size

    @classmethod
    def build(cls, settings: ZhSettings, vocabulary: Vocabulary, sources: Sequence[Vectors]) -> "WordLayer":
        entries = vocabulary.entries()
        words = list(entries)
        if settings.compact:  # ids that follow the trie's order compress better
            words = sorted(sorted(words), key=len)
        listed = list(vocabulary.listed) if settings.hide_listed else []
        also_general = [word for word in listed if word in vocabulary.general]
        lexicon = Lexicon.build(words, spare_ids=len(also_general))
        stand_in = {word: spare_id for spare_id, word in enumerate(also_general, len(words) + 1)}
        pairs = sorted(zip(lexicon.ids(listed).tolist(), (stand_in.get(word, NONE) for word in listed), strict=True))
        table = None
        if settings.lexicon_features != "exsoftword":
            described = [*map(entries.__getitem__, words), *map(vocabulary.general.__getitem__, also_general)]
            table = WordTable.build(settings, words + also_general, described, sources)
        typed = {
            word: entry.tag
            for word, entry in vocabulary.listed.items()
            if entry.tag and entry.tag not in PARTS_OF_SPEECH and is_distinctive(word)
        }
        names = KnownNames(dict(zip(lexicon.ids(list(typed)).tolist(), typed.values(), strict=True)))
        return cls(settings, lexicon, table, np.array(pairs, np.int64).reshape(-1, 2), names)

    def observe(self, train: Sequence[str], dev: Sequence[str]) -> None:
        """Count the words of the training and dev texts, and give the frequent ones vectors to learn."""
        self.lexicon.count([*train, *dev])
        occurrences = np.bincount(self.lexicon.match(train).words, minlength=len(self.lexicon))
        for word in np.flatnonzero(occurrences).tolist() if self.names.tags else ():
            self.names.tags.pop(word, None)  # the training labels say what it is
        self.recurs = occurrences[self.stand_ins[:, 0]] > 1
        listed, stand_ins = self.stand_ins[self.stand_ins[:, 1] != NONE].T
        self.lexicon.counts[stand_ins] = self.lexicon.counts[listed]
        if self.table:
            if self.settings.learn_words or not self.table.tables:
                self.table.learn(np.flatnonzero(occurrences >= LEAST_TO_LEARN))
            self.table.learn(np.array([NONE]))
            self.table.share_vectors(listed, stand_ins)

    def state(self) -> State:
        state = State({}, {"stand_ins": self.stand_ins, "recurs": self.recurs})
        state.put("lexicon", self.lexicon.state()).put("names", self.names.state())
        if self.table:
            state.put("table", self.table.state())
        return pack(state) if self.settings.compact else state

    @classmethod
    def from_state(cls, settings: ZhSettings, state: State) -> "WordLayer":
        state = unpack(state)
        table = WordTable(settings, state.part("table")) if "table" in state.values else None
        stand_ins = state.arrays.get("stand_ins", np.zeros((0, 2), np.int64))
        names = KnownNames.from_state(state.part("names")) if "names" in state.values else KnownNames({})
        layer = cls(settings, Lexicon.from_state(state.part("lexicon")), table, stand_ins, names)
        layer.recurs = state.arrays.get("recurs", layer.recurs)
        return layer

    def add_words(self, lines: Iterable[str], labels: Sequence[str], *, simplified: bool) -> None:
        """A word that the lexicon has already changes only if it comes with a tag."""
        types = span_types(labels)
        lexicon_tags = self.table.tags if self.table else []
        model_tags = {*types, *lexicon_tags, *(tag.upper() for tag in lexicon_tags if tag not in PARTS_OF_SPEECH)}
        given = read_entries(enumerate(lines, 1), "line ", simplified=simplified, model_tags=model_tags)
        usable = {*lexicon_tags, *PARTS_OF_SPEECH, *map(str.lower, LAC_TYPES), ""}
        for word, entry in given.items():
            if entry.tag not in usable and not types_of_tag(entry.tag, types):
                choices = " ".join([*types, *filter(None, lexicon_tags)][:70])
                raise CrfkitError(
                    f"{entry.tag!r:.20}, after {word!r:.30}, is no type of this model and no tag of its lexicon; "
                    f"leave out the space if it is part of the word, or choose from: {choices}"
                )
        first_new = len(self.lexicon)
        ids = dict(zip(given, self.lexicon.add(list(given)).tolist(), strict=True))
        changed = {word: entry for word, entry in given.items() if ids[word] >= first_new or entry.tag}
        for word, entry in changed.items():
            if types_of_tag(entry.tag, types) and is_distinctive(word):
                self.names.tags[ids[word]] = entry.tag
            else:
                self.names.tags.pop(ids[word], None)
        if self.table and changed:
            entries = [
                Entry(entry.frequency or _ADDED_FREQUENCY, _nearest_tag(entry.tag, lexicon_tags))
                for entry in changed.values()
            ]
            self.table.describe(np.array([ids[word] for word in changed]), list(changed), entries)

    def prepare(self, sentences: Sequence[Sentence], texts: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
        """The layer's inputs as "words" and, if the texts have known names, what those add to the scores."""
        codes, lengths = codes_of(texts)
        matches = self.lexicon.match_codes(codes, lengths)
        words = self._inputs(matches, len(codes))
        if self.training and self.settings.hide_listed and len(self.stand_ins):
            words["codes"] = codes
        bonus = self.names.bonus(matches, sentences, labels) if self.names.tags else None
        return {"words": words} if bonus is None else {"words": words, "emission_bonus": bonus}

    def _inputs(self, matches: Matches, size: int) -> dict[str, Any]:
        if self.table is None:
            return {"flags": ex_softword(matches, size)}
        if self.settings.lexicon_features == "softlexicon":
            return {"sets": word_sets(matches, size, self.lexicon.counts, self.settings)}
        longer = np.flatnonzero(matches.lengths > 1)
        longer = longer[matches.starts[longer].argsort(kind="stable")]
        bounds = matches.starts[longer].searchsorted(np.arange(size + 1))
        return {"opening": Bags(bounds, np.stack([matches.words[longer], matches.lengths[longer]], axis=1))}

    def hide_listed(self, inputs: Inputs, lengths: Sequence[int]) -> Inputs:
        """In training, the inputs made again without some matches of the listed words, drawn afresh for each batch."""
        if not self.training or "codes" not in inputs:
            return inputs
        codes = inputs["codes"]
        matches = self.lexicon.match_codes(codes.numpy(force=True), np.array(lengths, np.int64))
        listed, stand_ins = self.stand_ins.T
        rows = listed.searchsorted(matches.words).clip(max=len(listed) - 1)
        # Leave one out: without its only sentence, a word would be missing from a list made of the training names.
        rates = self.settings.hide_listed / np.where(self.recurs[rows], 3, 1)
        hidden = (listed[rows] == matches.words) & (torch.rand(len(rows)).numpy() < rates)
        matches.words[hidden] = stand_ins[rows[hidden]]
        arrays = self._inputs(matches.where(matches.words != NONE), len(codes))
        return {name: _as_tensors(value, codes.device) for name, value in arrays.items()}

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


def _nearest_tag(tag: str, lexicon_tags: Sequence[str]) -> str:
    """The tag of the lexicon that an added word gets. One without a tag is most likely a name of some kind."""
    wanted = [tag, jieba_tag(tag), tag[:1] if tag in PARTS_OF_SPEECH else OTHER_NAME]
    return next((choice for choice in wanted if choice and choice in lexicon_tags), "")


def _as_tensors(value: Any, device: torch.device) -> Any:
    if isinstance(value, Bags):
        return Bags(*(_as_tensors(array, device) for array in (value.bounds, value.ids, value.weights)))
    return None if value is None else torch.from_numpy(value).to(device)
