"""From tokens, be they words or characters, to a subword tokenizer's pieces."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from crfkit.neural.ragged import Indices, bounds_of
from crfkit.storage.state import State, pack_strings, unpack_strings


class Pieces(NamedTuple):
    """One sentence. Token t lies in `ids[spans[t, 0] : spans[t, 1]]`: at least one piece, which others may share."""

    ids: Indices
    spans: Indices  # (tokens, 2)


class SubwordSplitter:
    """Tokenises the tokens joined, as the model saw text in pretraining, and aligns the two by character offsets."""

    def __init__(self, definition: str, separator: str, unknown: int) -> None:
        from tokenizers import Tokenizer

        self.definition = definition
        self.separator = separator
        self.unknown = unknown
        self.tokenizer = Tokenizer.from_str(definition)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        framed = self.tokenizer.encode("a")
        inside = [place for place, sequence in enumerate(framed.sequence_ids) if sequence is not None]
        self.opening = framed.ids[: inside[0]]
        self.closing = framed.ids[inside[-1] + 1 :]
        added = self.tokenizer.get_added_tokens_decoder()
        self._special = {piece: token.content for piece, token in added.items() if token.special and piece != unknown}

    @classmethod
    def of(cls, tokenizer: Any, separator: str) -> "SubwordSplitter":
        return cls(tokenizer.backend_tokenizer.to_str(), separator, tokenizer.unk_token_id or 0)

    def state(self) -> State:
        values = {"separator": self.separator, "unknown": self.unknown}
        return State(values, {"tokenizer": pack_strings([self.definition])})

    @classmethod
    def from_state(cls, state: State) -> "SubwordSplitter":
        return cls(unpack_strings(state.arrays["tokenizer"])[0], state.values["separator"], state.values["unknown"])

    def split(self, tokens: Sequence[str]) -> Pieces:
        ids, spans = self._align(tokens)
        # Some vocabularies, Chinese BERT's among them, have no capitals and yet do not lower the case.
        unknown = bounds_of(ids == self.unknown)
        lost = (unknown[spans[:, 1]] > unknown[spans[:, 0]]).tolist()
        lowered = [token.lower() if is_lost else token for token, is_lost in zip(tokens, lost, strict=True)]
        if lowered != list(tokens):
            ids, spans = self._align(lowered)
        # A space or a control character leaves no piece, but it is a token and needs a vector.
        bare = spans[:, 0] == spans[:, 1]
        added = bounds_of(bare)
        return Pieces(np.insert(ids, spans[bare, 0], self.unknown), spans + np.stack([added[:-1], added[1:]], 1))

    def _align(self, tokens: Sequence[str]) -> Pieces:
        text = self.separator.join(tokens).encode(errors="replace").decode()  # a lone surrogate becomes "?"
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ids = encoding.ids
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        if not self._special.keys().isdisjoint(ids):
            spellings = [self._spell_out(piece) if piece in self._special else [piece] for piece in ids]
            ids = list(chain.from_iterable(spellings))
            offsets = offsets.repeat(list(map(len, spellings)), axis=0)
        sizes = np.fromiter(map(len, tokens), np.int64, len(tokens))
        starts = bounds_of(sizes + len(self.separator))[:-1]
        first = np.searchsorted(offsets[:, 1], starts, side="right")
        end = np.maximum(first, np.searchsorted(offsets[:, 0], starts + sizes))
        return Pieces(np.array(ids, np.int64), np.stack([first, end], 1))

    def _spell_out(self, special: int) -> list[int]:
        """Ordinary pieces for a special one's text. XLM-R's vocabulary lists "<pad>", so plain text can match it."""
        text = self._special[special]
        parts = filter(None, (text[:1], text[1:-1], text[1:][-1:]))
        pieces = (piece.id for part in parts for piece in self.tokenizer.model.tokenize(part))
        return [self.unknown if piece in self._special else piece for piece in pieces]
