"""Chinese named entities, after Ma et al. (2020), Simplify the Usage of Lexicon in Chinese NER."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from crfkit import Scores, Sentence, Source, Splits, formats
from crfkit_zh import conventions
from crfkit_zh.datasets import DATASETS
from crfkit_zh.presets import PRESETS
from crfkit_zh.settings import ZhSettings
from crfkit_zh.text import emoji_positions, fold, positions_after_spaces, split_text
from crfkit_zh.word_corpora import cut_into_characters

if TYPE_CHECKING:
    from crfkit.neural import Encoder


class ZhSoftLexicon(ZhSettings):
    """Chinese named entities: a character BiLSTM-CRF that sees every lexicon word around each character."""

    name = "zh_softlexicon"
    mark_span_ends = True
    token_separator = ""
    datasets = DATASETS
    presets = PRESETS
    ready_model = Path(__file__).parent / "ready"

    def read(self, source: Source) -> Iterable[Sentence]:
        # Cut as a whole, because a sentence alone may not show that the file's tokens are words.
        sentences = list(map(conventions.without_positions, formats.read(source, split=self.split)))
        sentences = cut_into_characters(sentences)
        return conventions.with_usual_types(sentences) if self.rename_msra_types else sentences

    def prepare(self, sentence: Sentence) -> Sentence:
        return cut_into_characters([conventions.without_positions(sentence)])[0]

    def starter(self) -> Splits:
        from crfkit_zh.starter import starter_corpus

        return starter_corpus()

    def split(self, text: str) -> Sequence[Sentence]:
        return split_text(text)

    def fold(self, token: str) -> str:
        return fold(token)

    def span_breaks(self, sentence: Sentence) -> Sequence[int]:
        return () if self.spaces_in_spans else positions_after_spaces(sentence)

    def outside_spans(self, sentence: Sentence) -> Sequence[int]:
        return () if self.emoji_in_spans else emoji_positions(sentence)

    def encoder(self) -> "Encoder":
        from crfkit_zh.network.encoder import ZhEncoder

        return ZhEncoder(self)

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
        return conventions.score_by_kind(partial(super().score, scheme=scheme), gold, predicted)
