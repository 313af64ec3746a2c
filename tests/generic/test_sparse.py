import random

import pytest
from click.testing import CliRunner

from crfkit import CrfkitError, CrfkitWarning, Sentence, Source, Tagger
from crfkit.cli import main
from crfkit.testing import check_task
from crfkit_generic.default_features import shape
from crfkit_generic.sparse import Generic


def write(path, rows_of, count=40):
    """Sentences of random words, in which only a column tells where the names are."""
    draw = random.Random(0)
    blocks = (
        "\n".join(rows_of(n, f"w{draw.randrange(9)}", draw.random() < 0.4) for n in range(1, 6)) for _ in range(count)
    )
    path.write_text("\n\n".join(blocks) + "\n\n")
    return path


def with_pos(number, token, is_name):
    return f"{token} {'NNP B-PER' if is_name else 'VB O'}"


def as_conllu(number, token, is_name):
    upos, xpos, deprel = ("PROPN", "NNP", "nsubj") if is_name else ("VERB", "VB", "root")
    return f"{number}\t{token}\t{token}\t{upos}\t{xpos}\t_\t0\t{deprel}\t_\t_"


def train(task, data):
    return Tagger.train(task, data, threads=1)


def test_it_conforms_on_tokens_alone():
    data = [(["Ann", "Lee", "left"], ["B-PER", "I-PER", "O"]), (["去", "北", "京"], ["O", "B-LOC", "I-LOC"])]
    assert check_task("generic", data).tag("Ann Lee left").spans[0].text == "Ann Lee"


def test_extra_columns_are_used_and_then_needed(tmp_path):
    tagger = check_task(Generic, write(tmp_path / "a.conll", with_pos))
    assert tagger.tag(Sentence(["new", "words"], columns={"1": ["VB", "NNP"]})).labels == ["O", "B-PER"]
    with pytest.raises(CrfkitError, match="needs the column '1', but the input has only tokens"):
        tagger.tag("new words")


def test_a_model_without_columns_tags_raw_text(tmp_path):
    assert len(train(Generic(use_column="none"), write(tmp_path / "a.conll", with_pos)).tag("w1 w2").labels) == 2


@pytest.mark.parametrize("copy", ["B-PER", "S-PER", "PER"])
def test_a_copy_of_the_labels_is_left_out(tmp_path, copy):
    file = write(tmp_path / "a.conll", lambda n, token, is_name: f"{token} {f'{copy} B-PER' if is_name else 'O O'}")
    with pytest.warns(CrfkitWarning, match="the column '1' repeats the labels"):
        tagger = train(Generic(), file)
    assert len(tagger.tag("w1 w2").labels) == 2
    with pytest.warns(CrfkitWarning):
        assert train(Generic(use_column="1"), file).evaluate(file)["f1"] == 1


def test_a_treebanks_other_fields_are_used_only_on_request(tmp_path):
    file = write(tmp_path / "a.conllu", as_conllu)
    assert train(Generic(), file).predict(["raw text"]) != []
    relations = Source(file, columns="label=deprel")
    for task in (Generic(use_column="upos"), Generic(template="# not %x[0,6]\nU:%x[0,2]")):
        assert train(task, relations).evaluate(relations)["accuracy"] == 1


@pytest.mark.parametrize(
    ("task", "columns", "field"),
    [
        (Generic(use_column="upos"), None, "upos"),
        (Generic(template="U:%x[-1,2]"), None, "upos"),
        (Generic(use_column="feats"), "label=upos+feats", "feats"),
        (Generic(use_column="misc"), "label=misc.NE", "misc"),
    ],
)
def test_the_field_of_the_labels_is_refused(tmp_path, task, columns, field):
    with pytest.raises(CrfkitError, match=f"a.conllu:1: the features read {field}, which holds the labels"):
        train(task, Source(write(tmp_path / "a.conllu", as_conllu), columns=columns))


def test_a_template_cannot_read_the_label_column(tmp_path):
    with pytest.raises(CrfkitError, match=r"a.conll:1: .*needs 2 column"):
        train(Generic(template="U:%x[0,2]"), write(tmp_path / "a.conll", with_pos))


def test_the_model_carries_its_template(tmp_path):
    data, template, model = write(tmp_path / "a.conll", with_pos), tmp_path / "template", tmp_path / "model"
    template.write_text("\ufeffU0:%x[0,1]\r\nB\r\n")
    flags = ["--task", "generic", "--template", template, "--train", data, "--output", model, "--threads", 1]
    assert CliRunner().invoke(main, ["train", *map(str, flags)]).exit_code == 0
    template.unlink()
    assert Tagger.load(model).top_features(1)["B-PER"][0][0] == "U0:NNP"


def test_macros_in_a_b_line_make_transitions_depend_on_the_input():
    """`flip` changes the label and `keep` repeats it, which no state feature can express."""
    draw, data = random.Random(0), []
    for _ in range(30):
        tokens = ["start", *draw.choices(["keep", "flip"], k=8)]
        data.append((tokens, ["ab"[tokens[: at + 1].count("flip") % 2] for at in range(len(tokens))]))
    assert train(Generic(template="U:%x[0,0]\nB:%x[0,0]"), data[:20]).evaluate(data[20:])["accuracy"] == 1
    assert train(Generic(template="U:%x[0,0]\nB"), data[:20]).evaluate(data[20:])["accuracy"] < 0.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"template": "U:%x[0]"}, "template line 1"),
        ({"template": "U:%x[0,0]", "use_column": "1"}, "names its own columns"),
        ({"use_column": ("none", "1")}, "stands alone"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(CrfkitError, match=message):
        Generic(**settings)


def test_l1_is_the_default_only_where_it_was_tuned():
    tasks = [Generic(), Generic(c1=0), Generic(algorithm="ap"), Generic(template="U:%x[0,0]")]
    assert [task.c1 for task in tasks] == [0.05, 0, 0, 0]


def test_shapes():
    assert [shape(token) for token in ("McCoy-2", "Ёж", "за\u0301мок", "食べる", "🙂🙃")] == [
        "XxXx-d",
        "Xx",
        "x",
        "ch",
        "S",
    ]


def test_conll2000_is_found_in_the_data_folder(shared, monkeypatch):
    monkeypatch.setenv("CRFKIT_DATA", str(shared / "data"))
    dataset = Generic.datasets["conll2000"]
    assert dataset.train[0].fetch().name == "train.txt.gz"
    assert len(list(Generic().read(Source(dataset.test[0].fetch())))) == 2012
