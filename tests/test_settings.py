from dataclasses import FrozenInstanceError, replace
from typing import ClassVar

import numpy as np
import pytest

from crfkit import CrfkitError, Tagger, setting
from crfkit.settings import Settings, declarations
from toy import NAMES, Names


class Base(Settings):
    presets: ClassVar = {"big": {"size": 9, "rate": 0.5}}
    size: int = setting(1, "A size.", minimum=1, maximum=10)
    rate: float = setting(0.1, "A rate.")
    kind: str = setting("a", "A kind.", choices=("a", "b"))
    depth: int | None = setting(None, "A depth.")
    files: tuple[str, ...] = setting((), "Files.")
    table: str = setting("", "A table.", from_file=True)


class Derived(Base):
    size = 5


def test_a_new_default_keeps_the_inherited_help_and_limits():
    assert Derived().size == 5
    assert declarations(Derived)["size"].help == "A size."
    with pytest.raises(CrfkitError, match="at most 10"):
        Derived(size=11)


def test_values_take_the_declared_type(tmp_path):
    (tmp_path / "table").write_bytes("\ufeffкм\r\n".encode())
    made = Base(size=np.int64(2), rate=1, files=tmp_path, table=tmp_path / "table")
    assert (type(made.size), type(made.rate), made.files, made.table) == (int, float, (str(tmp_path),), "км\n")


@pytest.mark.parametrize(
    "wrong", [{"size": 0}, {"size": 1.5}, {"size": True}, {"size": None}, {"rate": float("nan")}, {"kind": "c"}]
)
def test_a_wrong_value_is_refused_by_name(wrong):
    with pytest.raises(CrfkitError, match=next(iter(wrong))):
        Base(**wrong)


def test_preset_with_changes():
    assert Base.preset("big", rate=0.25) == Base(size=9, rate=0.25)
    with pytest.raises(CrfkitError, match="choose from: big"):
        Base.preset("huge")


def test_settings_are_frozen():
    with pytest.raises(FrozenInstanceError):
        Base().size = 2


class Streets(Names):
    streets: str | None = setting(None, "A list of streets.", from_file=True)


def test_a_files_name_is_never_taken_for_its_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("streets.txt", "streets"):
        (tmp_path / name).write_text("Mill Lane\n")
        assert Streets(streets=name).streets == "Mill Lane\n"
    assert Streets(streets="Park Ave").streets == "Park Ave"
    with pytest.raises(CrfkitError, match=r"street.txt: No such file"):
        Streets(streets="street.txt")


def test_a_saved_text_is_never_taken_for_a_files_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "streets.txt").write_text("secret.txt")
    (tmp_path / "secret.txt").write_text("secret")
    Tagger.train(replace(Streets(streets="streets.txt"), c2=0.1), NAMES).save("model")
    assert Tagger.load("model", task=Streets).task.streets == "secret.txt"
