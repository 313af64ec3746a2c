"""What is in a corpus, and what is wrong with it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

from crfkit.data.record import NO_RECORD
from crfkit.data.schemes import OUTSIDE, convert_labels, detect_scheme, find_chunks
from crfkit.data.sentence import Sentence, exact_labels, label_names
from crfkit.data.tokenizer import is_unspaced
from crfkit.formats.standoff import span_types

_SHOWN_TOKENS = 12


class Audit:
    """One file. `findings` maps each kind of fault to its places, as (origin, detail)."""

    def __init__(self, name: str, sentences: Sequence[Sentence]) -> None:
        self.name = name
        self.sentences = len(sentences)
        self.tokens = sum(map(len, sentences))
        self.longest = max(map(len, sentences), default=0)
        self.labels = Counter(label for row in sentences for label in row.labels or () if isinstance(label, str))
        self.open_tokens = self.tokens - self.labels.total()
        self.findings: dict[str, list[tuple[str, str]]] = {}
        self.overlap: dict[str, int] = {}  # how many of the sentences each earlier file has too
        self.scheme = written_scheme(sentences)
        self.spans = Counter[str]()
        self.first: dict[str, Sentence] = {}  # by wording
        for sentence in sentences:
            self._look_at(sentence)
        if self.scheme is None:
            self._find_strays(sentences)

    def _look_at(self, sentence: Sentence) -> None:
        if self.scheme and (labels := exact_labels(sentence)):
            self.spans.update(chunk.type for chunk in find_chunks(labels))
            for start, end in ill_formed_spans(labels, self.scheme):
                spelled = [f"{sentence.tokens[at]}/{labels[at]}" for at in range(start, end)]
                self.add("ill-formed spans", sentence, f"token {start + 1}: {_shortened(spelled)}")
        for flaw in (sentence.record or NO_RECORD).flaws:
            self.add(f"spans {flaw.kind}", sentence, f"{flaw.label} {flaw.start}-{flaw.end} {flaw.text!r:.60}")
        first = self.first.setdefault(_wording(sentence.tokens), sentence)
        if len(first) == len(sentence) and first.labels != sentence.labels:
            self.add("sentences repeated with other labels", sentence, f"as {first.origin}")

    def _find_strays(self, sentences: Sequence[Sentence]) -> None:
        """A few labels that belong to no scheme turn all the others into plain tags."""
        strays = {label for label in self.labels if label != OUTSIDE and not ("-" in label and detect_scheme([label]))}
        has_spans = any(label.startswith("B-") for label in self.labels)
        if has_spans and 2 * sum(self.labels[label] for label in strays) < self.labels.total():
            for sentence in sentences:
                for label in sorted(strays.intersection(sentence.labels or ())):
                    self.add("labels of no span scheme, which make all labels plain tags", sentence, repr(label))

    def compare(self, sentences: Sequence[Sentence], earlier: "Audit") -> None:
        twins = [(row, earlier.first[key]) for row in sentences if (key := _wording(row.tokens)) in earlier.first]
        self.overlap[earlier.name] = len(twins)
        for sentence, twin in twins:
            self.add(f"sentences also in {earlier.name}", sentence, f"as {twin.origin}")

    def find_new_labels(self, sentences: Sequence[Sentence], first: "Audit") -> None:
        new = set(self.spans) - set(first.spans) if self.scheme else set(self.labels) - set(first.labels)
        for sentence in sentences:
            names = label_names([sentence]) if new else set()
            for name in sorted(new.intersection(span_types(names) if self.scheme else names)):
                self.add(f"{'span types' if self.scheme else 'labels'} not in {first.name}", sentence, name)
                new.remove(name)

    def add(self, kind: str, sentence: Sentence, detail: str) -> None:
        self.findings.setdefault(kind, []).append((sentence.origin, detail))

    def as_json(self) -> dict[str, Any]:
        names = ("name", "sentences", "tokens", "longest", "open_tokens", "scheme", "labels", "spans", "overlap")
        findings = [
            {"kind": kind, "origin": origin, "detail": detail}
            for kind, places in self.findings.items()
            for origin, detail in places
        ]
        return {name: getattr(self, name) for name in names} | {"findings": findings}


def audit(files: Sequence[tuple[str, Sequence[Sentence]]]) -> list[Audit]:
    """Each file by itself, and against those before it."""
    audits: list[Audit] = []
    for name, sentences in files:
        current = Audit(name, sentences)
        for earlier in audits:
            current.compare(sentences, earlier)
        if audits:
            current.find_new_labels(sentences, audits[0])
        audits.append(current)
    return audits


def written_scheme(sentences: Sequence[Sentence]) -> str | None:
    """The scheme that the sentences are written in, IOB1 included, or None for plain tags."""
    scheme = detect_scheme(label_names(sentences))
    if scheme != "BIO":
        return scheme
    exact = [labels for sentence in sentences if (labels := exact_labels(sentence))]
    bio, iob1 = (sum(convert_labels(labels, name) != labels for labels in exact) for name in ("BIO", "IOB1"))
    return "IOB1" if iob1 < bio and 10 * iob1 <= bio else "BIO"


def ill_formed_spans(labels: Sequence[str], scheme: str) -> list[tuple[int, int]]:
    right = convert_labels(labels, scheme)
    chunks = find_chunks(labels) if right != labels else []
    return [(start, end) for start, end, _ in chunks if right[start:end] != labels[start:end]]


def _wording(tokens: Sequence[str]) -> str:
    """The same for the same text, however it is cut into tokens."""
    # Some Chinese corpora follow each character with its place in a word.
    if all(len(token) > 1 and token[-1].isdigit() for token in tokens) and any(map(is_unspaced, tokens)):
        tokens = [token[0] for token in tokens]
    return "".join(unicodedata.normalize("NFKC", "".join(tokens)).split())


def _shortened(tokens: Sequence[str]) -> str:
    half = _SHOWN_TOKENS // 2
    return " ".join(tokens if len(tokens) <= _SHOWN_TOKENS else [*tokens[:half], "…", *tokens[-half:]])
