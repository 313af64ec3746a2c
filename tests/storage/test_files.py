import os

import pytest

from crfkit import write_then_rename
from crfkit.storage.files import probe_write

posix = pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_then_rename(path) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "old")]


def test_writers_of_one_file_do_not_share_a_draft(tmp_path):
    with write_then_rename(tmp_path / "file") as first:
        first.write_text("first")
        with write_then_rename(tmp_path / "file") as second:
            second.write_text("second")
    assert (tmp_path / "file").read_text() == "first"


@posix
def test_a_link_and_its_files_mode_are_kept(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    with write_then_rename(tmp_path / "link") as draft:
        draft.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "file").read_text(), (tmp_path / "file").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_appears_whole(tmp_path):
    with write_then_rename(tmp_path / "folder", folder=True) as draft:
        (draft / "file").touch()
        assert not (tmp_path / "folder").exists()
    assert (tmp_path / "folder" / "file").exists()


def test_a_probe_leaves_nothing(tmp_path):
    probe_write(tmp_path / "file")
    with pytest.raises(FileNotFoundError):
        probe_write(tmp_path / "missing" / "file")
    assert not list(tmp_path.iterdir())


@posix
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"), write_then_rename(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()
