"""How much faster a streaming command runs with --jobs or on Dask, and whether its memory stays flat.

    python benchmarks/jobs.py -- normalize
    python benchmarks/jobs.py --dask -- tag ru_morph --format conllu

Times are wall-clock for the whole command, start-up included. Every process gets one thread. The row "independent"
runs separate commands on equal parts of the text at once, which is the most that this machine's cores can give.
"""

import argparse
import hashlib
import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from crfkit import formats
from crfkit_ru.datasets import GSD_DEV, TAIGA_TRAIN

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# A child's peak memory starts at its parent's, so a small process launches each command and reports on it.
LAUNCHER = """
import os, subprocess, sys
with open(sys.argv[1], "wb") as output:
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=output).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all the command's processes, which leaves out Dask's
    megabytes: float  # the peak of any one of them
    digest: str


def write_text(path: Path, sample: bytes, megabytes: float) -> Path:
    """The sample over and over, cut at the end of a line."""
    size = int(megabytes * 1e6)
    with path.open("wb") as file:
        for _ in range(size // len(sample)):
            file.write(sample)
        file.write(sample[: sample.rfind(b"\n", 0, size % len(sample)) + 1])
    return path


def run(commands: list[list[str]], folder: Path) -> Run:
    """These commands side by side. The digest is of the first one's output."""
    outputs = [folder / f"output{number}" for number in range(len(commands))]
    launch = [sys.executable, "-c", LAUNCHER]
    crfkit = [sys.executable, "-m", "crfkit"]
    started = time.perf_counter()
    processes = [
        subprocess.Popen([*launch, output, *crfkit, *command], stdout=subprocess.PIPE, env=os.environ | ONE_THREAD)
        for output, command in zip(outputs, commands, strict=True)
    ]
    cpu, peaks = zip(*(map(float, process.communicate()[0].split()) for process in processes), strict=True)
    seconds = time.perf_counter() - started
    if any(process.returncode for process in processes):
        sys.exit("the command failed")
    with outputs[0].open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Run(seconds, sum(cpu), max(peaks) / (1e6 if sys.platform == "darwin" else 1e3), digest)


def run_on_dask(command: list[str], workers: int, folder: Path) -> Run:
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster:
        return run([[*command, "--scheduler", cluster.scheduler_address]], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs="+", help="a crfkit command without its FILE")
    parser.add_argument("--text", type=Path, help="lines to repeat; by default, Russian treebank sentences")
    parser.add_argument("--megabytes", type=float, default=40)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--dask", action="store_true", help="also run on a cluster of as many workers, on loopback")
    options = parser.parse_args()
    if options.text:
        sample = options.text.read_bytes().rstrip(b"\n") + b"\n"
    else:
        corpus = [sentence for file in (TAIGA_TRAIN, GSD_DEV) for sentence in formats.read(file.fetch())]
        sample = "".join(f"{sentence.text}\n" for sentence in corpus).encode()

    with TemporaryDirectory() as name:
        folder = Path(name)
        jobs = options.jobs

        def on_text(parts: int) -> list[str]:
            return [*options.command, str(write_text(folder / f"{parts}.txt", sample, options.megabytes / parts))]

        whole = on_text(1)
        tenth = run([on_text(10)], folder)  # also warms the caches
        rows = {"--jobs 1": run([whole], folder), f"--jobs {jobs}": run([[*whole, f"--jobs={jobs}"]], folder)}
        rows["independent"] = run([on_text(jobs)] * jobs, folder)
        if options.dask:
            rows["Dask"] = run_on_dask(whole, jobs, folder)

    one_job, _, _, expected = rows["--jobs 1"]
    print(f"{'':12}{'seconds':>9}{'speed-up':>10}{'CPU s':>8}{'peak MB':>9}  output")
    for label, (seconds, cpu, memory, digest) in rows.items():
        same = "" if label == "independent" else "same" if digest == expected else "DIFFERENT"
        print(f"{label:12}{seconds:9.1f}{one_job / seconds:9.2f}x{cpu:8.1f}{memory:9.0f}  {same}")
    print(f"With a tenth of the text, --jobs 1 peaks at {tenth.megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
