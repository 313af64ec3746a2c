import gzip
import hashlib
import json
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import msgpack
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit_zh.command import zh_vectors
from crfkit_zh.vectors import package_index, read_vectors, recommended
from crfkit_zh.vectors.spacy_model import murmur_hashes
from crfkit_zh.vectors.table import SCALE, standardise

TEXT = "北京 0.5 -1 2e-1\n1月 1 2 3\n2月 4 5 6\n"
ROWS = [(line.split()[0], list(map(float, line.split()[1:]))) for line in TEXT.splitlines()]
EXPECTED = {"北京": pytest.approx([0.5, -1, 0.2]), "0月": [1, 2, 3]}


def binary(rows, end=b"\n"):
    body = b"".join(word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in rows)
    return f"{len(rows)} {len(rows[0][1])}\n".encode() + body


def as_dict(name):
    vectors = read_vectors(str(name))
    return {word: vectors.table[row].tolist() for word, row in vectors.rows.items()}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CRFKIT_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bare.txt", TEXT.encode()),
        ("fasttext.vec", ("3 3\n" + TEXT.replace("\n", " \n")).encode()),
        ("windows.txt", ("\ufeff3 3\n" + TEXT + "\n").replace("\n", "\r\n").encode()),
        ("tabs.txt", TEXT.replace(" ", "\t").rstrip().encode()),
        ("packed.vec.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("word2vec.bin", binary(ROWS)),
        ("gensim.bin", binary(ROWS, end=b"")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_file_gives_the_same_vectors(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert as_dict(tmp_path / name) == EXPECTED


def test_words_that_are_or_hold_spaces(tmp_path):
    (tmp_path / "v").write_text("中 1 2\n\u3000 3 4\n  5 6\nnew york 7 8\n", "utf-8")
    assert as_dict(tmp_path / "v") == {"中": [1, 2], " ": [3, 4], "newyork": [7, 8]}


def test_a_binary_row_may_start_with_a_line_break(tmp_path):
    row = np.frombuffer(b"\n\0\x80?" * 3, "<f4").tolist()
    (tmp_path / "v").write_bytes(binary([("中", row)]))
    assert as_dict(tmp_path / "v") == {"中": row}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no vectors"),
        ("北京\n上海\n".encode(), "v:1: this is not a word and its numbers"),
        ((TEXT + "上海 1 2\n").encode(), "v:4: this is not a word and 3 numbers"),
        ((TEXT + "上海 1 2 3 4\n").encode(), "v:4:"),
        (("9 3\n" + TEXT).encode(), "promises 9 vectors, but there are 3"),
        ((TEXT + "上海 1 nan 3\n").encode(), "'上海' is not finite"),
        (TEXT.encode("gbk"), "not UTF-8"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        (binary(ROWS)[:-5], "middle of a vector"),
        (b"1 999999\n", "1 to 4,096 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, data, message):
    (tmp_path / "v").write_bytes(data)
    with pytest.raises(CrfkitError, match=message):
        read_vectors(str(tmp_path / "v"))


@given(data=st.binary(max_size=40) | st.text("12 .\n中e-", max_size=30).map(str.encode))
def test_any_file_gives_vectors_or_our_own_error(tmp_path, data):
    (tmp_path / "v").write_bytes(data)
    try:
        assert np.isfinite(read_vectors(str(tmp_path / "v")).table).all()
    except CrfkitError as error:
        assert str(error).startswith(str(tmp_path))


def test_missing_vectors_name_the_remedy():
    with pytest.raises(CrfkitError, match="crfkit zh-vectors"):
        read_vectors("synonyms")
    with pytest.raises(CrfkitError, match="no such file"):
        read_vectors("nowhere.vec")


def test_standardising_keeps_the_main_axes_and_evens_the_lengths():
    table = np.random.default_rng(0).normal(size=(200, 3)) * [1e-3, 10, 5] + 7
    small, centred = standardise(table, 2).astype(float), table - table.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    assert small @ small.T == pytest.approx(2 * SCALE**2 * unit @ unit.T, abs=1e-3)


def test_hashes_are_spacys():
    assert murmur_hashes(["coffee", "apple"]).tolist() == [3197928453018144401, 8566208034543834098]


@pytest.fixture
def spacy_model(tmp_path):
    vocabulary = tmp_path / "site" / "zh_tiny" / "zh_tiny-1.0" / "vocab"
    vocabulary.mkdir(parents=True)
    (vocabulary.parents[1] / "__init__.py").write_text("raise ImportError('spaCy is not installed')")
    (vocabulary / "strings.json").write_text(json.dumps(["1月", "no vector", "北京"]))
    (vocabulary / "key2row").write_bytes(msgpack.packb({int(murmur_hashes([ROWS[i][0]])[0]): i for i in (0, 1)}))
    with (vocabulary / "vectors").open("wb") as file:
        np.save(file, np.array([row for _, row in ROWS], np.float32))
    return vocabulary


def test_a_spacy_model_by_folder_or_by_name(spacy_model, monkeypatch):
    monkeypatch.syspath_prepend(spacy_model.parents[2])
    assert as_dict(spacy_model.parent) == as_dict("zh_tiny") == EXPECTED


@pytest.fixture
def published(spacy_model, tmp_path, monkeypatch):
    """Tiny vectors in place of the recommended ones, on a local server with a package index. Gives its address."""
    package = tmp_path / "synonyms"
    package.mkdir()
    (package / "words.vector").write_bytes(binary(ROWS))
    site = tmp_path / "www"
    (site / "simple" / "synonyms").mkdir(parents=True)
    (site / "simple" / "synonyms" / "index.html").write_text(
        '<a href="../../synonyms-3.10.20.tar.gz">newer</a><a href="../../synonyms-3.10.2.tar.gz#sha256=0">wanted</a>'
    )
    for name, folder in (("zh_core_web_md", spacy_model), ("synonyms", package)):
        files = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.iterdir()}
        monkeypatch.setitem(recommended.RECOMMENDED, name, replace(recommended.RECOMMENDED[name], files=files))
        with tarfile.open(site / recommended.RECOMMENDED[name].archive, "w:gz") as archive:
            archive.add(folder, "package")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path / "corpora"))
    monkeypatch.setattr(recommended, "installed_model", lambda name: None)
    monkeypatch.setattr(recommended, "configured_index", lambda: None)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(recommended, "SPACY_URL", f"{address}/zh_core_web_md-3.8.0.tar.gz")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield address
        server.shutdown()


def run(*arguments):
    return CliRunner().invoke(zh_vectors, list(map(str, arguments)), catch_exceptions=False).output


def test_the_command_downloads_once_though_an_installed_model_differs(published, spacy_model, monkeypatch):
    (spacy_model / "strings.json").write_text("[]")
    monkeypatch.setattr(recommended, "installed_model", lambda name: spacy_model)
    assert "Downloading synonyms-3.10.2.tar.gz" in run("--index-url", f"{published}/simple")
    assert "Downloading" not in run()
    assert as_dict("zh_core_web_md") == as_dict("synonyms") == EXPECTED


def test_a_failure_names_its_cause(published, tmp_path, monkeypatch):
    with pytest.raises(CrfkitError, match=r"none is configured here; name one with --index-url, or bring synonyms"):
        run()
    with pytest.raises(CrfkitError, match=r"HTTP 404.*--from"):
        run("--index-url", f"{published}/nowhere")
    monkeypatch.setenv("CRFKIT_CACHE", str(tmp_path / "synonyms" / "words.vector"))
    with pytest.raises(CrfkitError, match="set CRFKIT_CACHE"):
        run()


def test_the_index_is_the_environments_or_pips(tmp_path, monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "pip.py").write_text(
        "print('-i, --index-url <url>  Base URL (default\\n  http://127.0.0.1/pip). This')"
    )
    assert package_index.configured_index() == "http://127.0.0.1/pip"
    (tmp_path / "pip.py").write_text("raise SystemExit('No module named pip')")
    assert package_index.configured_index() is None
    monkeypatch.setenv("UV_DEFAULT_INDEX", "http://127.0.0.1/uv")
    assert package_index.configured_index() == "http://127.0.0.1/uv"


def test_the_command_takes_an_archive_and_refuses_changed_files(published, spacy_model, tmp_path):
    (spacy_model / "strings.json").write_text("[]")
    with pytest.raises(CrfkitError, match="check the version"):
        run("--from", spacy_model)
    assert recommended.cached("zh_core_web_md") is None
    run("--from", tmp_path / "www" / "zh_core_web_md-3.8.0.tar.gz")
    assert as_dict("zh_core_web_md") == EXPECTED
