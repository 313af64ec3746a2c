import csv
import gzip
import json
import re
import subprocess
import sys

import pytest

import toy
from crfkit import Tagger

LINE = "Anna flew to New York."
CONLLU = "# sent_id = 1\n1\tAnna\tanna\tPROPN\t_\tCase=Nom\t2\tnsubj\t_\t_\n2-3\tfl'o\t_\t_\t_\t_\t_\t_\t_\t_\n"
CONLLU += "2\tflew\tfly\tNOUN\t_\t_\t0\troot\t_\t_\n3\tto\tto\tADP\t_\t_\t2\tcase\t_\tGloss=x\n\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    Tagger.train(toy.NAMES_TASK, toy.NAMES, threads=1).save(folder)
    return folder, "--task", toy.NAMES_TASK


@pytest.fixture(scope="module")
def pos_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pos")
    Tagger.train(toy.NAMES_TASK, [(["Anna", "flew", "to", "."], ["PROPN", "VERB", "ADP", "PUNCT"])] * 9).save(folder)
    return folder, "--task", toy.NAMES_TASK


def tag(model, *arguments, input=LINE):
    result = toy.run("tag", *model, *arguments, input=input)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def records(model, *arguments, input=LINE):
    return [json.loads(line) for line in tag(model, "--format", "jsonl", *arguments, input=input).splitlines()]


def test_text_keeps_lines_and_spacing(model, pos_model):
    expected = "[PER Anna] flew to [LOC New York].\n\n [PER Wei]  lives in [LOC Oslo].\n"
    assert tag(model, input=f"{LINE}\r\n\r\n Wei  lives in Oslo.") == expected
    assert tag(pos_model, input="Anna flew to.") == "Anna/PROPN flew/VERB to/ADP ./PUNCT\n"
    assert tag(model, input="") == ""


def test_colour_and_control_characters(model):
    assert "\x1b[1;33m[PER Anna]\x1b[0m flew" in tag(model, "--color")
    assert "\x07" not in tag(model, "--color", input=f"{LINE}\x07")


def test_jsonl_has_a_record_a_line_with_offsets_into_the_line(model):
    first, blank = records(model, input=f"{LINE} Wei lives in Oslo.\n\n")
    spans = [(span["start"], span["end"], span["label"], span["text"]) for span in first["spans"]]
    assert spans == [
        (0, 4, "PER", "Anna"),
        (13, 21, "LOC", "New York"),
        (23, 26, "PER", "Wei"),
        (36, 40, "LOC", "Oslo"),
    ]
    assert all(0.5 < span["confidence"] <= 1 for span in first["spans"])
    assert len(first["tokens"]) == len(first["labels"]) == len(first["offsets"]) == len(first["confidences"]) == 11
    assert (blank["text"], blank["tokens"], blank["labels"], blank["spans"]) == ("", [], [], [])


def test_other_fields_of_json_and_csv_pass_through(model):
    for given in (json.dumps({"id": "7", "text": LINE, "label": [[0, 2, "OLD"]]}), f"id,text\n7,{LINE}"):
        (record,) = records(model, "--input-format", "csv" if given[0] == "i" else "jsonl", input=given)
        assert (record["id"], record["text"], record["labels"][0], "label" in record) == ("7", LINE, "B-PER", False)


def test_conll_cuts_raw_text_into_sentences_and_adds_a_column_to_a_corpus(model):
    assert tag(model, "--format", "conll", input=f"{LINE} {LINE}").count("Anna\tB-PER\nflew\tO\n") == 2
    assert tag(model, "--format", "conll", input=f"{LINE} {LINE}").count(".\tO\n\n") == 2
    assert tag(model, "--format", "conll", input="Anna O\nflew O\nto. O\n").startswith(
        "Anna\tO\tB-PER\nflew\tO\tO\nto.\t"
    )


def test_conllu_changes_only_the_predicted_field(model, pos_model):
    assert tag(pos_model, "--format", "conllu", input=CONLLU) == CONLLU.replace("NOUN", "VERB")
    in_xpos = tag(pos_model, "--format", "conllu", "--columns", "label=xpos", input=CONLLU)
    assert "\tfly\tNOUN\tVERB\t" in in_xpos
    assert "\tADP\t_\t_\t2\tcase\t_\tGloss=x|Label=O\n" in tag(model, "--format", "conllu", input=CONLLU)
    from_text = tag(pos_model, "--format", "conllu", input="Anna flew to. Anna flew to.")
    assert from_text.count("# text = Anna flew to.\n") == from_text.count("\tADP\t_\t_\t_\t_\t_\tSpaceAfter=No\n") == 2


