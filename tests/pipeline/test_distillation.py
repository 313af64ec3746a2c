import pytest

from crfkit import CrfkitError, CrfkitWarning, Tagger
from crfkit.data.schemes import convert_labels
from toy import NAMES, Names

UNSURE = ["Zed", "Lee", "New", "to"]
TEXTS = [" ".join(tokens) for tokens, _ in NAMES] + [" ".join(UNSURE)]


@pytest.fixture(scope="module")
def teacher():
    return Tagger.train(Names, NAMES)


@pytest.mark.parametrize("coverage", [0, 0.5, 0.9])
def test_pseudo_labels_are_the_best_label_and_just_enough_rivals(teacher, coverage):
    (sentence,) = teacher.pseudo_label([UNSURE], coverage=coverage)
    for annotation, best, marginals in zip(
        sentence.labels, teacher.tag(UNSURE).labels, teacher.marginals(UNSURE), strict=True
    ):
        labels = {annotation} if isinstance(annotation, str) else annotation
        covered = sum(map(marginals.get, labels))
        assert best in labels
        assert covered >= coverage
        assert labels == {best} or covered - min(map(marginals.get, labels - {best})) < coverage


@pytest.mark.parametrize("scheme", ["BIO", "BIOES", "BILOU"])
def test_a_student_learns_what_only_the_teacher_saw(teacher, tmp_path, scheme):
    gold = [(tokens, convert_labels(labels, scheme)) for tokens, labels in NAMES[:2]]
    (tmp_path / "raw.txt").write_text("\n".join(TEXTS))
    assert Tagger.train(Names, gold).evaluate(NAMES)["f1"] < 0.9
    for unlabelled in (TEXTS, str(tmp_path / "raw.txt"), [tmp_path / "raw.txt"]):
        assert Tagger.train(Names, gold, teacher=teacher, unlabelled=unlabelled).evaluate(NAMES)["f1"] == 1


def test_dev_sentences_are_not_learned_from_the_teacher(teacher):
    with pytest.raises(CrfkitError, match="no sentence that the labelled data lacks"):
        Tagger.train(Names, NAMES[:2], NAMES[2:], teacher=teacher, unlabelled=TEXTS[:-1])


@pytest.mark.parametrize(
    ("labels", "message"), [(["NOUN", "VERB"], "teacher gives spans"), (["B-DAY", "O"], "knows none of")]
)
def test_a_teacher_of_other_labels_is_refused(teacher, labels, message):
    with pytest.raises(CrfkitError, match=message):
        Tagger.train(Names, [(["a", "b"], labels)], teacher=teacher, unlabelled=TEXTS)


def test_a_type_that_the_teacher_lacks_is_pointed_out(teacher):
    with pytest.warns(CrfkitWarning, match="does not know DAY"):
        Tagger.train(Names, [(["a", "b"], ["B-DAY", "B-PER"])], teacher=teacher, unlabelled=TEXTS)


def test_a_teacher_needs_text(teacher):
    with pytest.raises(CrfkitError, match="both a teacher and unlabelled"):
        Tagger.train(Names, NAMES, teacher=teacher)
