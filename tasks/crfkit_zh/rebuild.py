"""Trains the ready model of zh_softlexicon in place.

    crfkit zh-vectors && python -m crfkit_zh.rebuild --text PARAGRAPHS.txt ...

A teacher that reads BERT learns from Universal NER, and teaches a student on the unlabelled text. The student then
learns the starter corpus, beside a sample of what it knew. No model sees a test set.
"""

from collections.abc import Iterable, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from crfkit import Download, Sentence, Tagger
from crfkit_lexicons.zh import jieba_entries
from crfkit_zh.files import read_lines
from crfkit_zh.presets import BERT, RECOMMENDED_VECTORS
from crfkit_zh.script import simplify
from crfkit_zh.task import ZhSoftLexicon
from crfkit_zh.text import split_text

STARTER_SENTENCES = 3000
GOLD_STRIDE, TAUGHT_STRIDE = 3, 10  # one sentence in so many is rehearsed beside the starter corpus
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
TEACHER = _SHARED | {"bert": SHORT_BERT, "bert_layers": 3, "learning_rate": 0.003}
_SMALL = _SHARED | {"compact": True, "layers": 2}
DISTILLED = _SMALL | {"epochs": 5, "batch_size": 32, "dropout": 0.2, "output_dropout": 0.1, "hint_weight": 4.0}
# A user's warm start trains with these too.
READY = _SMALL | {"epochs": 7, "learning_rate": 0.003, "dropout": 0.3, "output_dropout": 0.2}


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


def train(settings: dict[str, Any], sentences: Sequence[Sentence], dev: Sequence[Sentence], **options: Any) -> Tagger:
    tagger = Tagger.train(ZhSoftLexicon(**settings), sentences, dev, threads=1, **options)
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
    unlabelled = unlabelled_sentences(texts)
    with TemporaryDirectory() as folder, chdir(folder):
        write_name_list()
        write_short_bert()
        teacher = train(TEACHER, uner.train, uner.dev)
        student = train(DISTILLED, uner.train, uner.dev, teacher=teacher, unlabelled=unlabelled)
        mixed = [*uner.train[::GOLD_STRIDE], *starter, *teacher.pseudo_label(unlabelled[::TAUGHT_STRIDE])]
        assert task.ready_model
        train(READY, mixed, uner.dev, start_from=student).save(task.ready_model)


if __name__ == "__main__":
    main()
