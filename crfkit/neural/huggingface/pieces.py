"""From tokens, be they words or characters, to a subword tokenizer's pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from crfkit.neural.ragged import Indices, bounds_of
from crfkit.storage.state import State, pack_strings, unpack_strings


class Pieces(NamedTuple):
    """One sentence. Token t lies in `ids[spans[t, 0] : spans[t, 1]]`: at least one piece, which others may share."""

    ids: Indices
    spans: Indices  # (tokens, 2)


class Splitter:
    """Tokenises the tokens joined, as the model saw text in pretraining, and aligns the two by character offsets."""

    def __init__(self, definition: str, separator: str, unknown: int) -> None:
        from tokenizers import Tokenizer

        self.definition, self.separator, self.unknown = definition, separator, unknown
        self.tokenizer = Tokenizer.from_str(definition)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        framed = self.tokenizer.encode("a")
        own = [place for place, sequence in enumerate(framed.sequence_ids) if sequence is not None]
        self.opening, self.closing = framed.ids[: own[0]], framed.ids[own[-1] + 1 :]

    @classmethod
    def of(cls, tokenizer: Any, separator: str) -> "Splitter":
        return cls(tokenizer.backend_tokenizer.to_str(), separator, tokenizer.unk_token_id or 0)

    def state(self) -> State:
        values = {"separator": self.separator, "unknown": self.unknown}
        return State(values, {"tokenizer": pack_strings([self.definition])})

    @classmethod
    def from_state(cls, state: State) -> "Splitter":
        return cls(unpack_strings(state.arrays["tokenizer"])[0], state.values["separator"], state.values["unknown"])

    def split(self, tokens: Sequence[str]) -> Pieces:
        ids, spans = self._align(tokens)
        # Some vocabularies, Chinese BERT's among them, have no capitals and yet do not lower the case.
        unknown = bounds_of(ids == self.unknown)
        lost = (unknown[spans[:, 1]] > unknown[spans[:, 0]]).tolist()
        lowered = [token.lower() if own else token for token, own in zip(tokens, lost, strict=True)]
        if lowered != list(tokens):
            ids, spans = self._align(lowered)
        # A space or a control character leaves no piece, but it is a token and needs a vector.
        bare = spans[:, 0] == spans[:, 1]
        added = bounds_of(bare)
        return Pieces(np.insert(ids, spans[bare, 0], self.unknown), spans + np.stack([added[:-1], added[1:]], 1))

    def _align(self, tokens: Sequence[str]) -> Pieces:
        text = self.separator.join(tokens).encode(errors="replace").decode()  # a lone surrogate becomes "?"
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        sizes = np.fromiter(map(len, tokens), np.int64, len(tokens))
        starts = bounds_of(sizes + len(self.separator))[:-1]
        first = np.searchsorted(offsets[:, 1], starts, side="right")
        end = np.maximum(first, np.searchsorted(offsets[:, 0], starts + sizes))
        return Pieces(np.array(encoding.ids, np.int64), np.stack([first, end], 1))
