"""crfkit against sklearn-crfsuite, in one run: training, tagging, memory and growth with the data.

python benchmarks/crfsuite.py conll2000|resume|nested [fit tagging adagrad threads online gradient memory scaling]

`fit` is the headline: both packages with default parameters, each to its own stop. `nested` has nested feature dicts.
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
from pathlib import Path
from unittest.mock import patch

from crfsuite_corpora import CORPORA, labels, load_corpus

PACKAGES = ("CRFsuite", "crfkit")
REPEATS = 9
SCORE_MARGIN = 0.1
FEW_ITERATIONS = 12  # enough to fill L-BFGS's memory


def timed(work, *arguments, clock=time.process_time):
    gc.collect()
    began = clock()
    result = work(*arguments)
    return clock() - began, result


def median_seconds(work):
    return statistics.median(timed(work)[0] for _ in range(REPEATS))


def median_milliseconds(turns):
    return [1e3 * statistics.median(times) for times in zip(*turns, strict=True)]


def estimator(name, **parameters):
    """Each package is imported only when it is needed, so that a process measures the memory of one."""
    if name == "CRFsuite":
        from sklearn_crfsuite import CRF
    else:
        from crfkit.estimator import CRF
    return CRF(**parameters)


def iteration_seconds(crf):
    """The mean, because CRFsuite rounds its log to 10 ms. The first iteration does more work, and is left out."""
    return statistics.mean(iteration["time"] for iteration in crf.training_log_.iterations[1:])


def row(work, theirs, ours, note="", unit="s"):
    print(f"| {work} | {theirs:.3g} {unit} | {ours:.3g} {unit} | {theirs / ours:.3g}x | {note} |", flush=True)


class Benchmark:
    def __init__(self, name):
        self.corpus = corpus = load_corpus(name)
        self.X = corpus.dicts(corpus.train)
        self.y = labels(corpus.train)
        self.X_test = corpus.dicts(corpus.test)

    def load_kernels(self, name, **parameters):
        """Two small fits, which reach the kernels of a fit's start and of its end."""
        for sequences, limit in ((2, {}), (300, {"max_iterations": 2})):
            crf = estimator(name, **parameters | limit).fit(self.X[:sequences], self.y[:sequences])
        crf.predict(self.X[:2])
        crf.predict_single(self.X[0])

    def timed_fit(self, name, clock=time.process_time, **parameters):
        """The seconds and the model."""
        self.load_kernels(name, **parameters)
        return timed(estimator(name, **parameters).fit, self.X, self.y, clock=clock)

    def score(self, crf):
        return self.corpus.score(crf.predict(self.X_test))

    def summary(self, crf):
        last = crf.training_log_.last_iteration
        return f"{last['num']} iterations, objective {last['loss']:.1f}, {self.corpus.metric} {self.score(crf):.2f}"

    def compare(self, work, theirs, ours):
        row(work, theirs[0], ours[0], f"{self.summary(theirs[1])}; crfkit {self.summary(ours[1])}")

    @cached_property
    def their_fit(self):
        return self.timed_fit("CRFsuite")

    @cached_property
    def our_fit(self):
        return self.timed_fit("crfkit")

    def fit(self):
        self.compare("`fit`, each to its own stop", self.their_fit, self.our_fit)

    def threads(self):
        seconds, crf = self.timed_fit("crfkit", time.perf_counter, n_jobs=2)
        row("`fit` with `n_jobs=2`", self.their_fit[0], seconds, self.summary(crf))

    def adagrad(self):
        """The shortest training by adagrad that comes near the peer's score."""
        goal = self.score(self.their_fit[1]) - SCORE_MARGIN
        for epochs in range(1, 11):
            seconds, crf = self.timed_fit("crfkit", algorithm="adagrad", max_iterations=epochs)
            if (score := self.score(crf)) >= goal:
                break
        note = f"{'' if score >= goal else 'NOT REACHED in '}{epochs} epochs, {self.corpus.metric} {score:.2f}"
        row(f"`adagrad` to CRFsuite's {self.corpus.metric} less 0.1", self.their_fit[0], seconds, note)

    def tagging(self):
        """The packages take turns."""
        models = self.their_fit[1], self.our_fit[1]
        calls = {
            "`predict`": lambda crf: crf.predict(self.X_test),
            "`predict_single` on each sentence": lambda crf: list(map(crf.predict_single, self.X_test)),
        }
        for work, call in calls.items():
            turns = [[timed(call, crf)[0] for crf in models] for _ in range(REPEATS)]
            row(work, *median_milliseconds(turns), f"{sum(map(len, self.X_test)):,} tokens", "ms")
        if self.corpus.name != "nested":
            self.tagging_from_tokens()

    def tagging_from_tokens(self):
        """Each turn has a template model that was just loaded, so that no word is in its cache."""
        from crfkit import Sentence, Tagger
        from crfkit_generic.sparse import Generic

        corpus = self.corpus
        tokens = [Sentence(sentence.tokens, columns=sentence.columns) for sentence in corpus.test]
        turns = []
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            Tagger.train(Generic(template=corpus.template, c2=1), corpus.train).save(folder)
            for _ in range(REPEATS):
                theirs, _ = timed(lambda: self.their_fit[1].predict(map(corpus.features, tokens)))
                tagger = Tagger.load(folder)
                tagger.predict(corpus.train[:2])
                ours, predicted = timed(tagger.predict, tokens)
                turns.append([theirs, ours])
        note = f"Python features against a template, F1 {corpus.score(predicted):.2f}"
        row("Tagging from tokens", *median_milliseconds(turns), note, "ms")

    def online(self):
        for algorithm in ("l2sgd", "ap", "pa", "arow"):
            fits = [self.timed_fit(name, algorithm=algorithm, max_iterations=10) for name in PACKAGES]
            self.compare(f"`fit` by `{algorithm}`", *fits)

    def gradient(self):
        from torch_layer import LANES, multiply_and_add

        theirs, ours = (iteration_seconds(self.timed_fit(name, max_iterations=20)[1]) for name in PACKAGES)
        row("One L-BFGS iteration", 1e3 * theirs, 1e3 * ours, unit="ms")
        seconds, operations = self.gradient_pass()
        multiply_and_add(1, 0.5)
        peak = 12 * 2 * LANES * 10**6 / median_seconds(lambda: multiply_and_add(10**6, 0.5))
        note = f"{operations / seconds / 1e9:.0f} GFLOP/s, {operations / seconds / peak:.0%} of {peak / 1e9:.0f}"
        row("One gradient pass, against that iteration", 1e3 * theirs, 1e3 * seconds, note, "ms")

    def gradient_pass(self):
        """Seconds, and useful operations: six for each transition, and two for each use of a weight."""
        from crfkit.data.labels import LabelSet
        from crfkit.estimator.reading import read_training_data
        from crfkit.sparse.hyperparameters import Hyperparameters
        from crfkit.sparse.likelihood import NegativeLogLikelihood
        from crfkit.sparse.optimizers import new_optimizer
        from crfkit.sparse.problem import TrainingProblem
        from crfkit.sparse.settings import SparseSettings

        data = read_training_data(self.X, self.y, None, None, None)
        examples = data.examples
        adagrad = Hyperparameters.from_settings(SparseSettings(algorithm="adagrad"))
        problem = TrainingProblem(LabelSet(data.label_names), examples, (data.attribute_count, 0), adagrad, None, None)
        optimizer = new_optimizer(problem, 0, 1)
        optimizer.iterate(lambda _: None)
        weights = optimizer.vector()
        gradient = weights.copy()
        likelihood = NegativeLogLikelihood(problem, 1)
        uses = problem.counts.states.sizes()[examples.encoded.states.ids].sum()
        transitions = len(data.label_names) ** 2 * (examples.starts[-1] - len(examples))
        return median_seconds(lambda: likelihood(weights, gradient)), 6 * transitions + 2 * uses

    def memory(self):
        self.load_kernels("crfkit")  # compiling is paid once, and not measured
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            theirs, ours = (pool.apply(peak_megabytes, (self.corpus.name, name)) for name in PACKAGES)
        row("Peak memory of a process that fits", theirs[2], ours[2], f"{ours[0]:.0f} MB of each is the data", "MB")
        note = f"the libraries take {theirs[1] - theirs[0]:.0f} MB; crfkit's {ours[1] - ours[0]:.0f} MB"
        row("Of that, what `fit` adds to the data and libraries", theirs[2] - theirs[1], ours[2] - ours[1], note, "MB")

    def scaling(self):
        print("\n| Corpus | Data | Iteration | Ratio | Memory of `fit` | Ratio |\n|---|---|---|---|---|---|")
        sizes = [(self.X[::10], self.y[::10]), (self.X, self.y), (self.X * 10, self.y * 10)]
        costs = [iteration_and_memory(*data) for data in sizes]
        for name, small, large in zip(("A tenth, then all", "All, then ten copies"), costs, costs[1:], strict=False):
            cells = (
                f"{a:.1f}, {b:.1f} {unit} | {b / a:.1f}x" for a, b, unit in zip(small, large, ("ms", "MB"), strict=True)
            )
            print(f"| {self.corpus.name} | {name} | {' | '.join(cells)} |")


def peak_megabytes(corpus, name):
    """With the data alone, after a small fit has loaded the package, and after the real fit. Linux only."""

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6

    benchmark = Benchmark(corpus)
    with_data = peak()
    benchmark.load_kernels(name)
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
    parts = ["fit", "tagging", "adagrad", "threads", "online", "gradient", "memory", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all of them by default")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    benchmark = Benchmark(options.corpus)
    print(f"| {options.corpus} | CRFsuite | crfkit | Ratio | Note |\n|---|---|---|---|---|")
    with patch("crfkit.estimator.training.perf_counter", time.process_time):  # CRFsuite's log has CPU time
        for part in parts:
            if part in (options.parts or parts):
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
