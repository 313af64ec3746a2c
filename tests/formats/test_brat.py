import pytest

from crfkit import CrfkitError, CrfkitWarning, formats

TEXT = "Anna left\n\nShe is in New York\n"
ANNOTATIONS = "T1\tPER 0 4\tAnna\nT2\tLOC 21 29\tNew York\nR1\tLives Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsure\n"


@pytest.fixture
def folder(tmp_path):
    def save(text=TEXT, annotations=ANNOTATIONS):
        (tmp_path / "a.txt").write_bytes(text.encode())
        (tmp_path / "a.ann").write_bytes(annotations.encode())
        return tmp_path

    return save


@pytest.mark.parametrize(
    ("text", "annotations"),
    [
        (TEXT, ANNOTATIONS),
        (TEXT.replace("\n", "\r\n"), ANNOTATIONS.replace("\n", "\r\n")),
        (TEXT.replace("\n", "\r\n"), ANNOTATIONS.replace("21 29", "23 31")),
        (TEXT, ANNOTATIONS.replace("21 29", "23 31")),
        (f"\ufeff{TEXT}", f"\ufeff{ANNOTATIONS}"),
        (f"\ufeff{TEXT}", ANNOTATIONS.replace("21 29", "22 30").replace("0 4", "1 5")),
        (TEXT, ANNOTATIONS.replace("\t", "  ")),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("name", ["", "a.ann", "a.txt"])
def test_offsets_survive_line_ends_and_byte_order_marks(folder, text, annotations, name):
    first, second = formats.read(folder(text, annotations) / name)
    assert (first.labels, second.labels) == (["B-PER", "O"], ["O", "O", "O", "B-LOC", "I-LOC"])
    assert second.origin.endswith("a.txt:3")
    assert [second.text[span.start : span.end] for span in second.spans] == ["New York"]


def test_extensions_in_capitals(tmp_path):
    (tmp_path / "A.TXT").write_text(TEXT)
    (tmp_path / "A.ANN").write_text(ANNOTATIONS)
    assert len(formats.read(tmp_path)) == len(formats.read(tmp_path / "A.ANN")) == 2


def test_an_empty_annotation_file_means_no_spans(folder):
    assert formats.read(folder("Hi there", ""))[0].labels == ["O", "O"]


def test_fragments_join_only_across_a_line_break(folder):
    assert formats.read(folder("New\nYork", "T1\tLOC 0 3;4 8\tNew York"))[0].labels == ["B-LOC", "I-LOC"]
    with pytest.warns(CrfkitWarning, match="1 discontinuous"):
        assert formats.read(folder("New big York", "T1\tLOC 0 3;8 12\tNew York"))[0].labels == ["O"] * 3


def test_what_is_skipped_is_said(folder):
    path = folder(annotations=f"{ANNOTATIONS}rest of a quotation\n")
    (path / "b.txt").write_text("Not labelled yet")
    with pytest.warns(CrfkitWarning, match="a.ann:5: skipped"), pytest.warns(CrfkitWarning, match="such as b.txt"):
        assert len(formats.read(path)) == 2


def test_faults(folder, tmp_path):
    with pytest.raises(CrfkitError, match=r"no \.txt files with \.ann"):
        formats.read(tmp_path)
    with pytest.raises(CrfkitError, match=r"a\.ann:1: the offsets give 'Then', not 'Anna'"):
        formats.read(folder(f"Then {TEXT}"))
    with pytest.raises(CrfkitError, match=r"a\.ann:1: expected an entity"):
        formats.read(folder(annotations="T1\tPER 0\tAnna"))
    (tmp_path / "a.txt").unlink()
    with pytest.raises(CrfkitError, match=r"a\.txt: no such file"):
        formats.read(tmp_path)
