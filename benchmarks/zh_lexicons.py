"""What a user's word list does to zh_softlexicon, on Universal NER.

crfkit zh-vectors && python benchmarks/zh_lexicons.py [--split dev] [--sentences N] [--only ROW]...

A list of the training names should cost nothing, although it lacks every name that training has not seen.
"""

import argparse
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit import CrfkitWarning, Tagger
from crfkit_zh.task import ZhSoftLexicon
from zh_runs import load, names_of, print_header, print_row

SMALL = {"hidden_size": 96, "epochs": 8, "vector_size": 100, "learning_rate": 0.005}
# Name: whether the training names are listed, and the settings.
ROWS = {
    "no list": (False, {}),
    "training names": (True, {}),
    "training names, never hidden": (True, {"hide_listed": 0}),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--sentences", type=int, default=1500, help="how many to train on")
    parser.add_argument("--only", action="append", choices=ROWS, metavar="ROW")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    splits = load("uner")
    train, scored = splits.train[: arguments.sentences], getattr(splits, arguments.split)
    seen = {(name.text, name.label) for sentence in train for name in names_of(sentence)}
    print_header("Word list beside jieba's", "F1", "Unseen names found")
    with TemporaryDirectory() as folder:
        path = Path(folder, "names.txt")
        path.write_text("".join(f"{text}\t{label}\n" for text, label in sorted(seen)), "utf-8")
        for row in arguments.only or ROWS:
            listed, settings = ROWS[row]
            task = ZhSoftLexicon.preset(
                "vectors", lexicon=["jieba", path] if listed else ["jieba"], **SMALL, **settings
            )
            tagger = Tagger.train(task, train, splits.dev, threads=1)
            found = [
                name in names_of(tagged)
                for sentence, tagged in zip(scored, tagger.tag_many(scored), strict=True)
                for name in names_of(sentence)
                if (name.text, name.label) not in seen
            ]
            print_row(row, f"{100 * tagger.evaluate(scored)['f1']:.1f}", f"{sum(found) / len(found):.0%}")


if __name__ == "__main__":
    main()
