import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch

from crfkit import CrfkitError, Sentence, Tagger
from crfkit.kernels.neural import matmul
from crfkit.model import Batch
from crfkit.neural import model
from toy import NAMES
from toy_neural import Small, Words, weights_of

TOKENS, LABELS = map(list, zip(*NAMES, strict=True))
STEADY = {"dropout": 0.0, "output_dropout": 0.0, "optimizer": "sgd", "learning_rate": 0.3, "epochs": 2}


def train(task, data=NAMES, dev=None, **options):
    return Tagger.train(task, data, dev, threads=1, **options)


@cache
def trained(**settings):
    return train(Small(**settings))


def assert_same_weights(first, second, tolerance=0.0):
    assert weights_of(first).keys() == weights_of(second).keys()
    for name, array in weights_of(first).items():
        np.testing.assert_allclose(array, weights_of(second)[name], rtol=0, atol=tolerance, err_msg=name)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"layers": 2, "bfloat16": True, "average": 0.5},
        {"sequence_layer": "cnn", "layers": 2},
        {"sequence_layer": "transformer", "layers": 1, "bfloat16": True},
        {"sequence_layer": "none", "indicators": True},
        {"label_pairs": True, "optimizer": "adamax"},
        {"ensemble": 2, "label_pairs": True, "indicators": True},
    ],
    ids=str,
)
def test_each_network_learns_and_is_the_same_after_saving(settings, tmp_path):
    tagger = trained(**settings)
    assert tagger.predict(TOKENS) == LABELS
    tagger.save(tmp_path)
    assert Tagger.load(tmp_path, task=Small).marginals(TOKENS[5]) == tagger.marginals(TOKENS[5])


def test_the_seed_alone_decides_the_model_and_torch_is_left_as_it_was():
    torch.manual_seed(99)
    before = torch.get_rng_state(), torch.get_num_threads()
    assert_same_weights(Tagger.train(Small(), NAMES, threads=2), trained())
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == torch.get_num_threads()
    assert not np.array_equal(*(weights_of(each)["output.bias"] for each in (trained(), train(Small(), seed=1))))
    assert np.float32(1e-40) * np.float32(2) > 0


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    task = Small(average=1.0, indicators=True, epochs=4, warmup=0.2, ensemble=2)

    def interrupt(progress):
        if progress.epoch == 3 and progress.share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(task, dev=NAMES[:4], checkpoint=tmp_path, progress=interrupt)
    resumed, unbroken = train(task, dev=NAMES[:4], checkpoint=tmp_path, resume=True), train(task, dev=NAMES[:4])
    assert_same_weights(resumed, unbroken)
    assert resumed.history == unbroken.history


def test_an_ensemble_gives_the_mean_scores_of_members_that_learned_independently():
    def log_odds(neural_model):
        odds = dict(
            zip(
                neural_model.labels.names, neural_model.lattice(Batch([Sentence(["Oslo"])])).marginals()[0], strict=True
            )
        )
        return np.log(odds["B-LOC"] / odds["O"])

    both = trained(ensemble=2, label_pairs=True, indicators=True)
    first = log_odds(trained(label_pairs=True, indicators=True)._model)
    second = log_odds(model.NeuralModel(both._model.networks[1:]))
    assert abs(first - second) > 0.01
    assert log_odds(both._model) == pytest.approx((first + second) / 2, abs=1e-4)
    still = Small(ensemble=2, label_pairs=True, indicators=True, learning_rate=0.0, epochs=1)
    assert log_odds(train(still, start_from=both)._model) == pytest.approx(log_odds(both._model))
    with pytest.raises(CrfkitError, match="ensemble = 2"):
        train(Small(label_pairs=True, indicators=True), start_from=both)


