"""The kernels build for an H100, within its limits. tests/neural checks what they compute."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

VARIANTS = [
    "viterbi:17",
    "viterbi:400",
    "forward_backward:17:edges:d_edges:class_weights",  # the usual loss
    "forward_backward:9",  # with edges and class weights
    "forward_backward:400:edges:d_edges:class_weights",  # in tiles
    "forward_backward:9:edges:d_edges:class_weights:tags:d_table",  # marginals
]


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
def test_the_kernels_compile_for_an_h100_without_spills_or_atomics():
    # In a process of its own, since Triton chooses between its compiler and its interpreter when it is imported.
    command = [sys.executable, Path(__file__).with_name("compile_for_h100.py"), *VARIANTS]
    result = subprocess.run(command, env=os.environ | {"TRITON_INTERPRET": "0"}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    reports = [json.loads(line) for line in result.stdout.splitlines()]
    assert [report["variant"] for report in reports] == VARIANTS
    for report in reports:
        assert report["spilled_bytes"] == report["atomics"] == report["incoherent_loads"] == 0, report
        assert report["shared_bytes"] <= 48 * 1024, report  # what every GPU has
