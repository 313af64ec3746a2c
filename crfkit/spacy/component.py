"""The component: its settings, its model, and how it is saved.

spaCy imports this module for every pipeline that it builds, so the tagger is imported only when it is needed.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from crfkit.data.schemes import OUTSIDE, split_label
from crfkit.data.tagged import Tagged, join_sentences
from crfkit.errors import CrfkitError, unknown
from crfkit.spacy.alignment import doc_sentences, is_inside_word, split_tokens
from crfkit.spacy.spans import UNTYPED, set_entities, set_span_group
from crfkit.spacy.tags import TagWriter

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger

TOKEN_MODES = ("align", "split", "spacy")


@dataclass(eq=False, kw_only=True)
class CrfkitComponent:
    """Sets a `Doc`'s entities from a model of spans, or its tags, morphology and lemmas from a model of plain tags.

    Attributes:
        model: A model folder, or the name of a ready model. A saved pipeline holds its own copy.
        task: `file.py:Class`, if the model's task is not installed.
        device: Where a neural model runs.
        tokens: With `align`, the model cuts the text itself and its labels are mapped to spaCy's tokens, which are
            split only for a span that lies inside a word. With `split`, they are split wherever the model's differ.
            With `spacy`, the model is given spaCy's tokens.
        spans_key: Put the spans, or the runs of one plain tag, in `doc.spans[spans_key]`, and set nothing else.
        overwrite_ents: Let a new entity replace those of earlier components that it overlaps.
    """

    model: str | None = None
    task: str | None = None
    device: str = "cpu"
    tokens: str = "align"
    spans_key: str | None = None
    overwrite_ents: bool = False

    def __post_init__(self) -> None:
        if self.tokens not in TOKEN_MODES:
            raise unknown("tokens setting", self.tokens, TOKEN_MODES)

    @cached_property
    def tagger(self) -> "Tagger":
        """The model, opened at first need. Assign to it to use a `Tagger` that you already have."""
        if self.model is None:
            raise CrfkitError('the crfkit component has no model; add it with config={"model": "FOLDER or NAME"}')
        return self._load(self.model)

    @property
    def labels(self) -> tuple[str, ...]:
        """The span types, or the plain tags."""
        # spacy.load asks before it calls from_disk, when the folder that `model` names may be long gone.
        with suppress(CrfkitError):
            if self.tagger.scheme is None:
                return tuple(self.tagger.labels)
            return tuple(sorted({split_label(name)[1] or UNTYPED for name in self.tagger.labels if name != OUTSIDE}))
        return ()

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one document."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate documents in batches, and yield them in order."""
        for batch in minibatch(docs, batch_size):
            for doc, tagged in zip(batch, self.predict(batch), strict=True):
                self.set_annotations(doc, tagged)
                yield doc

    def predict(self, docs: list[Doc]) -> list[Tagged]:
        """The model's result for each document, with offsets into its text. The documents are not changed."""
        if self.tokens != "spacy":
            return list(self.tagger.tag_many([doc.text for doc in docs]))
        sentences_by_doc = list(map(doc_sentences, docs))
        results = self.tagger.tag_many(sentence for sentences in sentences_by_doc for sentence in sentences)
        return [
            join_sentences(doc.text, [next(results) for _ in sentences], has_spans=self.tagger.scheme is not None)
            for doc, sentences in zip(docs, sentences_by_doc, strict=True)
        ]

    def set_annotations(self, doc: Doc, tagged: Tagged) -> None:
        """Write one result of `predict` into its document."""
        spans = tagged.fields if tagged.spans is None and self.spans_key else tagged.spans
        if self.tokens == "split":
            split_tokens(doc, tagged.offsets if spans is None else [(span.start, span.end) for span in spans])
        elif self.tokens == "align" and spans:
            split_tokens(doc, [(span.start, span.end) for span in spans if is_inside_word(doc, tagged.text, span)])
        if spans is None:
            TagWriter.for_labels(tuple(self.tagger.labels)).write(doc, tagged)
        elif self.spans_key:
            set_span_group(doc, self.spans_key, spans)
        else:
            set_entities(doc, spans, self.overwrite_ents)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """spaCy's usual scores for what this component sets, for `nlp.evaluate`."""
        examples = list(examples)
        if key := self.spans_key:
            return Scorer.score_spans(examples, f"spans_{key}", getter=lambda doc, _: doc.spans.get(key, ()))
        if self.tagger.scheme:
            return get_ner_prf(examples)
        scores = Scorer.score_token_attr(examples, "morph", getter=lambda token, _: token.morph.key)
        for attribute in ("tag", "pos", "lemma"):
            scores |= Scorer.score_token_attr(examples, attribute)
        return scores

    def to_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """Write the model as an ordinary model folder."""
        self.tagger.save(path)

    def from_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        """Take the model from this folder, whatever `model` names."""
        self.tagger = self._load(Path(path).absolute())  # absolute, or it could pass for a ready model's name
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The files of the model's folder."""
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return srsly.msgpack_dumps({file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model from what `to_bytes` gave."""
        with TemporaryDirectory() as folder:
            for name, content in srsly.msgpack_loads(data).items():
                Path(folder, Path(name).name).write_bytes(content)  # no name may lead out of the folder
            return self.from_disk(folder)

    def _load(self, model: str | Path) -> "Tagger":
        from crfkit.pipeline.tagger import Tagger

        return Tagger.load(model, task=self.task, device=self.device)


@Language.factory(
    "crfkit",
    default_config=vars(CrfkitComponent()),
    assigns=["doc.ents", "doc.spans", "token.tag", "token.pos", "token.morph", "token.lemma"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    task: str | None,
    device: str,
    tokens: str,
    spans_key: str | None,
    overwrite_ents: bool,
) -> CrfkitComponent:
    """The factory that `nlp.add_pipe("crfkit", config=...)` calls."""
    return CrfkitComponent(
        model=model, task=task, device=device, tokens=tokens, spans_key=spans_key, overwrite_ents=overwrite_ents
    )
