"""Where a model and spaCy cut a text differently, either can be made to follow the other."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from crfkit.data.sentence import Sentence, Span


def doc_sentences(doc: Doc) -> list[Sentence]:
    """spaCy's sentences and tokens, without its white-space tokens. With no sentence boundaries, all is one."""
    text = doc.text
    sentences = []
    for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
        if offsets := [(token.idx, token.idx + len(token)) for token in sentence if not token.is_space]:
            sentences.append(Sentence([text[start:end] for start, end in offsets], text=text, offsets=offsets))
    return sentences


def is_inside_word(doc: Doc, text: str, span: Span) -> bool:
    """Whether widening the span to whole tokens would take in letters or digits. `text` is the document's."""
    widened = doc.char_span(span.start, span.end, alignment_mode="expand")
    if widened is None:
        return False
    return any(map(str.isalnum, text[widened.start_char : span.start] + text[span.end : widened.end_char]))


def split_tokens(doc: Doc, offsets: Iterable[tuple[int, int]]) -> None:
    """Split each token inside which one of these stretches starts or ends."""
    edges = sorted({edge for pair in offsets for edge in pair})
    if not edges:
        return
    is_parsed = doc.has_annotation("DEP")
    with doc.retokenize() as retokenizer:
        for token in doc:
            inner = edges[bisect_right(edges, token.idx) : bisect_left(edges, token.idx + len(token))]
            if not inner:
                continue
            cuts = [0, *(edge - token.idx for edge in inner), len(token)]
            pieces = [token.text[start:end] for start, end in pairwise(cuts)]
            # In a parse, the first piece takes the token's place and the others depend on it.
            heads: list[Any] = [(token, 0 if is_parsed else index) for index in range(len(pieces))]
            if token.head != token:
                heads[0] = token.head
            relations = {"DEP": [token.dep_, *["dep"] * len(inner)]} if is_parsed else {}
            retokenizer.split(token, pieces, heads, attrs=relations)
