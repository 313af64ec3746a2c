"""The trainer and its log, beside python-crfsuite's."""

import copy

import pycrfsuite
import pytest

from crfkit import CrfkitError, crfsuite
from feature_dicts import X_TEST, X, Y

ALGORITHMS = ["lbfgs", "l2sgd", "ap", "pa", "arow"]


def filled(trainer, groups=1):
    for number, (xseq, yseq) in enumerate(zip(X, Y, strict=True)):
        trainer.append(xseq, yseq, number % groups)
    return trainer


def weights(path):
    with pycrfsuite.Tagger().open(str(path)) as tagger:
        info = tagger.info()
        return info.state_features | info.transitions


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "Averaged-Perceptron", "passive-aggressive"])
def test_same_parameters_and_defaults(algorithm):
    ours, theirs = crfsuite.Trainer(algorithm), pycrfsuite.Trainer(algorithm)
    assert ours.params() == theirs.params()
    assert ours.get_params() == theirs.get_params()
    assert all(map(ours.help, ours.params()))
    for trainer in (ours, theirs):
        trainer.set_params({"max_iterations": "7", "feature.possible_states": 1})
    assert ours.get_params() == theirs.get_params()
    ours.select("lbfgs")
    assert ours.get_params() == pycrfsuite.Trainer().get_params()


@pytest.mark.parametrize("params", [{}, {"c1": 0.3, "feature.possible_transitions": True}, {"feature.minfreq": 2}])
def test_same_optimum_with_a_group_held_out(params, tmp_path):
    logs = []
    for module in (crfsuite, pycrfsuite):
        trainer = filled(module.Trainer(params=params | {"delta": 1e-9}, verbose=False), groups=4)
        trainer.train(str(tmp_path / module.__name__), holdout=3)
        logs.append(trainer.logparser)
    assert weights(tmp_path / "crfkit.crfsuite") == pytest.approx(weights(tmp_path / "pycrfsuite"), abs=2e-3)
    ours, theirs = logs
    assert ours.featgen_num_features == theirs.featgen_num_features
    assert ours.last_iteration.keys() == theirs.last_iteration.keys()
    for key in ("loss", "item_accuracy", "instance_accuracy", "avg_f1"):
        assert ours.last_iteration[key] == pytest.approx(theirs.last_iteration[key], rel=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("module", [crfsuite, pycrfsuite])
def test_both_parsers_read_both_logs_alike(module, algorithm, tmp_path):
    trainer = filled(module.Trainer(algorithm, {"max_iterations": 3}, verbose=False), groups=2)
    trainer.train(str(tmp_path / "model"), holdout=1)
    ours, theirs = crfsuite.TrainLogParser(), pycrfsuite._logparser.TrainLogParser()
    assert list(map(ours.feed, trainer.logparser.log)) == list(map(theirs.feed, trainer.logparser.log))
    assert ours.events == theirs.events and ours.events[-1][0] == "end"
    assert (ours.featgen_percent, ours.training_seconds) == (100, theirs.training_seconds)
    assert len(ours.iterations) == 3
    for mine, expected in zip(ours.iterations, theirs.iterations, strict=True):
        assert mine.pop("scores").items() >= expected.pop("scores").items()
        assert mine.items() >= expected.items()


def test_verbose_prints_the_whole_log(tmp_path, capsys):
    trainer = filled(crfsuite.Trainer(params={"max_iterations": 2}))
    trainer.train(tmp_path / "model")
    assert capsys.readouterr().out == "".join(trainer.logparser.log)


def test_a_subclass_need_not_call_init(tmp_path, monkeypatch):
    class Capturing(crfsuite.Trainer):
        def __init__(self):
            self.messages = []

        def message(self, message):
            self.messages.append(message)

    monkeypatch.chdir(tmp_path)
    trainer = filled(Capturing())
    trainer.train("")
    assert "***** Iteration #1 *****\n" in trainer.messages
    assert not list(tmp_path.iterdir())


def test_append_copies_and_training_can_be_repeated(tmp_path):
    trainer = crfsuite.Trainer(verbose=False)
    trainer.append([["stale"]], ["STALE"])
    trainer.clear()
    for number, (xseq, yseq) in enumerate(copy.deepcopy(list(zip(X, Y, strict=True)))):
        trainer.append(crfsuite.ItemSequence(xseq) if number % 2 else xseq, yseq)
        xseq[0].clear()
        yseq[0] = "CHANGED"
    trainer.append([], [])
    with pytest.raises(CrfkitError):
        trainer.append([["new"]], [1])
    trainer.train(tmp_path / "first", holdout=-1)
    trainer.train(tmp_path / "second")
    filled(crfsuite.Trainer(verbose=False)).train(tmp_path / "plain")
    assert weights(tmp_path / "first") == weights(tmp_path / "second")
    assert weights(tmp_path / "first") == pytest.approx(weights(tmp_path / "plain"), abs=2e-3)


def test_item_sequence_flattens_as_the_peer_does():
    xseq = [item for xseq in X_TEST for item in xseq if isinstance(item, dict)] + [["a", b"b"], {"set": {"x", "y"}}]
    ours, theirs = crfsuite.ItemSequence(xseq), pycrfsuite.ItemSequence(xseq)
    assert (ours.items(), len(ours), repr(ours)) == (theirs.items(), len(theirs), repr(theirs))
    assert crfsuite.ItemSequence(theirs).items() == ours.items()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trainer, path: trainer.select("adam"), "unknown algorithm"),
        (lambda trainer, path: trainer.select("lbfgs", "crf2d"), "crf1d"),
        (lambda trainer, path: trainer.set("gamma", 1), "no parameter gamma; it takes feature.minfreq"),
        (lambda trainer, path: trainer.help("min_freq"), "no parameter min_freq"),
        (lambda trainer, path: trainer.set("c2", "0,1"), "c2 must be a finite number"),
        (lambda trainer, path: trainer.append(X[0], []), "0 labels"),
        (lambda trainer, path: trainer.append(X[0], Y[0], "dev"), "group must be a whole number"),
        (lambda trainer, path: trainer.train(path, holdout=0), "all sequences are in the holdout group"),
        (lambda trainer, path: trainer.train(path, holdout=1), "group 1 is empty"),
        (lambda trainer, path: trainer.clear() or trainer.train(path), "call append first"),
        (lambda trainer, path: trainer.train(path.parent / "no" / "model"), "cannot save here"),
        (lambda trainer, path: crfsuite.ItemSequence(["word"]), "item 0: "),
    ],
)
def test_mistakes_are_refused_and_cost_no_model(call, message, tmp_path):
    (path := tmp_path / "model").write_bytes(b"the old model")
    with pytest.raises(CrfkitError, match=message):
        call(filled(crfsuite.Trainer(verbose=False)), path)
    assert path.read_bytes() == b"the old model"
