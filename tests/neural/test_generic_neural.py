import json
import sys

import pytest

from crfkit import CrfkitError, CrfkitWarning, Sentence, Tagger
from crfkit.testing import check_task
from crfkit_generic.neural import GenericNeural
from toy import NAMES, run, write_columns

SMALL = {"word_size": 8, "char_size": 16, "hidden_size": 8, "learning_rate": 0.03, "dropout": 0.1, "epochs": 12}


def test_the_command_trains_and_tags_raw_text(tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    corpus, model = write_columns(tmp_path / "train.tsv", NAMES * 2), tmp_path / "model"
    assert run("train", "--task=generic_neural", "--train", corpus, "--output", model, *flags).exit_code == 0
    spans = json.loads(run("tag", model, "--format=jsonl", input="Wei flew to New York.\n").stdout)["spans"]
    assert [(span["text"], span["label"]) for span in spans] == [("Wei", "PER"), ("New York", "LOC")]
    assert "LSTM" in run("explain", model, "Wei flew to New York.").stdout


def test_the_task_conforms():
    check_task(GenericNeural(**SMALL), NAMES)


def test_spelling_tags_words_never_seen():
    stems = [first + second for first in "bcdfg" for second in ("al", "or", "um", "ix")]
    data = [([stem + ending], [ending]) for stem in stems for ending in ("ing", "ed")]
    tagger = Tagger.train(GenericNeural(**SMALL), data, threads=1)
    assert tagger.predict([["zapped"], ["z" * 999 + "ing"]]) == [["ed"], ["ing"]]
    assert len(tagger.predict([["", "😀", "\x02"]])[0]) == 3


def test_a_column_is_read_only_if_asked_for_and_is_then_required():
    data = [Sentence(["x"], [tag.upper()], columns={"pos": [tag]}) for tag in "ab" * 16]
    tagger = Tagger.train(GenericNeural(**SMALL, use_column="pos"), data, threads=1)
    assert tagger.predict(data[:2]) == [["A"], ["B"]]
    with pytest.raises(CrfkitError, match="column 'pos'"):
        tagger.tag(["x"])
    blind = Tagger.train(GenericNeural(**SMALL | {"epochs": 1}), data, threads=1)
    assert blind.marginals(data[0]) == blind.marginals(data[1])
    with pytest.raises(CrfkitError, match="use_column"):
        Tagger.train(GenericNeural(**SMALL), data, start_from=tagger)


@pytest.mark.parametrize("settings", [{"tune_layers": 2}, {"word_size": 0, "char_size": 0}])
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(CrfkitError):
        GenericNeural(**settings)


def test_a_setting_without_effect_is_named():
    task = GenericNeural(epochs=1, sequence_layer="none", hidden_size=8, rate_decay=0.5, indicator_rate=0.1, dropout=0)
    with pytest.warns(CrfkitWarning) as caught:
        Tagger.train(task, NAMES[:2], threads=1)
    assert {str(warning.message).split()[2] for warning in caught} == {"hidden_size", "rate_decay", "indicator_rate"}


def test_without_torch_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match="pip install torch"):
        from crfkit.neural import CRF  # noqa: F401
    corpus = write_columns(tmp_path / "train.tsv", NAMES)
    result = run("train", "--task=generic_neural", "--train", corpus, "--output", tmp_path / "model")
    assert result.exit_code == 1 and "pip install torch" in result.stderr
