"""crfkit against sklearn-crfsuite, in one run: training, tagging, memory and growth with the data.

python benchmarks/crfsuite.py conll2000|resume [speed threads early tagging online gradient memory scaling]

Work on one thread is timed in CPU time. Only `threads` goes by the wall clock, and needs two idle cores.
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
from unittest.mock import patch

from crfsuite_corpora import FEATURES, Corpus, labels

PACKAGES = ("CRFsuite", "crfkit")
REPEATS = 9
OBJECTIVE_MARGIN, F1_MARGIN = 1.001, 0.1
FEW_ITERATIONS = 12  # enough to fill L-BFGS's memory


def timed(work, *arguments, clock=time.process_time):
    gc.collect()
    began = clock()
    result = work(*arguments)
    return clock() - began, result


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
    """The mean, because CRFsuite rounds its log to 10 ms. The first iteration has a pass more, and is left out."""
    return statistics.mean(iteration["time"] for iteration in crf.training_log_.iterations[1:])


def row(work, theirs, ours, note="", unit="s"):
    print(f"| {work} | {theirs:.3g} {unit} | {ours:.3g} {unit} | {theirs / ours:.3g}x | {note} |", flush=True)


class Benchmark:
    def __init__(self, name):
        self.corpus = corpus = Corpus.load(name)
        self.X, self.y, self.X_test = corpus.dicts(corpus.train), labels(corpus.train), corpus.dicts(corpus.test)

    def fit(self, name, clock=time.process_time, **parameters):
        """The seconds and the model. A tiny fit comes first, which loads crfkit's compiled kernels."""
        estimator(name, **parameters).fit(self.X[:2], self.y[:2]).predict(self.X[:2])
        return timed(estimator(name, **parameters).fit, self.X, self.y, clock=clock)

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

    @cached_property
    def own(self):
        return self.fit("crfkit")

    def near_optimum(self, threads, clock):
        """The median of three fits that stop at the first iteration within the margin."""
        theirs, peer = self.peer
        goal = OBJECTIVE_MARGIN * peer.training_log_.last_iteration["loss"]
        needed = next(each["num"] for each in self.own[1].training_log_.iterations if each["loss"] <= goal)
        fits = [self.fit("crfkit", clock, max_iterations=needed, n_jobs=threads) for _ in range(3)]
        ours = statistics.median(seconds for seconds, _ in fits)
        row(f"`fit` to within 0.1% of CRFsuite's objective, `n_jobs={threads}`", theirs, ours, self.summary(fits[0][1]))

    def threads(self):
        self.near_optimum(2, time.perf_counter)

    def speed(self):
        (theirs, peer), (ours, crf) = self.peer, self.own
        row("`fit`, each to its own stop", theirs, ours, f"{self.summary(peer)}; crfkit {self.summary(crf)}")
        self.near_optimum(1, time.process_time)
        row("`fit` to CRFsuite's F1 less 0.1", theirs, *self.quickest)

    def tagging(self):
        """The packages take turns. Each turn has a template model just loaded, so that no word is in its cache."""
        from crfkit import Sentence, Tagger
        from crfkit_generic.sparse import Generic

        corpus, peer, crf, turns = self.corpus, self.peer[1], self.own[1], []
        tokens = [Sentence(sentence.tokens, columns=sentence.columns) for sentence in corpus.test]
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            Tagger.train(Generic(template=corpus.template, c2=1), corpus.train).save(folder)
            for _ in range(REPEATS):
                from_dicts = [timed(own.predict, self.X_test)[0] for own in (peer, crf)]
                theirs, _ = timed(lambda: peer.predict(map(corpus.features, tokens)))
                tagger = Tagger.load(folder)
                tagger.predict(corpus.train[:2])
                ours, predicted = timed(tagger.predict, tokens)
                turns.append([*from_dicts, theirs, ours])
        times = [1e3 * statistics.median(column) for column in zip(*turns, strict=True)]
        row("Tagging from feature dicts", *times[:2], f"{sum(map(len, tokens)):,} tokens", "ms")
        row(
            "Tagging from tokens",
            *times[2:],
            f"Python features against a template, F1 {corpus.f1(predicted):.2f}",
            "ms",
        )

    def early(self):
        """CRFsuite reaches that F1 before its own stop. The time of a run that is still short of it is a bound."""
        goal, short = self.f1(self.peer[1]) - F1_MARGIN, (0, 0, 0)
        for iterations in count(20, 20):
            seconds, peer = self.fit("CRFsuite", max_iterations=iterations)
            if (f1 := self.f1(peer)) >= goal:
                break
            short = seconds, iterations, f1
        note = f"CRFsuite has F1 {short[2]:.2f} after {short[1]} iterations, and {f1:.2f} after {iterations}"
        row("`fit` to that F1, against CRFsuite's longest run short of it", short[0], self.quickest[0], note)

    def online(self):
        for algorithm in ("l2sgd", "ap"):
            (theirs, peer), (ours, crf) = (self.fit(name, algorithm=algorithm, max_iterations=10) for name in PACKAGES)
            row(f"`fit` by `{algorithm}`", theirs, ours, f"{self.summary(peer)}; crfkit {self.summary(crf)}")

    def gradient(self):
        from torch_layer import LANES, multiply_and_add

        theirs, ours = (iteration_seconds(self.fit(name, max_iterations=20)[1]) for name in PACKAGES)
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
        from crfkit.sparse.likelihood import NegativeLogLikelihood
        from crfkit.sparse.optimizers import new_optimizer
        from crfkit.sparse.problem import TrainingProblem

        index, rows, recipe = (
            ItemIndex(),
            LabelRows(),
            make_recipe(estimator("crfkit", algorithm="adagrad").get_params()),
        )
        examples, _ = read_examples(self.X, self.y, None, index, rows)
        problem = TrainingProblem(LabelSet(rows.names), examples, (index.state_count, 0), recipe, None, None)
        learner, objective = new_optimizer(problem, 0, 1), NegativeLogLikelihood(problem, 1)
        learner.iterate(lambda _: None)
        weights, gradient = learner.vector(), learner.vector()
        uses = problem.counts.states.sizes()[examples.encoded.states.ids].sum()
        moves = len(rows.names) ** 2 * (examples.starts[-1] - len(examples))
        return median_seconds(lambda: objective(weights, gradient)), 6 * moves + 2 * uses

    def memory(self):
        estimator("crfkit").fit(self.X[:2], self.y[:2])  # compiling is paid once, and not measured
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            theirs, ours = (pool.apply(peak_megabytes, (self.corpus.name, name)) for name in PACKAGES)
        row("Peak memory of a process that fits", theirs[2], ours[2], f"{ours[0]:.0f} MB of each is the data", "MB")
        note = f"the libraries take {theirs[1] - theirs[0]:.0f} MB; crfkit's {ours[1] - ours[0]:.0f} MB"
        row("Of that, what `fit` adds to the data and libraries", theirs[2] - theirs[1], ours[2] - ours[1], note, "MB")

    def scaling(self):
        print("\n| Corpus | Data | Iteration | Ratio | Memory of `fit` | Ratio |\n|---|---|---|---|---|---|")
        sizes = [(self.X[::10], self.y[::10]), (self.X, self.y), (self.X * 10, self.y * 10)]
        costs = [iteration_and_memory(*own) for own in sizes]
        for name, small, large in zip(("A tenth, then all", "All, then ten copies"), costs, costs[1:], strict=False):
            cells = (
                f"{a:.1f}, {b:.1f} {unit} | {b / a:.1f}x" for a, b, unit in zip(small, large, ("ms", "MB"), strict=True)
            )
            print(f"| {self.corpus.name} | {name} | {' | '.join(cells)} |")


def peak_megabytes(corpus, name):
    """With the data alone, after a tiny fit has loaded the package, and after the real fit. Linux only."""

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6

    benchmark = Benchmark(corpus)
    with_data = peak()
    estimator(name).fit(benchmark.X[:2], benchmark.y[:2])
    with_package = peak()
    estimator(name, max_iterations=FEW_ITERATIONS).fit(benchmark.X, benchmark.y)
    return with_data, with_package, peak()


def iteration_and_memory(xseqs, yseqs):
    seconds = iteration_seconds(estimator("crfkit", max_iterations=FEW_ITERATIONS).fit(xseqs, yseqs))
    tracemalloc.start()
    estimator("crfkit", max_iterations=1).fit(xseqs, yseqs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1e3 * seconds, peak / 1e6


def main():
    parts = ["speed", "threads", "early", "tagging", "online", "gradient", "memory", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=FEATURES)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all of them by default")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    benchmark = Benchmark(options.corpus)
    print(f"| {options.corpus} | CRFsuite | crfkit | Ratio | Note |\n|---|---|---|---|---|")
    with patch("crfkit.estimator.fitting.perf_counter", time.process_time):  # CRFsuite's log has CPU time
        for part in parts:
            if part in (options.parts or parts):
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