def test_dev_scores_are_those_of_the_averaged_model_that_is_returned():
    tagger = train(Small(average=3.0, epochs=2), dev=NAMES)
    assert 0 < tagger.evaluate(NAMES)["f1"] == max(epoch["dev"] for epoch in tagger.history)
    assert not np.array_equal(*(weights_of(each)["output.bias"] for each in (tagger, trained(epochs=2))))


def test_the_loss_is_the_mean_negative_log_probability_of_the_labels():
    tagger = train(Small(**STEADY | {"learning_rate": 0.0, "batch_size": 5}), data := [(["a"], ["X"]), (["a"], ["Y"])])
    expected = -np.mean([np.log(tagger.marginals(tokens)[0][labels[0]]) for tokens, labels in data])
    assert tagger.history[0]["loss"] == pytest.approx(expected, rel=1e-5)


def test_a_batch_in_parts_makes_the_same_update():
    assert_same_weights(trained(**STEADY), trained(**STEADY, batch_tokens=10), 1e-5)


def test_sample_weights_set_the_odds():
    data = [Sentence(["a"], [label], weight=weight) for label, weight in (("X", 3), ("Y", 1), ("Z", 0))]
    odds = train(Small(**STEADY | {"epochs": 60, "learning_rate": 2.0}), data).marginals(["a"])[0]
    assert odds["X"] / odds["Y"] == pytest.approx(3, rel=0.1) and odds["Z"] < 0.02
    with pytest.raises(CrfkitError, match="weight of 0"):
        train(Small(), data[2:])


def test_partial_labels_teach_what_they_leave_open():
    data = [(["a", "b"], [{"X", "Y"}, None]), (["a", "b"], [{"Y", "Z"}, "X"])]
    assert train(Small(epochs=20), data).predict([["a", "b"]]) == [["Y", "X"]]


def test_candidates_hold_in_training_and_tagging():
    class Narrow(Small):
        def candidates(self, sentence):
            return [frozenset(token.upper()) for token in sentence.tokens]

    tagger = train(Narrow(epochs=1), data := [(["x", "y"], ["X", "Y"]), (["z"], ["Z"])], data)
    assert tagger.history[0] == {"epoch": 1, "loss": pytest.approx(0, abs=1e-6), "dev": 1}
    assert tagger.marginals(["xz"])[0]["Y"] == 0


def test_label_parts_reach_a_label_that_training_never_saw():
    class Parts(Small):
        def label_parts(self, label):
            return tuple(label)

        def extra_labels(self, train):
            return ["By"]

    tagger = train(Parts(epochs=10), [([label], [label]) for label in ("Ax", "Ay", "Bx")])
    odds = tagger.marginals(["Ay"])[0]
    assert weights_of(tagger)["output.bias"].shape == (4,) and odds["By"] > odds["Bx"]


def test_a_warm_start_keeps_what_was_learned_and_gains_labels_and_words():
    settings, news = {"indicators": True, "label_pairs": True}, (["Wei", "joined", "Acme"], ["B-PER", "O", "B-ORG"])
    older = trained(**settings)
    before = weights_of(older)
    still = weights_of(train(Small(**settings, learning_rate=0.0, epochs=1), [news], start_from=older))
    for name, array in before.items():
        assert np.array_equal(still[name][tuple(map(slice, array.shape))], array)
    newer = train(Small(**settings), [news] * 6 + NAMES, start_from=older)
    assert newer.predict([news[0], *TOKENS]) == [news[1], *LABELS]
    assert all(np.array_equal(array, weights_of(older)[name]) for name, array in before.items())
    with pytest.raises(CrfkitError, match="hidden_size = 12"):
        train(Small(**settings, hidden_size=8), start_from=older)


def test_frozen_parameters_are_saved_but_left_out_of_checkpoints(tmp_path):
    class Frozen(Words):
        def fit(self, train, dev):
            super().fit(train, dev)
            self.words.requires_grad_(False)

    class Task(Small):
        def encoder(self):
            return Frozen(False)

    assert "encoder.words.weight" in weights_of(train(Task(epochs=1), checkpoint=tmp_path))
    assert b"encoder.words.weight" not in next(tmp_path.glob("*.safetensors")).read_bytes()


