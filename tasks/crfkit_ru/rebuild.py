"""Makes the ready Russian models and word tables again, in place.

    pip install wordfreq==3.1.1
    CRFKIT_DATA=FOLDER python -m crfkit_ru.rebuild [NAME ...]

The card beside each names the corpora that it needs. None of them sees a test set.
"""

from collections import defaultdict
from collections.abc import Callable
from math import log10

import click

from crfkit import CrfkitError, Tagger
from crfkit_ru.chunks.learning import ready_chunks
from crfkit_ru.language import common_words, frequencies
from crfkit_ru.language.text import fold
from crfkit_ru.morph.learning import ready_lemmas, ready_morph, ready_pos
from crfkit_ru.morph.lemmas.learning import save_model
from crfkit_ru.numerals.learning.rebuild import ready_model
from crfkit_ru.time.learning import ready_typed, ready_untyped

COMMON_WORDS = 150_000


def _word_tables() -> None:
    try:
        from wordfreq import get_frequency_dict
    except ImportError:
        raise CrfkitError("the word tables are made from wordfreq; pip install wordfreq==3.1.1") from None

    folded: dict[str, float] = defaultdict(float)
    for word, frequency in get_frequency_dict("ru", "large").items():
        folded[fold(word)] += frequency
    frequencies.save_table({word: log10(frequency) + 9 for word, frequency in folded.items()})
    common_words.save_table(sorted(folded, key=folded.__getitem__, reverse=True)[:COMMON_WORDS])


def _saving(train: Callable[[], Tagger]) -> Callable[[], None]:
    def build() -> None:
        tagger = train()
        assert tagger.task.ready_model
        tagger.save(tagger.task.ready_model)

    return build


# In this order, because the taggers read the word tables, and ru_chunks holds ru_morph.
RECIPES: dict[str, Callable[[], None]] = {
    "words": _word_tables,
    "lemmas": lambda: save_model(ready_lemmas()),
    "ru_morph": _saving(ready_morph),
    "ru_pos": _saving(ready_pos),
    "ru_chunks": _saving(ready_chunks),
    "ru_time": _saving(ready_untyped),
    "ru_time_typed": _saving(ready_typed),
    "ru_numerals": _saving(ready_model),
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
def main(names: tuple[str, ...]) -> None:
    for name, build in RECIPES.items():
        if name in names or not names:
            try:
                build()
            except CrfkitError as error:
                raise click.ClickException(str(error)) from None
            click.echo(f"Made {name}", err=True)


if __name__ == "__main__":
    main()
