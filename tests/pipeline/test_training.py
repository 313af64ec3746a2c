from dataclasses import replace

import pytest

from crfkit import CrfkitError, CrfkitWarning, Sentence, Tagger, cross_validate
from crfkit.features import per_sentence
from crfkit.pipeline.training import EpochLoop
from crfkit.pipeline.validation import hold_out
from crfkit.storage.state import State
from toy import NAMES, Names

PROBE = "Zed Lee flew to New Town"


class Scripted:
    """A trainer whose weights are the number of epochs that it has run."""

    epochs, done = 20, 0

    def run_epoch(self, progress):
        self.done += 1
        return 1.0

    def weights(self):
        return State({"epoch": self.done})

    def finish(self, weights):
        return weights.values["epoch"]


@pytest.mark.parametrize(
    ("scores", "kept", "run"),
    [([0.5, 0.9, 0.8, 0.7, 1], 2, 4), ([0, 0, 0, 0, 0.5, 0.4, 0.4, 1], 5, 7), ([0.5, 0.5, 0.5, 1], 3, 3)],
)
def test_early_stopping_keeps_the_best_epoch(scores, kept, run):
    trainer = Scripted()
    assert EpochLoop(trainer, lambda _: scores[trainer.done - 1], 2, lambda _: None, None).run() == kept
    assert trainer.done == run


@pytest.mark.parametrize("algorithm", ["lbfgs", "adagrad"])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, algorithm):
    def interrupt(progress):
        if progress.loss is not None:
            raise KeyboardInterrupt

    task = Names(algorithm=algorithm, c2=0.001, max_iterations=25, tolerance=0)
    whole = Tagger.train(task, NAMES, NAMES[:3])
    with pytest.raises(KeyboardInterrupt):
        Tagger.train(task, NAMES, NAMES[:3], checkpoint=tmp_path, progress=interrupt)
    with pytest.raises(CrfkitError, match="differs in training data"):
        Tagger.train(task, NAMES[1:], NAMES[:3], checkpoint=tmp_path, resume=True)
    with pytest.raises(CrfkitError, match="is a checkpoint"):
        Tagger.load(tmp_path)
    seen = []
    resumed = Tagger.train(task, NAMES, NAMES[:3], checkpoint=tmp_path, resume=True, progress=seen.append)
    assert seen[0].epoch == 2
    assert (resumed.history, resumed.marginals(PROBE)) == (whole.history, whole.marginals(PROBE))


@pytest.mark.parametrize(("first", "second"), [(None, 0.1), (0.1, None), (0.1, 0.2)])
def test_a_checkpoint_knows_its_starting_model(tmp_path, first, second):
    def train(c2, **options):
        start = c2 and Tagger.train(Names(c2=c2), NAMES)
        return Tagger.train(Names, NAMES, start_from=start, checkpoint=tmp_path, **options)

    train(first)
    with pytest.raises(CrfkitError, match="differs in starting model"):
        train(second, resume=True)
    assert train(first, resume=True).history


def test_a_task_hears_what_a_warm_start_did_not_learn():
    class Reporting(Names):
        def unlearned(self, gold, predict):
            return [
                f"wrong: {row.tokens}" for row, guess in zip(gold, predict(), strict=True) if row.labels != guess.labels
            ]

    contradiction = [(["Zed"], ["O"]), (["Zed"], ["O"]), (["Zed"], ["B-PER"])]
    with pytest.warns(CrfkitWarning, match="wrong") as caught:
        Tagger.train(Reporting, contradiction, start_from=Tagger.train(Reporting, NAMES))
    assert 1 <= len(caught) <= 2


def test_ill_formed_gold_is_repaired_with_one_counted_warning():
    broken = [(["to", "Oslo"], ["O", "I-LOC"]), (["Anna", "Oslo"], ["B-PER", "I-LOC"])]
    mended = [(["to", "Oslo"], ["O", "B-LOC"]), (["Anna", "Oslo"], ["B-PER", "B-LOC"])]
    with pytest.warns(CrfkitWarning, match="in 2 training sentences") as caught:
        repaired = Tagger.train(Names, NAMES + broken)
    assert len(caught) == 1
    assert repaired.marginals(PROBE) == Tagger.train(Names, NAMES + mended).marginals(PROBE)


def test_partial_labels_teach():
    partial = [(["Wei", "visited", "Lima"], [None, "O", {"B-LOC", "I-LOC"}]), (["Lima", "!"], ["B-LOC", None])]
    assert Tagger.train(Names, NAMES + partial * 5).tag("Lima").labels == ["B-LOC"]


def test_a_weight_counts_as_repeats():
    extra = Sentence(["Zed", "Lee"], ["B-LOC", "I-LOC"])
    task = Names(tolerance=1e-8)
    weighted, repeated = (Tagger.train(task, NAMES + more) for more in ([replace(extra, weight=3)], [extra] * 3))
    assert weighted.probabilities([PROBE]) == pytest.approx(repeated.probabilities([PROBE]), abs=2e-3)