@pytest.mark.parametrize("settings", [{}, {"label_pairs": True}], ids=str)
def test_results_do_not_depend_on_the_batch_or_the_thread(settings):
    tagger = trained(**settings)
    alone = [tagger.tag(tokens).confidences for tokens in TOKENS]
    with ThreadPoolExecutor(4) as pool:
        assert [tagged.confidences for tagged in pool.map(tagger.tag, TOKENS)] == alone
    together = np.concatenate([tagged.confidences for tagged in tagger.tag_many(TOKENS * 30)])
    np.testing.assert_allclose(together, np.concatenate(alone * 30), atol=1e-5)


def test_a_very_long_sentence_is_read_in_windows(monkeypatch):
    tagger, sentences = trained(sequence_layer="cnn", layers=2), [TOKENS[0], TOKENS[7] * 30, TOKENS[1]]
    whole = tagger.probabilities(sentences)
    monkeypatch.setattr(model, "WINDOW_TOKENS", 32)
    monkeypatch.setattr(model, "WINDOW_MARGIN", 1)  # as far as this network sees
    np.testing.assert_allclose(tagger.probabilities(sentences), whole, atol=1e-6)


def test_evidence_adds_up_to_the_scores():
    tagger = trained(indicators=True)
    terms, crf = tagger._model.evidence(Sentence(["Oslo"]), 0), tagger._model.network.crf
    assert list(terms) == ["left-to-right LSTM", "right-to-left LSTM", "bias", "word=Oslo"]
    scores = dict(
        zip(tagger.labels, sum(terms.values()) + (crf.start_transitions + crf.end_transitions).tolist(), strict=True)
    )
    odds = tagger.marginals(["Oslo"])[0]
    assert np.log(odds["B-LOC"] / odds["O"]) == pytest.approx(scores["B-LOC"] - scores["O"], abs=1e-4)
    assert {name for name, _ in tagger.top_features(2)["B-LOC"]} <= {"word=Oslo", "word=New", "word=Rio"}
    assert trained().top_features() == {}


def test_added_words_are_used_saved_and_pickled(tmp_path):
    tagger = train(Small(ensemble=2))
    tagger.add_words(["Bergen"])
    tagger.save(tmp_path)
    assert Tagger.load(tmp_path, task=Small).marginals(["to", "Bergen"]) == tagger.marginals(["to", "Oslo"])
    assert pickle.loads(pickle.dumps(tagger)).marginals(["to", "Bergen"]) == tagger.marginals(["to", "Oslo"])


def test_divergence_is_an_error_and_not_a_model():
    with pytest.raises(CrfkitError, match="lower --learning-rate"):
        train(Small(sequence_layer="cnn", learning_rate=1e30))


@pytest.mark.parametrize(("device", "message"), [("gpu", "unknown device"), ("cuda:99", "no .*device")])
def test_a_device_that_is_not_there_is_refused(device, message):
    with pytest.raises(CrfkitError, match=message):
        train(Small(), device=device)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("layer", ["bilstm", "cnn", "transformer"])
def test_a_model_trained_on_a_gpu_tags_the_same_on_a_cpu(layer, tmp_path):
    tagger = train(Small(sequence_layer=layer, layers=1, indicators=True, average=0.5), dev=NAMES, device="cuda")
    tagger.save(tmp_path)
    assert tagger.predict(TOKENS) == Tagger.load(tmp_path, task=Small).predict(TOKENS) == LABELS


