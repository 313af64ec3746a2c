import json
import re
from pathlib import Path

import pytest

from crfkit import Tagger
from crfkit.pipeline.training import Progress
from crfkit.plugin.registry import find_task
from toy import NAMES, NAMES_TASK, run, write_columns

TRAIN = ("train", "--task", NAMES_TASK, "--train", "train.tsv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_columns(tmp_path / "train.tsv")


def recorded(model="models/names"):
    return json.loads(Path(model, "model.json").read_bytes())


def test_results_go_to_standard_output_and_the_model_to_its_default_folder():
    result = run(*TRAIN, "--dev", "train.tsv")
    assert "100.00%" in result.stdout and "epoch" not in result.stdout
    assert "epoch 1/" in result.stderr
    assert [path.name for path in Path("models").iterdir()] == ["names"]


def test_help_lists_the_tasks_own_flags():
    assert "--reach" not in run("train", "--help").stdout
    assert re.search(r"--reach INTEGER +How many words", run("train", "--task", NAMES_TASK, "--help").stdout)


def test_flags_win_over_the_config_and_the_model_records_both():
    config = f"task = '{NAMES_TASK}'\ntrain = 'train.tsv'\noutput = 'out'\nseed = 7\nreach = 2\nc2 = 3\nmin-freq = 1\n"
    Path("run.toml").write_bytes(("\ufeff" + config).replace("\n", "\r\n").encode())
    assert run("train", "--config", "run.toml", "--reach", "0").exit_code == 0
    settings = recorded("out")["task"]["settings"]
    assert (settings["reach"], settings["c2"], settings["min_freq"]) == (0, 3, 1)
    assert recorded("out")["training"]["seed"] == 7


def test_start_from_inherits_settings():
    run(*TRAIN, "--reach", "2", "--output", "first")
    assert run(*TRAIN, "--start-from", "first", "--c2", "5").exit_code == 0
    assert [recorded()["task"]["settings"][name] for name in ("reach", "c2")] == [2, 5]


def test_start_from_gives_the_task():
    run("train", "--task", "generic", "--train", "train.tsv", "--output", "first")
    assert run("train", "--start-from", "first", "--train", "train.tsv", "--c2", "5").exit_code == 0
    assert recorded("models/generic")["task"]["settings"]["c2"] == 5


def test_a_file_without_its_flag():
    result = run(*TRAIN, "more.tsv")
    assert result.exit_code == 2 and "more.tsv has no flag" in result.stderr


@pytest.mark.parametrize(("flags", "reach"), [((), 3), (("--reach", "2"), 2), (("--train", "train.tsv"), 1)])
def test_the_starter_preset_goes_with_the_starter_corpus_alone(flags, reach):
    run("train", "--task", f"{NAMES_TASK}WithStarter", *flags, "--output", "out")
    assert recorded("out")["task"]["settings"]["reach"] == reach


def test_cross_validation_saves_only_when_asked():
    assert "3 folds" in run(*TRAIN, "--cv", "3").stdout
    assert not Path("models").exists()


def test_cross_validation_scores_the_test_file_too():
    shown = run(*TRAIN, "--cv", "2", "--test", "train.tsv").stdout
    assert re.search(r"2 folds.*\nTest\n.*100.00%", shown, re.DOTALL)
    assert not Path("models").exists()


def test_later_presets_go_on_top_of_earlier_ones(monkeypatch):
    presets = {"wide": {"reach": 3, "c2": 2.0}, "firm": {"c2": 5.0}}
    monkeypatch.setattr(find_task(NAMES_TASK), "presets", presets)
    run(*TRAIN, "--preset", "wide", "--preset", "firm")
    assert [recorded()["task"]["settings"][name] for name in ("reach", "c2")] == [3, 5]


@pytest.mark.parametrize(("flags", "method"), [(("--dev", "train.tsv"), "on dev"), (("--cv", "2"), "by 2-fold")])
def test_search_saves_a_model_with_the_best_settings(flags, method):
    result = run(*TRAIN, "--c1", "1000", "--search", "c1=500,0.01", "--search", "all-possible-states", *flags)
    assert method in result.stdout and "Training with --c1 0.01 --" in result.stderr
    assert recorded()["task"]["settings"]["c1"] == 0.01


def test_search_keeps_to_the_listed_values():
    run(*TRAIN, "--dev", "train.tsv", "--search", "reach=2,3")
    assert recorded()["task"]["settings"]["reach"] == 2


def test_a_teacher_labels_the_unlabelled_text():
    run(*TRAIN, "--output", "teacher")
    write_columns(Path("few.tsv"), NAMES[:2])
    Path("text.txt").write_text("Wei flew to Rio De Janeiro.\nMary Ann Lee lives in Oslo.\n", encoding="utf-16")
    Path("few.tsv").write_text(Path("few.tsv").read_text(), encoding="utf-16")
    reading = "--encoding", "utf-16", "--columns", "token,label"
    run(
        "train",
        "--task",
        NAMES_TASK,
        "--train",
        "few.tsv",
        "--teacher",
        "teacher",
        "--unlabelled",
        "text.txt",
        *reading,
    )
    assert recorded()["training"]["sentences"] == 4


def test_a_tasks_settings_may_be_named_unlabelled_and_offsets():
    Path("counts.py").write_text(
        "from crfkit import setting\nfrom toy import Names\n"
        "class Counts(Names):\n    unlabelled: tuple[str, ...] = setting((), 'Text to count words in.')\n"
        "    offsets: int = setting(0, 'Has the name of a reading flag.')\n"
    )
    Path("text.txt").write_text("Wei flew to Rome.\n")
    command = "train", "--task", "counts.py:Counts", "--train", "train.tsv", "--unlabelled", "text.txt"
    run(*command, "--offsets", "2", "--output", "teacher")
    assert recorded("teacher")["task"]["settings"]["unlabelled"] == ["text.txt"]
    run(*command, "--teacher", "teacher")
    assert (recorded()["task"]["settings"]["unlabelled"], recorded()["training"]["sentences"]) == ([], len(NAMES) + 1)


def test_hold_out():
    assert "18 sentences, with 6 as dev" in run(*TRAIN, "--hold-out", "0.25").stderr


def test_an_interrupted_run_spares_the_old_model_and_resumes(monkeypatch):
    run(*TRAIN)
    before = recorded()
    longer = (*TRAIN, "--algorithm", "adagrad")
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "__init__", interrupt_at_second_epoch(Progress.__init__))
        result = run(*longer)
    assert (result.exit_code, recorded()) == (130, before)
    assert "--resume" in result.stderr
    assert [path.name for path in Path("models").iterdir()] == ["names"]  # its parent may be read-only
    assert "epoch 1/" not in run(*longer, "--resume").stderr
    assert not Path("models/names/training.checkpoint").exists()
    run(*longer, "--output", "whole")
    assert recorded() == recorded("whole")
    assert Tagger.load("models/names", task=NAMES_TASK).task.algorithm == "adagrad"


