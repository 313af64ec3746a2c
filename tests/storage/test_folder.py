import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit.storage import folder as model_folder
from crfkit.storage.state import State, pack_strings, unpack_strings


def sample(value=1):
    return State({"name": "мир", "value": value}, {"a": np.arange(6.0).reshape(2, 3).T * value})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model_folder.save(sample(), folder)
    return folder


def test_a_transposed_array_comes_back_whole(saved):
    loaded = model_folder.load(saved)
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
        model_folder.load(folder)


def test_line_ends_converted_by_git_are_no_damage(saved, tmp_path):
    manifest = shutil.copytree(saved, tmp_path / "copy") / "model.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert model_folder.load(manifest.parent).values == sample().values


def test_a_newer_format_says_to_upgrade(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": model_folder.FORMAT + 1}))
    with pytest.raises(CrfkitError, match=r"format 2.*upgrade crfkit"):
        model_folder.load(tmp_path)


@pytest.mark.parametrize("writes_done", [0, 1])
def test_a_failed_save_leaves_the_old_model(tmp_path, monkeypatch, writes_done):
    model_folder.save(sample(1), tmp_path)
    remaining = [None] * writes_done

    def fill_the_disk(_):
        if not remaining:
            raise OSError(28, "No space left on device")
        remaining.pop()

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(CrfkitError, match="No space left"):
        model_folder.save(sample(2), tmp_path)
    assert model_folder.load(tmp_path).values["value"] == 1


def test_saving_again_replaces_the_model_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    model_folder.save(sample(1), tmp_path)
    model_folder.save(sample(2), tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    model_folder.remove(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_someone_elses_model_json_is_not_overwritten(tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(CrfkitError, match="not crfkit's"):
        model_folder.save(sample(), tmp_path)


def save_and_load(folder, value):
    for _ in range(25):
        model_folder.save(sample(value), folder)
        loaded = model_folder.load(folder)
        assert loaded.arrays["a"][0, 1] == 3 * loaded.values["value"]


@pytest.mark.skipif(os.name == "nt", reason="a new process cannot import this module")
@pytest.mark.parametrize(
    "pool_class", [ThreadPoolExecutor, lambda size: ProcessPoolExecutor(size, get_context("fork"))]
)
def test_saves_and_loads_side_by_side_always_find_a_whole_model(tmp_path, pool_class):
    with pool_class(4) as pool:
        list(pool.map(save_and_load, [tmp_path / "model"] * 4, [1, 2, 3, 1]))
    assert len(list((tmp_path / "model").iterdir())) == 2


def test_a_load_follows_a_save_that_came_between_its_two_reads(tmp_path, monkeypatch):
    model_folder.save(sample(1), tmp_path)
    read_manifest = model_folder._read_manifest

    def read_then_replace(path):
        manifest = read_manifest(path)
        if manifest["value"] == 1:
            model_folder.save(sample(2), tmp_path)
        return manifest

    monkeypatch.setattr(model_folder, "_read_manifest", read_then_replace)
    assert model_folder.load(tmp_path).values["value"] == 2


def test_a_checkpoint_is_saved_while_another_run_removes_its_own(tmp_path):
    def save_and_remove(value):
        for _ in range(25):
            model_folder.save(sample(value), tmp_path / "checkpoint")
            model_folder.remove(tmp_path / "checkpoint")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(save_and_remove, [1, 2, 3]))
    assert not list(tmp_path.rglob("*.*"))


def test_missing_arrays_are_damage(tmp_path):
    model_folder.save(sample(), tmp_path)
    next(tmp_path.glob("arrays-*")).unlink()
    with pytest.raises(CrfkitError, match="damaged"):
        model_folder.load(tmp_path)
