"""What a user's word list does to zh_softlexicon, on Universal NER.

crfkit zh-vectors && python benchmarks/zh_lexicons.py [--split dev] [--sentences N] [--seeds N] [--only ROW]...

A list of the training names should cost nothing, although it lacks every name that training has not seen.
So should the same names within a much longer list, here of THUOCL's places and people.
"""

import argparse
import warnings
from contextlib import chdir
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from crfkit import CrfkitWarning, Tagger
from crfkit_zh.rebuild import NAME_LIST, write_name_list
from crfkit_zh.task import ZhSoftLexicon
from zh_runs import load, names_of, print_header, print_row

SMALL = {"hidden_size": 96, "epochs": 8, "vector_size": 100, "learning_rate": 0.005}
TRAINING_NAMES = "names.txt"
ROWS = {
    "no list": {},
    "training names": {"lexicon": ["jieba", TRAINING_NAMES]},
    "training names and THUOCL": {"lexicon": ["jieba", NAME_LIST, TRAINING_NAMES]},
    "training names, never hidden": {"lexicon": ["jieba", TRAINING_NAMES], "hide_listed": 0},
}


def unseen_recall(tagger, gold, seen):
    return mean(
        name in names_of(tagged)
        for sentence, tagged in zip(gold, tagger.tag_many(gold), strict=True)
        for name in names_of(sentence)
        if (name.text, name.label) not in seen
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--sentences", type=int, default=1500, help="how many to train on")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", action="append", choices=ROWS, metavar="ROW")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    splits = load("uner")
    train, scored = splits.train[: arguments.sentences], getattr(splits, arguments.split)
    seen = {(name.text, name.label) for sentence in train for name in names_of(sentence)}
    print_header("Word list beside jieba's", "F1", "Each seed", "Unseen names found")
    with TemporaryDirectory() as folder, chdir(folder):
        write_name_list()
        Path(TRAINING_NAMES).write_text("".join(f"{text}\t{label}\n" for text, label in sorted(seen)), "utf-8")
        for row in arguments.only or ROWS:
            task = ZhSoftLexicon.preset("vectors", **SMALL, **ROWS[row])
            scores, recalls = [], []
            for seed in range(arguments.seeds):
                tagger = Tagger.train(task, train, splits.dev, seed=seed, threads=1)
                scores.append(100 * tagger.evaluate(scored)["f1"])
                recalls.append(unseen_recall(tagger, scored, seen))
            each = ", ".join(f"{score:.1f}" for score in scores)
            print_row(row, f"{mean(scores):.1f}", each, f"{mean(recalls):.0%}")


if __name__ == "__main__":
    main()
