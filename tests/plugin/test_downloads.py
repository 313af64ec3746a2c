import gzip
import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Event, Thread

import pytest

from crfkit import CrfkitError, Dataset, Download
from toy import NAMES, Names, write_columns


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A loopback server, and the Download of its one file."""
    monkeypatch.delenv("CRFKIT_DATA", raising=False)
    monkeypatch.setenv("CRFKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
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


def answer_with(server, statuses):
    """Make the server give these errors in turn, and then the file. Returns the requests that it gets."""
    requests = []
    serve_file = server.RequestHandlerClass

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if len(requests) > len(statuses):
                return super().do_GET()
            return self.send_error(statuses[len(requests) - 1])

    server.RequestHandlerClass = partial(Handler, **serve_file.keywords)
    return requests


def test_a_passing_failure_is_retried(upstream, capsys):
    server, download = upstream
    answer_with(server, [503, 429])
    assert download.fetch().exists()
    assert "Downloading toy/train.tsv" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("status", "tries", "cause"),
    [(404, 1, "not there"), (403, 1, "refused"), (429, 4, "too many requests"), (503, 4, "unavailable")],
)
def test_a_failure_names_its_cause(upstream, status, tries, cause):
    server, download = upstream
    requests = answer_with(server, [status] * 9)
    with pytest.raises(CrfkitError, match=rf"{cause} \(HTTP {status}\)"):
        download.fetch()
    assert len(requests) == tries


def test_a_silent_server_times_out(upstream, monkeypatch):
    server, download = upstream
    monkeypatch.setattr("crfkit.plugin.downloads.TIMEOUT_SECONDS", 0.02)
    server.RequestHandlerClass = lambda *_: Event().wait(0.1)
    with pytest.raises(CrfkitError, match="no answer came"):
        download.fetch()


def test_an_unusable_cache_is_not_blamed_on_the_network(upstream, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(CrfkitError, match="set CRFKIT_CACHE"):
        upstream[1].fetch()


def test_the_data_folder_replaces_the_network(upstream, tmp_path, monkeypatch):
    _, download = upstream
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path))
    with pytest.raises(CrfkitError, match=r"train.tsv is missing"):
        download.fetch()
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/train.tsv.gz").write_bytes(gzip.compress(b"Anna\tB-PER\n"))
    assert tokens_of(download) == [["Anna"]]


def test_a_file_may_be_saved_to_a_named_folder(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path / "nothing"))
    assert upstream[1].save_to(tmp_path / "mine").samefile(tmp_path / "mine/toy/train.tsv")
