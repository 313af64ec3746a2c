"""The starter corpus: one set of model-labelled sentences, marked for morphology, chunks and time."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from crfkit import Sentence, Splits
from crfkit_ru.language.readings import readings_of
from crfkit_ru.language.tags import agreement, role, split_tag
from crfkit_ru.language.text import fold
from crfkit_ru.language.words import describe

DEV_EVERY = 8


def split(sentences: Sequence[Sentence]) -> Splits:
    train = [sentence for index, sentence in enumerate(sentences, 1) if index % DEV_EVERY]
    return Splits(train, sentences[DEV_EVERY - 1 :: DEV_EVERY])


@cache
def lines(name: str) -> list[str]:
    text = files(__name__).joinpath(name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def tagged_sentences() -> list[Sentence]:
    """With full UD tags."""
    marked = ([_word_and_marks(piece) for piece in line.split()] for line in lines("sentences.txt"))
    return [Sentence([word for word, _ in words], list(_tags_from_the_end(words))[::-1]) for words in marked]


def span_sentences(brackets: str, label: str) -> list[Sentence]:
    """With BIO labels for what one kind of brackets holds."""
    return [with_spans(line, brackets, label) for line in lines("sentences.txt")]


def with_spans(line: str, brackets: str, label: str) -> Sentence:
    labels = []
    inside = False
    for piece in line.split():
        opens = brackets[0] in piece
        labels.append(f"B-{label}" if opens else f"I-{label}" if inside else "O")
        inside = (opens or inside) and brackets[1] not in piece
    return Sentence([_word_and_marks(piece)[0] for piece in line.split()], labels)


def _word_and_marks(piece: str) -> tuple[str, set[str]]:
    word, _, marks = piece.strip("[]{}").partition("/")
    return word, set(marks.split(",")) - {""}


def _tags_from_the_end(words: Sequence[tuple[str, set[str]]]) -> Iterator[str]:
    noun = ""
    for token, marks in reversed(words):
        word = describe(fold(token))
        options = [*readings_of(fold(token)), *sorted(word.candidates, key=_plainest)]
        agreeing = [tag for tag in options if noun and not marks and role(tag) == "modifier" and _agree(tag, noun)]
        if not (agreeing and "Case=" in word.profile.tag and word.profile.role != "noun"):
            agreeing = [tag for tag in options if marks <= _values(tag)]
        yield (tag := agreeing[0])
        noun = tag if role(tag) == "noun" else noun if role(tag) == "modifier" else ""


def _plainest(tag: str) -> tuple[int, str]:
    return len(tag), tag


def _values(tag: str) -> set[str]:
    features = split_tag(tag)[1]
    return {*tag.split("|"), *features, *features.values()}


def _agree(modifier: str, noun: str) -> bool:
    ours = split_tag(modifier)[1]
    theirs = split_tag(noun)[1]
    same_animacy = ours.get("Animacy", theirs["Animacy"]) == theirs["Animacy"]
    return ours["Case"] == theirs["Case"] and agreement(modifier) == agreement(noun) and same_animacy
