"""`crfkit times` beside dateparser: the F1 of values, and speed on one core.

    pip install dateparser==1.5.1
    python benchmarks/times.py accuracy [SET.jsonl ...]
    python benchmarks/times.py speed

A span is right if it overlaps a reference span and has its value. dateparser gives only instants, so it is scored on
dates and times alone, and is right if its instant lies in the reference's year, month, day or minute.
`speed` also needs NEREL, which is downloaded or found under CRFKIT_DATA.
"""

import argparse
import json
import os
import re
import time
from datetime import datetime
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from dateparser.search import search_dates

from crfkit_ru.datasets import nerel_folder
from crfkit_ru.time import TimeFinder, tokens

TEST_SET = Path(__file__).with_name("times_test.tsv")
MARK = re.compile(r"\{([^={}]+)=([^{}]+)\}")
DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
NOW = datetime(2025, 3, 12, 10)
ROUNDS = 4


def read_set(path):
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    if path.suffix == ".jsonl":
        return list(map(json.loads, lines))
    cases = []
    for line in lines:
        if "\t" in line:
            now, prefer = line.split("\t")
            continue
        starts = [(len(MARK.sub(r"\1", line[: mark.start()])), mark) for mark in MARK.finditer(line)]
        values = {mark[2]: None if mark[2] == "null" else mark[2] for _, mark in starts}
        spans = [{"start": start, "end": start + len(mark[1]), "value": values[mark[2]]} for start, mark in starts]
        cases.append({"text": MARK.sub(r"\1", line), "now": now, "prefer": prefer, "spans": spans})
    return cases


def canonical(value):
    """One form for equal values, such as PT90M and PT1H30M."""
    if value and (parts := DURATION.fullmatch(value)):
        years, months, weeks, days, hours, minutes, seconds = (int(part or 0) for part in parts.groups())
        return 12 * years + months, (((7 * weeks + days) * 24 + hours) * 60 + minutes) * 60 + seconds
    return frozenset(value.split(";")) if value and "FREQ=" in value else value


def is_instant(value):
    return bool(value) and value[0].isdigit() and "/" not in value


def by_dateparser(text, now, prefer):
    """Each span, with every value that its instant could stand for."""
    settings = {"RELATIVE_BASE": now, "PREFER_DATES_FROM": prefer}
    spans = []
    for words, instant in search_dates(text, languages=["ru"], settings=settings) or ():
        start = max(text.find(words), 0)
        values = {instant.isoformat()[:length] for length in (4, 7, 10, 16)}
        values |= {instant.strftime("%G-W%V"), f"{instant.year}-Q{(instant.month + 2) // 3}"}
        spans.append((start, start + len(words), values))
    return spans


def overlaps(reference, start, end):
    return reference["start"] < end and start < reference["end"]


def score(cases, answers, instants_only):
    right = wanted = given = 0
    for case, spans in zip(cases, answers, strict=True):
        references = [span for span in case["spans"] if is_instant(span["value"]) or not instants_only]
        others = [span for span in case["spans"] if span not in references]
        spans = [span for span in spans if not any(overlaps(other, *span[:2]) for other in others)]
        right += sum(
            any(
                overlaps(reference, start, end) and canonical(reference["value"]) in values
                for start, end, values in spans
            )
            for reference in references
        )
        wanted += len(references)
        given += len(spans)
    return f"F1 {200 * right / (wanted + given):6.2f} ({right} right of {wanted} wanted and {given} given)"


def accuracy(paths):
    finder = TimeFinder()

    def by_crfkit(text, now, prefer):
        return [(span.start, span.end, {canonical(span.value)}) for span in finder.find(text, now=now, prefer=prefer)]

    for path in [TEST_SET, *map(Path, paths)]:
        cases = read_set(path)
        questions = [(case["text"], datetime.fromisoformat(case["now"]), case["prefer"]) for case in cases]
        ours = [by_crfkit(*question) for question in questions]
        print(f"{path.name}, {len(cases)} sentences")
        print("  crfkit, all types:          ", score(cases, ours, False))
        print("  crfkit, dates and times:    ", score(cases, ours, True))
        print("  dateparser, dates and times:", score(cases, [by_dateparser(*each) for each in questions], True))


def speed(_):
    """In turns, on sentences that neither has seen. Loading, and one sentence to warm up, are not counted."""
    finder = TimeFinder()
    peers = {
        "crfkit": lambda texts: list(finder.find_many(texts, now=NOW)),
        "dateparser": lambda texts: [by_dateparser(text, NOW, "future") for text in texts],
    }
    for find in peers.values():
        find(["Приходи завтра в 5 корпус к 10:30"])
    with nerel_folder() as folder:
        articles = [path.read_text(encoding="utf-8") for path in sorted((folder / "test").glob("*.txt"))]
    sentences = (sentence for article in articles for sentence in tokens.split(article))
    news = [sentence.text[sentence.offsets[0][0] : sentence.offsets[-1][1]] for sentence in sentences]
    short = [case["text"] for case in read_set(TEST_SET)]
    for title, texts in (("NEREL test", news), (TEST_SET.name, short), (f"{TEST_SET.name} again", short)):
        seconds = dict.fromkeys(peers, 0.0)
        rounds = ROUNDS if len(texts) > 500 else 1
        for first in range(rounds):
            for name, find in peers.items():
                start = time.process_time()
                find(texts[first::rounds])
                seconds[name] += time.process_time() - start
        rates = ", ".join(f"{name} {len(texts) / spent:,.0f}" for name, spent in seconds.items())
        print(f"{title}, {len(texts):,} sentences. A second: {rates}; {seconds['dateparser'] / seconds['crfkit']:.1f}x")


if __name__ == "__main__":
    commands = {"accuracy": accuracy, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("sets", nargs="*", help="More sets, as JSON lines of text, now, prefer and spans.")
    options = parser.parse_args()
    commands[options.command](options.sets)
