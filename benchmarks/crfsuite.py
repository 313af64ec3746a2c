"""crfkit against sklearn-crfsuite, in one run: training, tagging, memory and growth with the data.

python benchmarks/crfsuite.py conll2000|resume [speed] [early] [gradient] [memory] [scaling]
"""

import argparse
import gc
import multiprocessing
import re
import statistics
import tempfile
import time
import tracemalloc
import warnings
from functools import cached_property
from itertools import count
from pathlib import Path

from crfsuite_corpora import FEATURES, Corpus, labels

REPEATS = 5
OBJECTIVE_MARGIN, F1_MARGIN = 1.001, 0.1
FEW_ITERATIONS = 12  # enough to fill L-BFGS's memory


def timed(work, *arguments):
    gc.collect()
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def median_seconds(work):
    return statistics.median(timed(work)[0] for _ in range(REPEATS))


def estimator(name, **parameters):
    """Each package is imported only when it is needed, so that a process measures the memory of one."""
    if name == "CRFsuite":
        from sklearn_crfsuite import CRF
    else:
        from crfkit.estimator import CRF
    return CRF(**parameters)


def iteration_seconds(crf):
    return statistics.median(iteration["time"] for iteration in crf.training_log_.iterations)


def row(work, theirs, ours, note="", unit="s"):
    print(f"| {work} | {theirs:.3g} {unit} | {ours:.3g} {unit} | {theirs / ours:.3g}x | {note} |", flush=True)


