import random

import numpy as np
import pytest

from crfkit import CrfkitError, Tagger
from crfkit.pipeline.calibration import Calibration, calibration_error
from toy import NAMES, Names


def test_the_error_is_the_mean_gap_of_each_bin():
    assert calibration_error([0.95, 0.95, 0.25, 1.0], [1, 0, 0, 1]) == pytest.approx((0.9 + 0.25) / 4)


@pytest.mark.parametrize("sharpness", [0.5, 1, 3])
def test_a_fit_undoes_over_and_under_confidence_and_keeps_the_order(sharpness):
    draw = np.random.default_rng(0)
    logits = np.sort(draw.normal(1.5, 1.5, 4000))
    is_right = draw.random(4000) < 1 / (1 + np.exp(-logits))
    claimed = 1 / (1 + np.exp(-sharpness * logits))
    confidences = Calibration.fit(claimed[::2], is_right[::2]).apply(claimed[1::2])
    assert calibration_error(confidences, is_right[1::2]) < 0.03
    assert np.diff(confidences).min() >= 0


def noisy_names(count, seed):
    """A capitalised word, new every time, is a person three times in four. Nothing says which times."""
    draw = random.Random(seed)
    labels = draw.choices(["B-PER", "B-LOC"], [3, 1], k=count)
    return [([f"N{seed}x{number}", "left"], [label, "O"]) for number, label in enumerate(labels)]


def test_dev_data_calibrates_spans_and_nothing_else(tmp_path):
    train = [(tokens, ["B-PER", "O"]) for tokens, _ in noisy_names(100, 0)] + NAMES
    task = Names(c2=0.01)
    raw = Tagger.train(task, train)
    raw.calibrated(noisy_names(300, 1)).save(tmp_path)
    before = raw.tag("Zed left")
    for tagger in (Tagger.load(tmp_path, task=Names), Tagger.train(task, train, noisy_names(300, 1))):
        assert tagger.tag("Zed left").spans[0].confidence == pytest.approx(0.75, abs=0.06)
        assert tagger.tag("Zed left", forced={0: "B-LOC", 1: "O"}).spans[0].confidence == pytest.approx(1)
    assert before.spans[0].confidence > 0.95
    assert Tagger.load(tmp_path, task=Names).tag("Zed left").confidences == before.confidences


def test_too_few_spans_calibrate_nothing():
    tagger = Tagger.train(Names, NAMES, NAMES)
    with pytest.raises(CrfkitError, match="50 spans or more"):
        tagger.calibrated(NAMES)
