"""The ready number reader against ru-normalizr, in one run on one core: speed, start-up, memory and accuracy.

    pip install ru-normalizr==1.3.0
    python benchmarks/numerals.py speed READINGS.jsonl
    python benchmarks/numerals.py accuracy READINGS.jsonl ... --scorer score_readings.py
    python benchmarks/numerals.py pairs WRITTEN_AND_SPOKEN.jsonl
    python benchmarks/numerals.py doubts LABELLED_FILE ...
    python benchmarks/numerals.py memory READINGS.jsonl --megabytes 1000

READINGS.jsonl has a record with `text` on each line. Each speed figure comes from a new process that meets every
sentence once, so that neither side is helped by a cache of words or of answers.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
COMMAND = [sys.executable, "-m", "crfkit", "normalize"]
ROUNDS = 3  # the two take turns, and each one's best counts
WARM_UP = "В 2001 году около 5 человек заняли 2 место."


def texts_of(path):
    return [json.loads(line)["text"] for line in Path(path).read_text(encoding="utf-8").splitlines()]


def load(name):
    """A function for one sentence, and one for many."""
    if name == "crfkit":
        from crfkit_ru.numerals import Normalizer

        ours = Normalizer()
        return ours.normalize, lambda texts: list(ours.normalize_many(texts))
    from ru_normalizr import Normalizer

    peer = Normalizer()
    return peer.normalize, peer.normalize_batch


def measure(name, way, path):
    one, many = load(name)
    one(WARM_UP)
    texts, times = texts_of(path), []
    for batch in [texts] if way == "batch" else texts:
        start = time.process_time()
        (many if way == "batch" else one)(batch)
        times.append(time.process_time() - start)
    assert name != "crfkit" or "torch" not in sys.modules
    print(json.dumps({"rate": len(texts) / sum(times), "median": statistics.median(times)}))


def speed(path):
    print(f"{len(texts_of(path))} sentences")
    rates = {}
    for way in ("batch", "single"):
        runs = {"crfkit": [], "ru-normalizr": []}
        for name in [*runs] * ROUNDS:
            run = [sys.executable, __file__, "measure", path, "--of", name, "--way", way]
            runs[name].append(
                json.loads(subprocess.run(run, env=ONE_THREAD, stdout=subprocess.PIPE, check=True).stdout)
            )
        for name, rounds in runs.items():
            found = max(rounds, key=lambda each: each["rate"])
            rates[name] = found["rate"]
            latency = f", median {1000 * found['median']:.2f} ms" if way == "single" else ""
            print(f"{way:6} {name:12} {found['rate']:7.0f} sentences/s{latency}")
        print(f"{way:6} ratio        {rates['crfkit'] / rates['ru-normalizr']:7.1f}")
    print(f"first output after {statistics.median(first_output() for _ in range(3)):.2f} s")


def first_output():
    start = time.perf_counter()
    with subprocess.Popen(COMMAND, env=ONE_THREAD, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(f"{WARM_UP}\n".encode())
        process.stdin.flush()
        process.stdout.readline()
        return time.perf_counter() - start


def memory(path, megabytes):
    """Pipe the sentences in again and again, with other numbers each time. It reads /proc, so Linux only."""
    block, sent, shown = "\n".join([*texts_of(path), ""]), 0, 0
    with subprocess.Popen(COMMAND, env=ONE_THREAD, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        while sent < megabytes * 1e6:
            shift = sent % 9973
            digits = "".join(str((digit * (1, 3, 7, 9)[shift % 4] + shift) % 10) for digit in range(10))
            sent += process.stdin.write(block.translate(str.maketrans("0123456789", digits)).encode())
            if sent >= (shown + 1) * megabytes * 2e5:
                shown += 1
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
                print(f"{sent / 1e6:6.0f} MB in, peak memory {peak / 1024:.0f} MB", flush=True)


def accuracy(paths, scorer):
    commands = {"crfkit": COMMAND, "ru-normalizr": [sys.executable, __file__, "peer", "-"]}
    for path in paths:
        for name, command in commands.items():
            print(f"{Path(path).name:16} {name:12}", end=" ", flush=True)
            subprocess.run([sys.executable, scorer, path, "--", *command], env=ONE_THREAD, check=True)


def numeral_runs(text):
    from crfkit_ru.numerals.grammar.speller import is_numeral_word
    from crfkit_ru.numerals.learning.gold import comparable

    return [" ".join(run) for is_numeral, run in groupby(comparable(text).split(), is_numeral_word) if is_numeral]


def pairs(path):
    """For whole sentences: the share of the reference's runs of numeral words that come out, in order."""
    records = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    records = [record for record in records if re.search(r"\d", record["written"])]
    for name in ("crfkit", "ru-normalizr"):
        one, right, total = load(name)[0], Counter(), Counter()
        for record in records:
            wanted, said = numeral_runs(record["spoken"]), numeral_runs(one(record["written"]))
            has_bare_year = re.search(r"\b(?:1\d|20)\d\d\b(?! ?г| ?[-—] ?\d+ ?г)", record["written"])
            for group in ("all", *["no bare year"] * (not has_bare_year)):
                right[group] += sum(block.size for block in SequenceMatcher(None, wanted, said).get_matching_blocks())
                total[group] += len(wanted)
        print(f"{name:12}", *(f"{group}: {right[group] / count:.1%} of {count};" for group, count in total.items()))


def doubts(paths):
    """How many of the errors lie among the readings of low confidence."""
    from crfkit import Source, Tagger
    from crfkit_ru.numerals import Normalizer

    tagger = Tagger.load("ru_numerals")
    normalizer = Normalizer(tagger)
    for path in paths:
        sentences, found = tagger.task.read(Source(path)), Counter()
        for sentence, labels in zip(sentences, tagger.predict(sentences), strict=True):
            spans = normalizer.read(sentence.text).spans
            for check in sentence.checks:
                is_right = bool(check.right_labels) and all(labels[at] in right for at, right in check.right_labels)
                places = [sentence.offsets[at] for at, _ in check.right_labels]
                covering = [span for span in spans for start, end in places if span.start < end and start < span.end]
                found[any(span.confidence < 0.9 for span in covering), is_right] += 1
        low, wrong = found[True, True] + found[True, False], found[True, False] + found[False, False]
        print(f"{Path(path).name}: {low} of {found.total()} under 0.9, with {found[True, False]} of the {wrong} errors")


def peer():
    one, _ = load("ru-normalizr")
    for line in sys.stdin:
        print(" ".join(one(line.rstrip("\n")).split()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "accuracy", "pairs", "doubts", "memory", "measure", "peer"])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--scorer")
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--of", help=argparse.SUPPRESS)
    parser.add_argument("--way", help=argparse.SUPPRESS)
    given = parser.parse_args()
    {
        "speed": lambda: speed(given.files[0]),
        "accuracy": lambda: accuracy(given.files, given.scorer),
        "pairs": lambda: pairs(given.files[0]),
        "doubts": lambda: doubts(given.files),
        "memory": lambda: memory(given.files[0], given.megabytes),
        "measure": lambda: measure(given.of, given.way, given.files[0]),
        "peer": peer,
    }[given.what]()