def test_the_extension_of_the_output_gives_its_format(model, tmp_path):
    tag(model, "--output", tmp_path / "tagged.csv", input=f"{LINE}\n{LINE}")
    rows = list(csv.DictReader((tmp_path / "tagged.csv").read_text().splitlines()))
    assert len(rows) == 12 and (rows[0]["token"], rows[0]["label"]) == ("Anna", "B-PER")
    assert tag(model, "--output", "-") == tag(model)


def test_labels_are_not_taken_for_a_column_that_the_model_needs(tmp_path):
    (tmp_path / "train.conll").write_text("Anna NNP B-PER\nleft VBD O\n\nBob NNP B-PER\ncame VBD O\n")
    Tagger.train("generic", tmp_path / "train.conll").save(tmp_path / "model")
    model = tmp_path / "model", "--input-format", "conll"
    assert toy.run("tag", *model, input="Anna B-PER\nleft O\n").exit_code == 1
    assert tag(model, input="Anna NNP\nleft VBD\n") == "[Anna] left\n"


def test_html_is_a_whole_page_with_text_escaped(model):
    page = tag(model, "--format", "html", input=f"{LINE} <script>")
    assert page.startswith("<!doctype html>") and page.endswith("</html>\n")
    assert "<span>New York</span>" in page and "<script" not in page


def test_n_best_and_marginals(model):
    (record,) = records(model, "--n-best", 50, "--marginals", input="Anna flew")
    probabilities = [labelling["probability"] for labelling in record["n_best"]]
    assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) == pytest.approx(1, abs=1e-4)
    assert record["n_best"][0]["labels"] == record["labels"]
    for label, marginal in record["marginals"][0].items():
        total = sum(labelling["probability"] for labelling in record["n_best"] if labelling["labels"][0] == label)
        assert marginal == pytest.approx(total, abs=1e-4)
    assert tag(model, "--n-best", 2).count("\t") == 2
    assert "# rank = 2\n" in tag(model, "--n-best", 2, "--format", "conll")
    assert tag(model, "--marginals", "--format", "conll").startswith("Anna\tB-PER\tB-PER/0.")


def test_forced_words_and_kept_labels(model):
    assert tag(model, "--force", "New York=PER", "--force", "Ann=LOC") == "[PER Anna] flew to [PER New York].\n"
    assert "[PER flew] to" in tag(model, "--force", "flew=PER")
    assert tag(model, "--force", "Anna=O").startswith("Anna flew")
    partial = "Anna B-LOC\nflew ?\nto ?\nOslo ?\n. ?\n"
    assert tag(model, "--keep-labels", input=partial) == "[LOC Anna] flew to [LOC Oslo] .\n"
    assert tag(model, "--keep-labels", input="Anna S-LOC\nflew O\n") == "[LOC Anna] flew\n"
    spans = json.dumps({"text": LINE, "spans": [[13, 21, "PER"]]})
    assert tag(model, "--keep-labels", input=spans) == "[PER Anna] flew to [PER New York].\n"


def test_a_forced_name_never_cuts_a_longer_one_but_a_label_may(model):
    line = "Wei flew to New York. Wei flew to York."
    assert (
        tag(model, "--force", "York=PER", input=line)
        == "[PER Wei] flew to [LOC New York]. [PER Wei] flew to [PER York].\n"
    )
    assert "[PER to New York]" in tag(model, "--force", "to New York=PER")
    assert "York]" not in tag(model, "--force", "York=O")


def test_a_file_of_forced_names(model, tmp_path):
    names = tmp_path / "names.csv"
    names.write_bytes("\ufeffAnna\tLOC\r\n\r\nNew York,PER\r\nflew LOC\r\nflew PER\r\nWei=LOC\r\nWei=PER\r\n".encode())
    assert re.fullmatch(r"\[LOC Anna] \[(PER|LOC) flew] to \[PER New York].\n", tag(model, "--force-file", names))
    assert tag(model, "--force-file", names, input="Wei lives in Oslo.").startswith("[PER Wei]")  # the model chooses
    assert tag(model, "--force-file", names, "--force", "Anna=PER").startswith("[PER Anna]")
    names.write_text("Anna PER\nOslo CITY\n")
    assert "names.csv:2: unknown label 'CITY'" in toy.run("tag", *model, "--force-file", names, input=LINE).stderr


def test_a_forced_name_may_hold_the_end_of_a_sentence(model):
    assert "[LOC Oslo!] [LOC Wei]" in tag(model, "--force", "Oslo! Wei=LOC", input="Anna flew to Oslo! Wei flew.")


