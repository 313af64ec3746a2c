import pytest

from crfkit import CrfkitError, Tagger
from crfkit.plugin.registry import find_task
from toy import NAMES, NAMES_TASK, Names, NamesBioes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    Tagger.train(Names(reach=2), NAMES).save(folder)
    return folder


def test_a_model_never_imports_code_by_itself(folder):
    with pytest.raises(CrfkitError, match=r"not installed.*--task file.py:Names"):
        Tagger.load(folder)
    assert Tagger.load(folder, task=NAMES_TASK).task.reach == 2


def test_another_task_is_refused(folder):
    with pytest.raises(CrfkitError, match="trained for the task 'names', not 'names_bioes'"):
        Tagger.load(folder, task=NamesBioes)


def test_a_newer_task_opens_old_models_only_through_its_upgrade(folder):
    class Newer(Names):
        version = 2

    class Upgrading(Newer):
        @classmethod
        def upgrade(cls, version, settings):
            return {**settings, "c1": float(version)}

    with pytest.raises(CrfkitError, match="from version 1"):
        Tagger.load(folder, task=Newer)
    assert Tagger.load(folder, task=Upgrading).task.c1 == 1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\n1 / 0", r"mine.py:2: ZeroDivisionError"),
        ("\n\ndef f(:", r"mine.py:3: SyntaxError"),
        ("from toy import Names", "unknown task class 'Mine'; choose from: Names"),
        ("class Mine: ...", "is not a task"),
        ("import crfkit\nclass Mine(crfkit.SparseTask): ...", "has no name"),
    ],
)
def test_a_faulty_task_file_is_named(tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(CrfkitError, match=message):
        find_task(f"{tmp_path}/mine.py:Mine")


def test_a_missing_model_lists_the_ready_ones(tmp_path):
    with pytest.raises(CrfkitError, match=r"no such model.*ru_morph"):
        Tagger.load(tmp_path / "nothing")
