"""A Chinese model of PER, LOC and ORG on text as people write it. By default it is the ready model.

python benchmarks/zh_ready.py [--model FOLDER] [--split dev]

The lists and the emoji use the names of the scored corpus. jieba's part-of-speech tagger is scored beside the model.
"""

import argparse
import logging
import warnings
from random import Random

from calibration import chance_error, span_outcomes
from crfkit import CrfkitWarning, Sentence, Tagger
from crfkit.pipeline.calibration import calibration_error
from crfkit_zh.datasets import traditional_uner_test
from crfkit_zh.text import HAN
from zh_runs import load, names_of, print_header, print_row

LISTS = 400
LIST_FRAMES = ("{}", "名单：{}", "其中有{}等。")
JIEBA_TYPES = {"nr": "PER", "nrfg": "PER", "nrt": "PER", "ns": "LOC", "nt": "ORG"}


def jieba_f1(task, gold):
    with warnings.catch_warnings(action="ignore"):
        import jieba.posseg
    jieba.setLogLevel(logging.ERROR)
    predicted = []
    for sentence in gold:
        labels = []
        for word, tag in jieba.posseg.cut("".join(token[0] for token in sentence.tokens)):
            kind = JIEBA_TYPES.get(tag)
            labels += [f"B-{kind}", *[f"I-{kind}"] * (len(word) - 1)] if kind else ["O"] * len(word)
        predicted.append(Sentence(sentence.tokens, labels))
    return task.score(gold, predicted, "BIO")["f1"]


def confidence_errors(tagger, gold):
    confidences, is_right = span_outcomes(tagger, gold)
    return f"{calibration_error(confidences, is_right):.3f}", f"{chance_error(confidences):.3f}"


def list_f1(tagger, names, separator):
    """On lists of three to six names of one type."""
    random = Random(0)
    right = total = 0
    for _ in range(LISTS):
        label = random.choice(("PER", "LOC", "ORG"))
        listed = random.sample([name for name in names if name[1] == label], random.randint(3, 6))
        text = random.choice(LIST_FRAMES).format(separator.join(name for name, _ in listed))
        found = [(span.text, span.label) for span in tagger.tag(text).spans]
        right += len(set(found) & set(listed))
        total += len(found) + len(listed)
    return 2 * right / total


def names_with_emoji(tagger, names):
    return sum("😀" in span.text for name, _ in names for span in tagger.tag(f"{name}😀在{name}😀").spans)


def recall(tagger, gold):
    """Of the names that have two or more characters."""
    pairs = zip(gold, tagger.tag_many(gold), strict=True)
    found = [name in names_of(tagged) for sentence, tagged in pairs for name in names_of(sentence) if name.text[1:]]
    return sum(found) / len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="zh_softlexicon")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    tagger = Tagger.load(arguments.model)
    uner = getattr(load("uner"), arguments.split)
    corpora = {"UNER": uner, "MSRA": getattr(load("msra"), arguments.split)}
    if arguments.split == "test":
        corpora["UNER, traditional"] = list(traditional_uner_test(tagger.task.read))

    print_header("Corpus", "Precision", "Recall", "F1", "jieba.posseg F1", "Calibration error", "By chance")
    for title, gold in corpora.items():
        scores = tagger.evaluate(gold)
        figures = scores["precision"], scores["recall"], scores["f1"], jieba_f1(tagger.task, gold)
        print_row(title, *(f"{100 * figure:.1f}" for figure in figures), *confidence_errors(tagger, gold))

    if arguments.split == "test":
        error, _ = confidence_errors(tagger.calibrated(load("msra").dev), corpora["MSRA"])
        print(f"\nCalibrated on MSRA's dev set, the calibration error on MSRA is {error}.")

    names = sorted({(name.text, name.label) for sentence in uner for name in names_of(sentence) if name.text[1:]})
    han_names = [name for name in names if all(map(HAN.match, name[0]))]
    print()
    print_header("On UNER's names", "Result")
    print_row("F1 on lists with 、", f"{100 * list_f1(tagger, han_names, '、'):.1f}")
    print_row("F1 on lists with spaces", f"{100 * list_f1(tagger, han_names, ' '):.1f}")
    print_row("Names that hold the emoji beside them", names_with_emoji(tagger, han_names))
    print_row("Found in their sentences", f"{recall(tagger, uner):.1%}")
    tagger.add_words([f"{text}\t{label}" for text, label in names])
    print_row("The same, once added with their types", f"{recall(tagger, uner):.1%}")


if __name__ == "__main__":
    main()
