import socket
import subprocess
import sys

import numpy as np
import pytest

import toy_neural
from crfkit import Tagger
from toy import NAMES, write_columns
from toy_neural import Disagreeing, weights_of


def test_two_processes_under_torchrun_train_the_model_that_one_does(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    # 22 sentences in sevens leave a last batch of one, so a process goes without; 16 tokens cut batches in parts.
    settings = {"dropout": 0, "output_dropout": 0, "batch_size": 7, "batch_tokens": 16, "optimizer": "sgd", "epochs": 3}
    settings["patience"] = 1  # the second process would stop after two epochs if it went by its own dev scores
    corpus = write_columns(tmp_path / "train.tsv", NAMES[:22])
    task = Disagreeing(**settings, indicators=True)
    alone = Tagger.train(task, corpus, corpus, threads=1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    train = ["-m", "crfkit", "train", f"--task={toy_neural.__file__}:Disagreeing", "--indicators", "--threads=1"]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    files = [f"--train={corpus}", f"--dev={corpus}", f"--output={tmp_path / 'model'}"]
    result = subprocess.run([sys.executable, *torchrun, *train, *flags, *files], capture_output=True, timeout=200)
    assert result.returncode == 0, result.stderr.decode()
    together = Tagger.load(tmp_path / "model", task=Disagreeing)
    assert len(together.history) == 3
    assert [epoch["loss"] for epoch in together.history] == pytest.approx([epoch["loss"] for epoch in alone.history])
    for name, array in weights_of(alone).items():
        np.testing.assert_allclose(weights_of(together)[name], array, atol=1e-5, err_msg=name)
