import pytest

from crfkit import CrfkitError, formats


@pytest.mark.parametrize("end", [3, 4], ids=["2017", "2018"])
@pytest.mark.parametrize("name", ["", "notes", "notes/a-1.txt", "notes/a-1.txtoriginal.txt"])
def test_a_text_with_its_entities(tmp_path, name, end):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a-1.txtoriginal.txt").write_text("患者头痛三天", encoding="utf-8")
    (tmp_path / "notes/a-1.txt").write_text(f"头痛\t2\t{end}\t症状\r\n", encoding="utf-8")
    assert formats.read(tmp_path / name)[0].labels == ["O", "O", "B-症状", "I-症状", "O", "O"]


def test_offsets_that_miss_their_text(tmp_path):
    (tmp_path / "a.txtoriginal.txt").write_text("患者头痛三天", encoding="utf-8")
    (tmp_path / "a.txt").write_text("头痛\t0\t2\t症状\n", encoding="utf-8")
    with pytest.raises(CrfkitError, match="are '患者', not '头痛'"):
        formats.read(tmp_path)