def test_with_the_layer_kernels_off_torch_trains_and_tags_alike(switch_layer_kernels, monkeypatch):
    task = Small(**STEADY, label_pairs=True, layers=2)
    switch_layer_kernels("1")
    with_kernels = train(task)
    expected = with_kernels.probabilities(TOKENS)
    switch_layer_kernels("0")
    monkeypatch.setattr(matmul, "multiply", None)
    assert_same_weights(train(task), with_kernels, 1e-4)
    np.testing.assert_allclose(with_kernels.probabilities(TOKENS), expected, atol=1e-5)
    switch_layer_kernels("off")
    with pytest.raises(CrfkitError, match="0 or 1"):
        with_kernels.tag(TOKENS[0])


def test_an_encoder_may_look_its_projections_up(switch_layer_kernels, monkeypatch):
    def project(encoder, inputs, lengths, projection):
        if "words" not in projection.cache:
            projection.cache["words"] = projection(encoder.words.weight)
        return projection.cache["words"][inputs["words"]]

    switch_layer_kernels("1")
    plain = train(Small(epochs=2), dev=NAMES)
    expected = plain.probabilities(TOKENS)
    monkeypatch.setattr(Words, "project", project)
    cached = train(Small(epochs=2), dev=NAMES)
    assert cached.history == plain.history
    cached.add_words(["Bergen"])
    assert np.array_equal(cached.probabilities(TOKENS), expected)
    assert cached.marginals(["Bergen"]) == cached.marginals(["Oslo"])
    monkeypatch.setattr(Words, "project", lambda *_: torch.zeros(1, 3))
    with pytest.raises(CrfkitError, match=r"Words\.project must give"):
        cached.tag(["Oslo"])


def test_an_emission_bonus_is_added_to_its_label_and_explained(monkeypatch):
    tagger, prepare = trained(), Words.prepare
    before = tagger.marginals(["Oslo"])[0]

    def with_bonus(encoder, sentences):
        return prepare(encoder, sentences) | {"emission_bonus": 2.0 * (np.array([encoder.output_labels]) == "O")}

    monkeypatch.setattr(Words, "prepare", with_bonus)
    after = tagger.marginals(["Oslo"])[0]
    assert np.log(after["O"] / after["B-LOC"] * before["B-LOC"] / before["O"]) == pytest.approx(2, abs=1e-3)
    assert tagger._model.evidence(Sentence(["Oslo"]), 0)["added words"].sum() == 2


def test_an_unlabelled_token_scores_as_one_forced_to_be_outside(monkeypatch):
    tagger = trained()
    no_continuation = {"O", "B-PER", "B-LOC"}
    expected = tagger.marginals(["Wei", "to", "Oslo"], forced={1: "O", 2: no_continuation})
    monkeypatch.setattr(Words, "unlabelled_tokens", lambda *_: {1: "to"})
    for row, expected_row in zip(
        tagger.marginals(["Wei", "Oslo"], forced={1: no_continuation}), expected[::2], strict=True
    ):
        assert row == pytest.approx(expected_row, abs=1e-5)


def test_unlabelled_tokens_are_read_but_not_tagged(monkeypatch):
    tagger, short = trained(), Sentence(["Wei", "Oslo"], columns={"pos": ["N", "N"]})
    expected = tagger._model.evidence(Sentence(["the", "Wei", "to", "Oslo"]), 3)
    before = tagger.probabilities([short, TOKENS[0]])
    monkeypatch.setattr(
        Words, "unlabelled_tokens", lambda _, sentence: {1: "to", 0: "the"} if len(sentence) == 2 else {}
    )
    np.testing.assert_equal(tagger._model.evidence(short, 1), expected)
    after = tagger.probabilities([short, TOKENS[0]])
    np.testing.assert_allclose(after[2:], before[2:], atol=1e-6)
    assert np.abs(after[:2] - before[:2]).max() > 1e-3
    dev = [(short.tokens, ["B-PER", "B-LOC"]), *NAMES[:3]]
    checked_on_dev = train(Small(epochs=1, label_pairs=True), dev=dev)
    assert checked_on_dev.history[0]["dev"] == checked_on_dev.evaluate(dev)["f1"]