def test_a_warm_start_gains_labels_and_keeps_what_it_knew():
    first = Tagger.train(Names, NAMES)
    second = Tagger.train(Names(algorithm="adagrad"), [(["on", "monday"], ["O", "B-DAY"])] * 9, start_from=first)
    assert second.predict([["on", "monday"], NAMES[5][0]]) == [["O", "B-DAY"], NAMES[5][1]]
    assert "B-DAY" not in first.labels


def test_no_hook_sees_the_gold_labels():
    seen = []

    class Peeking(Names):
        def features(self):
            return [per_sentence(lambda sentence: seen.append(sentence.labels) or sentence.tokens)]

        def choose(self, sentence, probabilities, labels):
            seen.append(sentence.labels)
            return ["O"] * len(sentence)

    assert Tagger.train(Peeking, NAMES, NAMES).evaluate(NAMES)["recall"] == 0
    assert set(seen) == {None}


def test_gold_outside_the_candidates_trains_and_candidates_bind_tagging():
    class Pruned(Names):
        def candidates(self, sentence):
            return [frozenset({"b"}) if token == "x" else None for token in sentence.tokens]

    tagger = Tagger.train(Pruned, [(["x", "y"], ["a", "a"]), (["y"], ["a"]), (["z"], ["b"])])
    assert tagger.predict([["x"], ["y"]]) == [["b"], ["a"]]
    assert tagger.tag(["x"], forced={0: "a"}).labels == ["a"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no labelled sentences"),
        ([(["a", "b"], ["O"])], "sentence 1: 2 tokens but 1 labels"),
        ([("ab", ["O", "O"])], "got a string"),
        ([["a", "b"]], r"zip\(X, y\)"),
        ([[("a", "X"), ("b", "Y")]], "may be two"),
        ([(["a"], [3])], "a label is a string"),
        ([(["a"] * 5001, list(map(str, range(5001))))], "past the limit of 5,000"),
    ],
)
def test_bad_training_data(data, message):
    with pytest.raises(CrfkitError, match=message):
        Tagger.train(Names, data)


def test_cross_validation_never_scores_a_sentence_that_it_trained_on():
    # Each word has its own label, so only a leak could get one right.
    data = [([f"w{number}"], [f"L{number}"]) for number in range(8)] * 2
    assert cross_validate(Names, data, 4)["accuracy"] == 0
    assert cross_validate(Names, NAMES, 3)["f1"] > 0.9


def test_hold_out_keeps_repeats_on_one_side():
    sentences = [Sentence(*pair) for pair in NAMES * 2]
    rest, held = hold_out(sentences, 0.25, seed=1)
    assert (len(rest), len(held)) == (36, 12)
    assert not any(sentence in rest for sentence in held)


def test_rehearsal_keeps_a_warm_start_from_forgetting():
    class Rehearsing(Names):
        def rehearsal(self):
            return [Sentence(tokens) for tokens, _ in NAMES]

    corrections = [(["Zed", "flew", "to", "work", "."], ["O"] * 5)] * 3
    scores = [
        Tagger.train(task, corrections, start_from=Tagger.train(task, NAMES)).evaluate(NAMES)["f1"]
        for task in (Names, Rehearsing)
    ]
    assert scores[0] < scores[1] == 1


def test_a_warm_start_keeps_the_settings_unless_given_others():
    first = Tagger.train(Names(reach=2), NAMES)
    assert Tagger.train(Names, NAMES, start_from=first).task == first.task
    assert Tagger.train(Names(reach=2, c2=3), NAMES, start_from=first).task.c2 == 3


def test_data_in_memory_is_prepared_exactly_once():
    class Marking(Names):
        def prepare(self, sentence):
            return replace(sentence, labels=[label + "!" for label in sentence.labels])

    data = [(["a"], ["X"]), Sentence(["b"], ["Y"]), (["a", "a"], ["X", "X"]), (["b", "b"], ["Y", "Y"])]
    assert Tagger.train(Marking, data).labels == ["X!", "Y!"]
    assert {row[0] for row in cross_validate(Marking, data, 4).tables[0].rows} == {"X!", "Y!"}


def test_render_sees_the_upstream_labels_and_the_user_does_not():
    class Stacked(Names):
        def upstream(self):
            return "ru_time"

        def render(self, tagged):
            return replace(tagged, columns={**tagged.columns, "copy": tagged.columns["ru_time"]})

    tagger = Tagger.train(Stacked, NAMES[:2])
    assert tagger.tag("Anna").columns == tagger.n_best("Anna", 1)[0].columns == {"copy": ["O"]}


def test_the_shapes_of_nltk_and_spacy_are_read():
    tagged_words = [[("Anna", "NNP"), ("left", "VBD")], [("Go", "VB")]]
    assert Tagger.train(Names, tagged_words).labels == ["NNP", "VB", "VBD"]
    annotated = [("Anna left", {"entities": [(0, 4, "PER")]}), ("we left", {"entities": []})]
    assert Tagger.train(Names, annotated).evaluate(annotated)["f1"] == 1
