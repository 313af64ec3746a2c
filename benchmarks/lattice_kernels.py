"""What the lattice costs on one thread: for a token, for a call, and to compile.

python benchmarks/lattice_kernels.py
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np

from crfkit.data.candidates import Candidates
from crfkit.lattice import Lattice, Transitions

LENGTHS = np.full(128, 32)
FIRST_USE = """
import time
from crfkit.lattice import Lattice
start = time.process_time()
lattice = Lattice([[0, 1], [1, 0]], [[0, 1], [1, 0]])
lattice.loss(lattice.best_path())
lattice.marginals()
print(time.process_time() - start)
"""
random = np.random.default_rng(0)


def seconds(call, number=1):
    """The least CPU time of several."""
    return min(timeit.repeat(call, timer=time.thread_time, number=number, repeat=30)) / number


def time_tokens(name, labels, candidates=0, edges=False):
    tokens = LENGTHS.sum()
    options = {}
    if candidates:
        rows = [sorted(random.choice(labels, candidates, replace=False)) for _ in range(tokens)]
        options["candidates"] = Candidates.from_rows(rows)
    if edges:
        options["edges"] = random.standard_normal((tokens, labels, labels), np.float32)
    emissions = random.standard_normal(tokens * candidates or (tokens, labels), np.float32)
    lattice = Lattice(emissions, Transitions(random.normal(size=(labels, labels))), LENGTHS, **options)
    gold = Candidates.from_path(lattice.best_path())
    loss, viterbi = (1e9 * seconds(call) / tokens for call in (lambda: lattice.loss(gold), lattice.best_path))
    print(f"| {name} | {loss:.0f} | {viterbi:.0f} |")


def time_one_sentence():
    emissions = random.standard_normal((20, 28), np.float32)
    transitions = Transitions(random.normal(size=(28, 28)))
    starts = np.array([0, 5])

    def with_confidences():
        lattice = Lattice(emissions, transitions)
        path = lattice.best_path()
        lattice.path_marginals(path)
        lattice.path_log_probability(path)
        lattice.segment_probabilities(path, starts, starts + 2)

    path = 1e6 * seconds(lambda: Lattice(emissions, transitions).best_path(), 50)
    full = 1e6 * seconds(with_confidences, 50)
    print(f"\n20 tokens, 28 labels: best path {path:.0f} us, with confidences {full:.0f} us")


def time_first_use():
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", FIRST_USE]
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    print(f"First loss, best path and marginals: {cold:.1f} s with an empty cache, {warm:.2f} s with a full one")


if __name__ == "__main__":
    print("| lattice | loss and gradients, ns a token | best path, ns a token |\n|---|---|---|")
    time_tokens("28 labels", 28)
    time_tokens("28 labels, input-dependent transitions", 28, edges=True)
    time_tokens("600 labels, 8 candidates a token", 600, candidates=8)
    time_one_sentence()
    time_first_use()
