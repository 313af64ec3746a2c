import json
import re
import shutil
import subprocess
import sys
from importlib import import_module

import pytest
from click.testing import CliRunner

from crfkit import Tagger
from crfkit.cli import main
from toy import NAMES, NAMES_TASK, Names, run, write_columns

TASK = ("--task", NAMES_TASK)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    Tagger.train(Names, [*NAMES, (["[bold]", ":smile:"], ["B-[red]", "I-[red]"])]).save(folder)
    return folder


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "crfkit", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, input="Дом 5.").stderr
    return set(re.findall(r"\| +(\w+)", log))


def test_help_imports_no_numpy():
    imported = imported_by("--help")
    assert "click" in imported and not imported & {"numpy", "torch", "rich"}


@pytest.mark.parametrize("arguments", [["tasks"], ["normalize"], ["tag", "ru_morph"]], ids=" ".join)
def test_sparse_tasks_import_no_torch(arguments):
    imported = imported_by(*arguments)
    assert "numpy" in imported and "torch" not in imported


def test_tasks_lists_ready_models_and_datasets():
    listing = run("tasks").stdout
    assert re.search(r"ru_numerals .* yes", listing) and re.search(r"zh_softlexicon .*resume", listing)


def test_evaluate_json(model, tmp_path):
    gold = write_columns(tmp_path / "gold.tsv", [NAMES[0], (NAMES[0][0], ["O"] * 5)])
    figures = json.loads(run("evaluate", model, gold, "--json", *TASK).stdout)
    assert figures == pytest.approx({"accuracy": 0.8, "precision": 0.5, "recall": 1, "f1": 2 / 3})


def test_a_warning_is_shown_once(model, tmp_path):
    foreign = write_columns(tmp_path / "foreign.tsv", [(["Acme"], ["B-ORG"])])
    assert run("evaluate", model, foreign, *TASK).stderr.count("Warning") == 1


def test_evaluate_report(model, tmp_path):
    gold = write_columns(tmp_path / "gold.tsv", [NAMES[0], (NAMES[0][0], ["O"] * 5)])
    assert "66.67%" in run("evaluate", model, gold, "--report", tmp_path / "report.html", *TASK).stdout
    assert "Oslo" in (tmp_path / "report.html").read_text(encoding="utf-8")
    before = gold.read_text()
    assert run("evaluate", model, gold, "--report", gold, *TASK).exit_code == 1
    assert gold.read_text() == before


def test_a_truncated_model_gets_one_line(model, tmp_path):
    arrays = next(shutil.copytree(model, tmp_path / "cut").glob("*.safetensors"))
    arrays.write_bytes(arrays.read_bytes()[:100])
    result = run("inspect", arrays.parent, *TASK)
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: {arrays}: the model is damaged.*\n", result.stderr)


def test_inspect_shows_users_text_as_it_is(model):
    shown = run("inspect", model, *TASK).stdout
    assert "Top features of B-[red]" in shown and "[bold]" in shown and ":smile:" in shown


def test_inspect_json(model):
    summary = json.loads(run("inspect", model, "--label", "I-LOC", "--top", "3", "--json", *TASK).stdout)
    assert list(summary["features"]) == ["I-LOC"] and len(summary["features"]["I-LOC"]) == 3
    assert all("I-LOC" in row for row in summary["likeliest_transitions"])


def test_explain(model):
    shown = run("explain", model, "Wei lives in Oslo.", "--token", "3", *TASK).stdout
    assert re.match(r"3 Oslo: B-LOC \(\d+.\d%\), not ", shown) and "oslo" in shown
    lines = run("explain", model, "Wei lives", "--json", *TASK).stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["B-PER", "O"]


def test_explain_json_keeps_to_top_and_still_adds_up(model):
    why = json.loads(run("explain", model, "Wei lives", "--token", "0", "--json", "--top", "1", *TASK).stdout)
    assert len(why["reasons"]) == 2 and sum(weight for _, weight in why["reasons"]) == pytest.approx(why["margin"])


def test_no_control_character_of_a_corpus_reaches_the_terminal(tmp_path):
    code = "\x1b]0;x\x07\x9b"
    corpus = write_columns(tmp_path / "a.tsv", [([f"a{code}", "b"], [f"B-X{code}", "O"])] * 2)
    foreign = write_columns(tmp_path / "b.tsv", [(["a"], [f"B-Y{code}"])])
    model = tmp_path / "model"
    for arguments in (
        ["train", "--train", corpus, "--dev", corpus, "--output", model],
        ["evaluate", model, foreign],  # warns of the label
        ["inspect", model],
        ["inspect", model, "--json"],
        ["inspect", model, "--label", "absent"],  # lists the labels in its error
        ["explain", model, f"a{code} b"],
        ["explain", model, f"a{code} b", "--json"],
        ["inspect", model, f"extra{code}"],
    ):
        result = CliRunner().invoke(main, [*map(str, arguments), *TASK], color=True, catch_exceptions=False)
        assert re.search(r"\\(x|u00)1b", result.output) and not re.search("[\x1b\x07\x9b]", result.output), arguments


def test_a_missing_package_is_named(model, monkeypatch):
    monkeypatch.setattr(Tagger, "transitions", lambda _: import_module("absent_package.part"))
    assert "needs the package absent_package;" in run("inspect", model, *TASK).stderr


def test_version():
    assert re.fullmatch(r"crfkit, version \d\S+\n", run("--version").stdout)
