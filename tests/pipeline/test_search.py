import pytest

from crfkit import CrfkitError, search
from toy import Names

# The word after `x` gives its label, so a model must look one token ahead.
DATA = [(["x", cue, f"w{number}"], [cue.upper(), "O", "O"]) for number in range(6) for cue in "ab"]


@pytest.mark.parametrize("options", [{"dev": DATA[:4]}, {"folds": 2}])
def test_the_better_setting_is_found_and_no_trial_repeats(options):
    seen = []
    result = search(Names(reach=0, c2=0.05), DATA, ["reach", "c2"], on_trial=seen.append, threads=1, **options)
    assert (result.task, result.best.score) == (Names(reach=1, c2=0.05), 1)
    assert result.trials[0].score < 1
    assert seen == result.trials
    assert len({tuple(trial.settings.values()) for trial in seen}) == len(seen)


def test_the_values_may_be_given():
    result = search(Names(reach=0), DATA, {"reach": [2, 3]}, dev=DATA)
    assert [trial.settings["reach"] for trial in result.trials] == [0, 2, 3]


@pytest.mark.parametrize(
    ("settings", "message"), [(["c3"], "unknown setting 'c3'"), ({"reach": [9]}, "at most 3"), ([], "at least one")]
)
def test_bad_settings_are_refused_before_any_training(settings, message):
    with pytest.raises(CrfkitError, match=message):
        search(Names, [], settings)


def test_a_value_that_the_trainer_refuses_is_skipped():
    with pytest.raises(CrfkitError, match="no other value of algorithm can be trained"):
        search(Names(c1=0.1), DATA, {"algorithm": ["l2sgd"]}, dev=DATA)
    result = search(Names(c1=0.1, algorithm="adagrad"), DATA, {"algorithm": ["l2sgd", "lbfgs"]}, dev=DATA)
    assert [trial.settings["algorithm"] for trial in result.trials] == ["adagrad", "lbfgs"]