def test_join_lines_reads_paragraphs_and_keeps_offsets(model):
    wrapped = "Anna flew to New\nYork. Wei lives in Os-\nlo."
    first, blank, last = records(model, "--join-lines", input=f"{wrapped}\n\nWei flew.\n")
    assert (first["text"], blank["text"], last["text"], first["tokens"][-2]) == (wrapped, "", "Wei flew.", "Oslo")
    assert [wrapped[span["start"] : span["end"]] for span in first["spans"]] == ["Anna", "New\nYork", "Wei", "Os-\nlo"]
    assert "[PER Os-\nlo]" in tag(model, "--join-lines", "--force", "Oslo=PER", input=wrapped)
    two_records = f"{json.dumps({'text': wrapped})}\n" * 2
    assert [record["tokens"] for record in records(model, "--join-lines", input=two_records)] == [first["tokens"]] * 2
    assert "no lines to join" in toy.run("tag", *model, "--join-lines", input=CONLLU).stderr


def test_least_sure_picks_as_the_tagger_does_across_batches(model, monkeypatch):
    monkeypatch.setattr("crfkit.parallel.batching.BATCH_SIZE", 100)
    lines = [f"Anna flew {'far ' * (number % 7)}to {'New ' * (number % 3)}Oslo." for number in range(40)] + [""]
    expected = [tagged.text for tagged in Tagger.load(model[0], task=toy.NAMES_TASK).least_sure(lines, 3)]
    assert [record["text"] for record in records(model, "--least-sure", 3, input="\n".join(lines))] == expected


@pytest.mark.parametrize("format", ["text", "conll", "conllu", "csv", "html"])
def test_control_characters_are_escaped_for_a_terminal_only(model, format, monkeypatch):
    arguments = model, "--no-color", "--format", format
    assert "\x9b" in tag(*arguments, input=f"{LINE} a\x9bb\x1bc")
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda stream: stream.name == "<stdout>")
    assert not re.search("[\x9b\x1b]", tag(*arguments, input=f"{LINE} a\x9bb\x1bc"))


def test_added_words_reach_the_model(model, tmp_path, monkeypatch):
    added = []
    monkeypatch.setattr(Tagger, "add_words", lambda _, words: added.extend(words))
    (tmp_path / "words").write_bytes("\ufeff云计算 5 n\r\n\r\n区块链\r\n".encode())
    tag(model, "--add-words", tmp_path / "words")
    assert added == ["云计算 5 n", "区块链"]


def test_jobs_give_the_same_output_for_several_files(model, tmp_path, monkeypatch):
    monkeypatch.setattr("crfkit.parallel.batching.BATCH_SIZE", 200)
    (tmp_path / "a.txt").write_text("".join(f"{LINE} {number}\n" for number in range(50)))
    files = tmp_path / "a.txt", toy.write_columns(tmp_path / "b.tsv")
    assert len(alone := records(model, *files)) == 50 + len(toy.NAMES)
    assert records(model, *files, "--jobs", 2) == alone


def test_output_is_replaced_only_by_a_whole_result(model, tmp_path):
    text = tmp_path / "in.txt"
    output = tmp_path / "out.jsonl.gz"
    text.write_text(LINE)
    tag(model, text, "--output", output)
    assert json.loads(gzip.decompress(before := output.read_bytes()))["text"] == LINE
    text.write_bytes(b"Fine\n" * 600 + b"\xff\n")
    assert "in.txt:601: this is not utf-8" in toy.run("tag", *model, text, "--output", output).stderr
    assert output.read_bytes() == before and set(tmp_path.iterdir()) == {text, output}
    (tmp_path / "link").symlink_to(text)
    for same in (text, tmp_path / "link", model[0] / "model.json"):
        assert "is also the input" in toy.run("tag", *model, text, "--output", same).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt"], "absent.txt: no such file"),
        (["--force", "Anna"], "TEXT=LABEL"),
        (["--force", "Anna=ORG"], "unknown label 'ORG'; choose from: LOC, PER"),
        (["--force", "Anna=I-LOC"], "standard input:1: no well-formed"),
        (["--marginals"], "needs --format"),
        (["--color", "--format", "jsonl"], "--color is for the text format"),
        (["--output", "x.xlsx"], "tag does not write .xlsx files"),
        (["--force-file", "-"], "standard input can be read only once"),
        (["--device", "cuda"], "device"),
        (["--n-best", 2, "--format", "csv"], "no place for --n-best"),
        (["--span-types", "PER"], "--span-types"),
        (["--jobs", 2, "--scheduler", "x"], "not both"),
        (["--keep-labels"], "standard input: .*no labels to keep"),
    ],
)
def test_faults_are_one_line(model, arguments, message):
    result = toy.run("tag", *model, *arguments, input=LINE)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert re.search(message, result.stderr)


def test_a_pipe_is_answered_line_by_line_and_its_closing_ends_the_run_quietly(model):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "crfkit", "tag", *model], **pipes, text=True, bufsize=1) as process:
        for _ in range(2):
            print(LINE, file=process.stdin)
            assert process.stdout.readline() == "[PER Anna] flew to [LOC New York].\n"
        process.stdout.close()
        print(LINE, file=process.stdin)
        assert (process.wait(60), process.stderr.read()) == (0, "")
