"""The render step: from the tagged sentences of one item to the one result that the user gets."""

from collections.abc import Sequence
from dataclasses import replace

from crfkit.data.paragraphs import Unwrapped
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged, as_tagged, join_sentences
from crfkit.pipeline.inputs import TagRequest


def render(request: TagRequest, sentences: Sequence[Tagged], has_spans: bool) -> Tagged:
    item = request.item
    if isinstance(item, Sentence) and not sentences:
        return as_tagged(item, labels=[], text=item.text or "", offsets=[], spans=[] if has_spans else None)
    text = item if isinstance(item, str) else ""
    tagged = join_sentences(text, sentences, has_spans)
    return _in_original(tagged, text, request.unwrapped) if request.unwrapped else tagged


def _in_original(tagged: Tagged, text: str, unwrapped: Unwrapped) -> Tagged:
    """Offsets and spans move to the text as the user wrapped it. The tokens stay whole words."""
    spans = None
    if tagged.spans is not None:
        placed = ((span, *unwrapped.original_offsets(span.start, span.end)) for span in tagged.spans)
        spans = [replace(span, start=start, end=end, text=text[start:end]) for span, start, end in placed]
    offsets = [unwrapped.original_offsets(start, end) for start, end in tagged.offsets]
    return replace(tagged, text=text, offsets=offsets, spans=spans)
