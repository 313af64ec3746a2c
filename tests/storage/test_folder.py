import json
import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit.storage import folder as storage
from crfkit.storage.state import State, pack_strings, unpack_strings


def sample(value=1):
    return State({"name": "мир", "value": value}, {"a": np.arange(6.0).reshape(2, 3).T * value})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    storage.save(sample(), folder)
    return folder


def test_a_transposed_array_comes_back_whole(saved):
    loaded = storage.load(saved)
    assert loaded.values == sample().values
    assert loaded.arrays["a"].tolist() == [[0, 3], [1, 4], [2, 5]]


@given(st.lists(st.text(st.characters())))
def test_any_strings_pack(strings):
    assert unpack_strings(pack_strings(strings)) == strings


@given(data=st.data())
def test_a_changed_or_cut_file_is_refused_by_name(saved, tmp_path_factory, data):
    folder = shutil.copytree(saved, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
    file = data.draw(st.sampled_from(sorted(path.name for path in saved.iterdir())))
    content = (folder / file).read_bytes()
    place = data.draw(st.integers(0, len(content) - 2))
    changed = content[:place] + bytes([content[place] ^ data.draw(st.integers(1, 255))]) + content[place + 1 :]
    damaged = data.draw(st.sampled_from([changed, content[:place]]))
    if file == "model.json" and b"".join(damaged.split()) == b"".join(content.split()):
        return  # only the layout changed
    (folder / file).write_bytes(damaged)
    with pytest.raises(CrfkitError, match=file):
        storage.load(folder)


def test_line_ends_converted_by_git_are_no_damage(saved, tmp_path):
    manifest = shutil.copytree(saved, tmp_path / "copy") / "model.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert storage.load(manifest.parent).values == sample().values


def test_a_newer_format_says_to_upgrade(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": storage.FORMAT + 1}))
    with pytest.raises(CrfkitError, match=r"format 2.*upgrade crfkit"):
        storage.load(tmp_path)


@pytest.mark.parametrize("writes_done", [0, 1])
def test_a_failed_save_leaves_the_old_model(tmp_path, monkeypatch, writes_done):
    storage.save(sample(1), tmp_path)
    remaining = [None] * writes_done

    def fill_the_disk(_):
        if not remaining:
            raise OSError(28, "No space left on device")
        remaining.pop()

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(CrfkitError, match="No space left"):
        storage.save(sample(2), tmp_path)
    assert storage.load(tmp_path).values["value"] == 1


def test_saving_again_replaces_the_model_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    storage.save(sample(1), tmp_path)
    storage.save(sample(2), tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    storage.remove(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_someone_elses_model_json_is_not_overwritten(tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(CrfkitError, match="not crfkit's"):
        storage.save(sample(), tmp_path)