def interrupt_at_second_epoch(make_progress):
    def interrupting(self, epoch, *rest):
        if epoch == 2:
            raise KeyboardInterrupt
        make_progress(self, epoch, *rest)

    return interrupting


FAULTY_FILES = {
    "empty.tsv": "",
    "blank.tsv": "\n\n",
    "ragged.tsv": "a\tO\nb\tO\nc\nd\tO\n",
    "typo.toml": "raech = 1",
    "deep.toml": f"seed = {'[' * 5000}{']' * 5000}",
    "dotted.toml": f"seed{'.a' * 900} = 1",
    "twice.toml": "min-freq = 1\nmin_freq = 2",
    "list.toml": "output = ['a', 'b']",
    "bool.toml": "output = true",
}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "--task", "nothing"), "unknown task 'nothing'; choose from: .*ru_numerals.*zh_softlexicon"),
        (("train", "--task", NAMES_TASK), "no starter corpus; give your data with --train"),
        ((*TRAIN, "--train", "missing.tsv"), "missing.tsv: no such file"),
        ((*TRAIN, "--train", "empty.tsv"), "empty.tsv: .*empty"),
        ((*TRAIN, "--train", "blank.tsv"), "blank.tsv"),
        ((*TRAIN, "--train", "ragged.tsv"), "ragged.tsv:3: "),
        ((*TRAIN, "--reach", "9"), "reach must be at most 3"),
        ((*TRAIN, "--preset", "paper"), "unknown preset"),
        ((*TRAIN, "--dataset", "resume"), "unknown names dataset"),
        ((*TRAIN, "--output", "train.tsv"), "train.tsv is a file"),
        ((*TRAIN, "--config", "typo.toml"), "typo.toml: unknown key 'raech'.*reach"),
        ((*TRAIN, "--config", "ragged.tsv"), "ragged.tsv: this is not TOML.*line 1"),
        ((*TRAIN, "--config", "deep.toml"), "deep.toml: a value is nested too deeply"),
        ((*TRAIN, "--config", "dotted.toml"), "dotted.toml: seed is a table"),
        ((*TRAIN, "--config", "twice.toml"), "twice.toml: min_freq is given twice"),
        ((*TRAIN, "--config", "list.toml"), "list.toml: output takes one value"),
        ((*TRAIN, "--config", "bool.toml"), "bool.toml: output takes DIR, not true or false"),
        ((*TRAIN, "--cv", "2", "--resume"), "no checkpoint to resume"),
        ((*TRAIN, "--hold-out", "0.1", "--dev", "train.tsv"), "leave one out"),
        (("train", "--task", f"{NAMES_TASK}WithStarter", "--encoding", "gbk"), "--encoding"),
        ((*TRAIN, "--patience", "2"), "no dev data"),
        ((*TRAIN, "--teacher", "ru_time"), "go together"),
        ((*TRAIN, "--unlabelled", "train.tsv"), "go together"),
        ((*TRAIN, "--search", "c1,c3"), "--search: unknown setting 'c3'"),
        ((*TRAIN, "--search", "c1=0,c2=1"), "--search c1: 'c2=1' is not a valid float"),
        (("trian",), "unknown command 'trian'; choose from: tasks, train"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message):
    for name, text in FAULTY_FILES.items():
        Path(name).write_text(text)
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert re.fullmatch(f"(.*: .* sentences.*\n)*Error: .*{message}.*\n", result.stderr)  # after what was read
    assert not Path("models").exists()


def test_ill_formed_dev_data_is_warned_of_once(tmp_path):
    train = write_columns(tmp_path / "train.conll")
    dev = write_columns(tmp_path / "dev.conll", [*NAMES, (["to", "Oslo"], ["O", "I-LOC"])])
    result = run("train", "--task", NAMES_TASK, "--train", train, "--dev", dev, "--output", tmp_path / "model")
    assert result.stderr.count("repaired") == 1