class Benchmark:
    def __init__(self, name):
        self.corpus = corpus = Corpus.load(name)
        self.X, self.y, self.X_test = corpus.dicts(corpus.train), labels(corpus.train), corpus.dicts(corpus.test)

    def fit(self, name, **parameters):
        """The seconds and the model. A tiny fit comes first, which loads crfkit's compiled kernels."""
        estimator(name, **parameters).fit(self.X[:2], self.y[:2]).predict(self.X[:2])
        return timed(estimator(name, **parameters).fit, self.X, self.y)

    def f1(self, crf):
        return self.corpus.f1(crf.predict(self.X_test))

    def summary(self, crf):
        last = crf.training_log_.last_iteration
        return f"{last['num']} iterations, objective {last['loss']:.1f}, F1 {self.f1(crf):.2f}"

    @cached_property
    def peer(self):
        return self.fit("CRFsuite")

    @cached_property
    def quickest(self):
        """The shortest training by adagrad that comes near the peer's F1, or the longest tried."""
        for epochs in range(1, 31):
            seconds, crf = self.fit("crfkit", algorithm="adagrad", max_iterations=epochs)
            if (f1 := self.f1(crf)) >= self.f1(self.peer[1]) - F1_MARGIN:
                return seconds, f"adagrad, {epochs} epochs, F1 {f1:.2f}"
        return seconds, f"NOT REACHED by adagrad in {epochs} epochs: F1 {f1:.2f}"

    def speed(self):
        (theirs, peer), (ours, crf) = self.peer, self.fit("crfkit")
        row("`fit`, each to its own stop", theirs, ours, f"{self.summary(peer)}; crfkit {self.summary(crf)}")
        goal = OBJECTIVE_MARGIN * peer.training_log_.last_iteration["loss"]
        needed = next(iteration["num"] for iteration in crf.training_log_.iterations if iteration["loss"] <= goal)
        for threads in (1, 2):
            ours, near = self.fit("crfkit", max_iterations=needed, n_jobs=threads)
            row(f"`fit` to within 0.1% of CRFsuite's objective, `n_jobs={threads}`", theirs, ours, self.summary(near))
        row("`fit` to CRFsuite's F1 less 0.1", theirs, *self.quickest)
        theirs, ours = (median_seconds(lambda own=own: own.predict(self.X_test)) for own in (peer, crf))
        row("Tagging from feature dicts", 1e3 * theirs, 1e3 * ours, f"{sum(map(len, self.X_test)):,} tokens", "ms")
        theirs = median_seconds(lambda: peer.predict(self.corpus.dicts(self.corpus.test)))
        row("Tagging from tokens", 1e3 * theirs, 1e3 * self.template_seconds(), "template against Python", "ms")

    def template_seconds(self):
        """Each repeat has a model just loaded, so that none finds the test set's words in a cache."""
        from crfkit import Tagger
        from crfkit_generic.sparse import Generic

        corpus, seconds = self.corpus, []
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            Tagger.train(Generic(template=corpus.template, algorithm="adagrad", c2=1), corpus.train).save(folder)
            for _ in range(REPEATS):
                tagger = Tagger.load(folder)
                tagger.predict(corpus.train[:2])
                seconds.append(timed(tagger.predict, corpus.test)[0])
        return statistics.median(seconds)

    def early(self):
        """CRFsuite reaches that F1 before its own stop. The time of a run that is still short of it is a bound."""
        goal, short = self.f1(self.peer[1]) - F1_MARGIN, (0, 0, 0)
        for iterations in count(20, 20):
            seconds, peer = self.fit("CRFsuite", max_iterations=iterations)
            if (f1 := self.f1(peer)) >= goal:
                break
            short = seconds, iterations, f1
        note = f"CRFsuite has F1 {short[2]:.2f} after {short[1]} iterations, and {f1:.2f} after {iterations}"
        row("The same, against CRFsuite's longest run short of that F1", short[0], self.quickest[0], note)

    def gradient(self):
        from torch_layer import LANES, multiply_and_add

        theirs, ours = (iteration_seconds(self.fit(name, max_iterations=20)[1]) for name in ("CRFsuite", "crfkit"))
        row("One L-BFGS iteration", 1e3 * theirs, 1e3 * ours, unit="ms")
        seconds, operations = self.gradient_pass()
        multiply_and_add(1, 0.5)
        peak = 12 * 2 * LANES * 10**6 / median_seconds(lambda: multiply_and_add(10**6, 0.5))
        note = f"{operations / seconds / 1e9:.0f} GFLOP/s, {operations / seconds / peak:.0%} of {peak / 1e9:.0f}"
        row("One gradient pass, against that iteration", 1e3 * theirs, 1e3 * seconds, note, "ms")

    def gradient_pass(self):
        """Seconds, and useful operations: six for each move, and two for each use of a weight, padding aside."""
        from crfkit.estimator.parameters import make_recipe
        from crfkit.estimator.reading import ItemIndex, LabelRows, LabelSet, read_examples
        from crfkit.sparse.learner import new_learner
        from crfkit.sparse.objective import Objective
        from crfkit.sparse.problem import Problem

        index, rows, recipe = (
            ItemIndex(),
            LabelRows(),
            make_recipe(estimator("crfkit", algorithm="adagrad").get_params()),
        )
        examples, _ = read_examples(self.X, self.y, None, index, rows)
        problem = Problem(LabelSet(rows.names), examples, (index.state_count, 0), recipe, None, None)
        learner, objective = new_learner(problem, 0, 1), Objective(problem, 1)
        learner.iterate(lambda _: None)
        weights, gradient = learner.vector(), learner.vector()
        uses = problem.counts.states.sizes()[examples.encoded.states.ids].sum()
        moves = len(rows.names) ** 2 * (examples.starts[-1] - len(examples))
        return median_seconds(lambda: objective(weights, gradient)), 6 * moves + 2 * uses

    def memory(self):
        estimator("crfkit").fit(self.X[:2], self.y[:2])  # compiling is paid once, and not measured
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            theirs, ours = (pool.apply(peak_megabytes, (self.corpus.name, name)) for name in ("CRFsuite", "crfkit"))
        row("Peak memory of a process that fits", theirs[1], ours[1], f"{ours[0]:.0f} MB of each is the data", "MB")

    def scaling(self):
        print("\n| Ten times the data | Iteration | Ratio | Memory of `fit` | Ratio |\n|---|---|---|---|---|")
        sizes = [(self.X[::10], self.y[::10]), (self.X, self.y), (self.X * 10, self.y * 10)]
        costs = [iteration_and_memory(*own) for own in sizes]
        for name, small, large in zip(("A tenth, then all", "All, then ten copies"), costs, costs[1:], strict=False):
            cells = (
                f"{a:.1f}, {b:.1f} {unit} | {b / a:.1f}x" for a, b, unit in zip(small, large, ("ms", "MB"), strict=True)
            )
            print(f"| {name} | {' | '.join(cells)} |")


def peak_megabytes(corpus, name):
    """Before the package is imported, and after the fit. Linux only."""

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6

    benchmark = Benchmark(corpus)
    before = peak()
    estimator(name, max_iterations=FEW_ITERATIONS).fit(benchmark.X, benchmark.y)
    return before, peak()


def iteration_and_memory(xseqs, yseqs):
    seconds = iteration_seconds(estimator("crfkit", max_iterations=FEW_ITERATIONS).fit(xseqs, yseqs))
    tracemalloc.start()
    estimator("crfkit", max_iterations=1).fit(xseqs, yseqs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1e3 * seconds, peak / 1e6


def main():
    parts = ["speed", "early", "gradient", "memory", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=FEATURES)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all of them by default")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    benchmark = Benchmark(options.corpus)
    print(f"| {options.corpus} | CRFsuite | crfkit | Ratio | Note |\n|---|---|---|---|---|")
    for part in parts:
        if part in (options.parts or parts):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
