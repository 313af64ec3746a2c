import gzip
import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from crfkit import CrfkitError, Dataset, Download
from toy import NAMES, Names, write_columns


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A loopback server, and the Download of its one file."""
    monkeypatch.delenv("CRFKIT_DATA", raising=False)
    monkeypatch.setenv("CRFKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    digest = hashlib.sha256(write_columns(tmp_path / "train.tsv").read_bytes()).hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server, Download("toy/train.tsv", f"http://127.0.0.1:{server.server_port}/train.tsv", digest)
        server.shutdown()


def tokens_of(download):
    return [sentence.tokens for sentence in Dataset("terms", train=[download]).load(Names().read).train]


def test_a_download_is_cached(upstream, tmp_path):
    _, download = upstream
    assert tokens_of(download) == [tokens for tokens, _ in NAMES]
    (tmp_path / "train.tsv").unlink()
    assert len(tokens_of(download)) == len(NAMES)


def test_a_wrong_checksum_keeps_nothing(upstream, tmp_path):
    _, download = upstream
    write_columns(tmp_path / "train.tsv", NAMES[1:])
    with pytest.raises(CrfkitError, match="expected sha256"):
        download.fetch()
    assert not (tmp_path / "cache" / download.path).exists()


def test_no_network_names_both_ways(upstream):
    server, download = upstream
    server.RequestHandlerClass = lambda *_: None  # hangs up without an answer
    with pytest.raises(CrfkitError, match=r"connect to the network.*CRFKIT_DATA.*toy/train.tsv"):
        download.fetch()


def test_the_data_folder_replaces_the_network(upstream, tmp_path, monkeypatch):
    _, download = upstream
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path))
    with pytest.raises(CrfkitError, match=r"train.tsv is missing"):
        download.fetch()
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/train.tsv.gz").write_bytes(gzip.compress(b"Anna\tB-PER\n"))
    assert tokens_of(download) == [["Anna"]]
