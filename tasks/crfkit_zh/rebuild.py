"""Trains the ready model of zh_softlexicon in place.

    crfkit zh-vectors && python -m crfkit_zh.rebuild --text PARAGRAPHS.txt ...

A first model picks the unlabelled sentences of which it is least sure. A teacher that reads BERT labels those, and the
ready model learns from them, from Universal NER's training set and from the starter corpus. No model sees a test set.
"""

from collections.abc import Iterable, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from crfkit import Download, Sentence, Splits, Tagger
from crfkit_lexicons.zh import jieba_entries
from crfkit_zh.files import read_lines
from crfkit_zh.presets import BERT, RECOMMENDED_VECTORS
from crfkit_zh.script import simplify
from crfkit_zh.task import ZhSoftLexicon
from crfkit_zh.text import split_text

STARTER_SENTENCES, TAUGHT_SENTENCES = 3000, 3250
SHORTEST, LONGEST = 10, 100  # of the unlabelled sentences, in characters
BERT_DEPTH = 8  # of its 12 layers, which saves a third of the teacher's time

# Files in the working folder. The model records these names.
NAME_LIST, SHORT_BERT = "thuocl.txt", "bert"
_THUOCL = "https://raw.githubusercontent.com/thunlp/THUOCL/a30ce79d895d01ab5132a5c74c29703ff7efb4cc/data"
_THUOCL_LISTS = {
    "ns": ("THUOCL_diming.txt", "ca5574399da5750a2c36dc373f36e31a66ed1f8a4b21646df6ca44ec0b888d89"),
    "nr": ("THUOCL_lishimingren.txt", "d0e5094016e6db8c55d363dc022f48f7b1753cf6d07e216f63cf522ce8e53605"),
}

_SHARED: dict[str, Any] = RECOMMENDED_VECTORS | {
    "lexicon": ("jieba", NAME_LIST),
    "hide_listed": 0.0,  # the list was made without the training data
    "vector_size": 128,
    "bigrams": False,
    "learn_words": False,
    "bfloat16": False,
    "hidden_size": 128,
    "epochs": 6,
    "learning_rate": 0.005,
    "dropout": 0.4,
    "output_dropout": 0.3,
}
FIRST = _SHARED
TEACHER = _SHARED | {"bert": SHORT_BERT, "bert_layers": 3, "learning_rate": 0.003}
READY = _SHARED | {"compact": True, "epochs": 7}


def write_name_list() -> None:
    """THUOCL's places and historical people, as far as jieba's dictionary lacks them, under jieba's tags."""
    known = set(jieba_entries()[0])
    lines = []
    for tag, (name, sha256) in _THUOCL_LISTS.items():
        path = Download(f"zh/thuocl/{name}", f"{_THUOCL}/{name}", sha256).fetch()
        words = (line.split()[0] for _, line in read_lines(path))
        lines += [f"{word} 3 {tag}\n" for word in words if word.isalpha() and word not in known]
    Path(NAME_LIST).write_text("".join(lines), "utf-8")


def write_short_bert() -> None:
    from transformers import AutoModel, AutoTokenizer

    AutoTokenizer.from_pretrained(BERT).save_pretrained(SHORT_BERT)
    AutoModel.from_pretrained(BERT, num_hidden_layers=BERT_DEPTH).save_pretrained(SHORT_BERT)


def unlabelled_sentences(files: Iterable[Path]) -> list[list[str]]:
    """The distinct sentences of a middling length, in simplified characters."""
    lines = (simplify(line) for file in files for _, line in read_lines(file))
    sentences = dict.fromkeys(tuple(sentence.tokens) for line in lines for sentence in split_text(line))
    return [list(tokens) for tokens in sentences if SHORTEST <= len(tokens) <= LONGEST]


def least_sure(tagger: Tagger, sentences: Sequence[list[str]]) -> list[list[str]]:
    """The teacher is slow, so it gets the sentences with the most doubt for their length."""
    tagged = sorted(tagger.tag_many(sentences), key=lambda result: sum(result.confidences) / len(result))
    return [list(result.tokens) for result in tagged[:TAUGHT_SENTENCES]]


def train(settings: dict[str, Any], sentences: Sequence[Sentence], uner: Splits, **options: Any) -> Tagger:
    """Train on Universal NER and these further sentences, and keep the epoch that is best on its dev set."""
    tagger = Tagger.train(ZhSoftLexicon(**settings), [*uner.train, *sentences], uner.dev, threads=1, **options)
    click.echo(f"dev F1 {100 * max(epoch['dev'] for epoch in tagger.history):.1f}", err=True)
    return tagger


@click.command(help=__doc__)
@click.option(
    "--text",
    "texts",
    multiple=True,
    required=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="Unlabelled text, a paragraph on each line. The model's card names the files.  [repeatable]",
)
def main(texts: tuple[Path, ...]) -> None:
    task = ZhSoftLexicon()
    uner = task.datasets["uner"].load(lambda source: list(task.read(source)))
    starter = task.starter().train[:STARTER_SENTENCES]
    with TemporaryDirectory() as folder, chdir(folder):
        write_name_list()
        write_short_bert()
        chosen = least_sure(train(FIRST, starter, uner), unlabelled_sentences(texts))
        teacher = train(TEACHER, [], uner)
        assert task.ready_model
        train(READY, starter, uner, teacher=teacher, unlabelled=chosen).save(task.ready_model)


if __name__ == "__main__":
    main()
