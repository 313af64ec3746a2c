"""Score the number reader on the held-out sets beside this file, with the scorer of the shared cases.

    python benchmarks/numerals_heldout.py --scorer score_readings.py [--model FOLDER]

It prints totals only. A set whose errors have been read is no longer held out.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SETS = Path(__file__).with_suffix("")
GOLD = re.compile(r"\{(.*?)=([^={}]*)}")


def record(line):
    text, spans = "", []
    pieces = GOLD.split(line)
    for before, written, readings in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        start = len(text) + len(before)
        text += before + written
        spans.append({"start": start, "end": len(text), "readings": readings.split("|")})
    return {"text": text + pieces[-1], "spans": spans}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scorer", required=True)
    parser.add_argument("--model", default="ru_numerals")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        for path in sorted(SETS.glob("*.txt")):
            records = map(record, path.read_text(encoding="utf-8").splitlines())
            gold = Path(folder, "gold.jsonl")
            gold.write_text("".join(json.dumps(each) + "\n" for each in records if each["spans"]), encoding="utf-8")
            command = [sys.executable, "-m", "crfkit", "normalize", "--model", given.model]
            command += ["--expand", "abbreviations"] if path.stem == "abbreviations" else []
            print(f"{path.stem:14}", end=" ", flush=True)
            subprocess.run([sys.executable, given.scorer, gold, "--", *command], check=True)
