"""OpenMP's threads do not survive a fork, so these tests need a parent in which torch has started them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import toy_neural

PROGRAM = """
import multiprocessing, sys, torch
from crfkit import Tagger
from toy import NAMES
from toy_neural import Small

TEXTS = [tokens for tokens, _ in NAMES] * 40  # enough for torch to share an operation among threads


def tag():
    return tagger.predict(TEXTS)


def train():
    return Tagger.train(Small(epochs=1, batch_size=999), NAMES * 40, threads=2).predict(TEXTS)


torch.set_num_threads(2)
Tagger.train(Small(epochs=1, hidden_size=100), NAMES, threads=2).save(sys.argv[1])
tagger = Tagger.load(sys.argv[1], task=Small)
expected = tag(), train()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert tuple(pool.apply_async(work).get(60) for work in (tag, train)) == expected
assert torch.get_num_threads() == 2
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_tags_and_trains_after_its_parent_did(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(Path(toy_neural.__file__).parent), "OMP_WAIT_POLICY": "passive"}
    result = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
