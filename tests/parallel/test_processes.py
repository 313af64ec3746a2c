import itertools
import queue
from contextlib import closing

import pytest

import workloads
from crfkit import CrfkitError, CrfkitWarning
from crfkit.parallel import stream
from crfkit.parallel.batching import BATCH_SIZE

WORDS = [f"word {number}" for number in range(5000)]


@pytest.mark.parametrize(("jobs", "live"), [(1, False), (1, True), (2, False)])
def test_results_come_in_order_and_each_process_starts_once(jobs, live):
    results = list(stream(workloads.Shout, WORDS, jobs=jobs, live=live))
    assert [word for words, _ in results for word in words] == [word.upper() for word in WORDS]
    assert len(results) > jobs >= len({worker for _, worker in results})


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_live_item_is_answered_before_the_next_arrives(jobs):
    arriving = queue.Queue()
    with closing(stream(workloads.Shout, iter(arriving.get, None), jobs=jobs, live=True)) as results:
        for word in "abc":
            arriving.put(word)
            assert next(results)[0] == [word.upper()]
    arriving.put(None)


@pytest.mark.parametrize(("jobs", "live"), [(1, False), (1, True), (2, False)])
def test_only_a_little_is_read_ahead(jobs, live):
    counter = itertools.count()
    endless = ("x" * BATCH_SIZE for _ in counter)
    with closing(stream(workloads.Shout, endless, jobs=jobs, live=live)) as results:
        list(itertools.islice(results, 20))
        assert next(counter) <= 20 + 4 * jobs + 1


@pytest.mark.parametrize(("jobs", "live"), [(1, False), (1, True), (2, False)])
def test_what_came_before_a_fault_in_the_input_is_not_lost(jobs, live):
    def faulty():
        yield from "ab"
        raise CrfkitError("line 3")

    found = []
    with pytest.raises(CrfkitError, match="line 3"):
        for words, _ in stream(workloads.Shout, faulty(), jobs=jobs, live=live):
            found += words
    assert found == ["A", "B"]


def test_a_workers_warnings_errors_and_death_reach_the_caller():
    with pytest.warns(CrfkitWarning, match="careful"):
        list(stream(workloads.Shout, ["warn"], jobs=2))
    with pytest.raises(CrfkitError, match="no model"):
        list(stream(workloads.fail_to_start, [], jobs=2))
    with pytest.raises(CrfkitError, match="worker process died"):
        list(stream(workloads.Shout, ["die"], jobs=2))


def test_an_item_too_deep_to_pickle_gets_a_message():
    nested = []
    for _ in range(100_000):
        nested = [nested]
    with pytest.raises(CrfkitError, match="nested too deeply"):
        list(stream(workloads.Shout, [nested], jobs=2))
