import pytest

from crfkit import CrfkitError, CrfkitWarning

NAMES = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
POS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue"
LINKS = "#T_SP=webanno.custom.Frame|ROLE_webanno.custom.Frame:args_webanno.custom.FrameArgsLink|uima.tcas.Annotation"
RELATIONS = "#T_RL=webanno.custom.Relation|label|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"


def export(layers, *sentences):
    """Each sentence is its text and its rows, written with spaces for tabs."""
    blocks = [f"#Text={text}\n" + "".join(row.replace(" ", "\t") + "\t\n" for row in rows) for text, *rows in sentences]
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", *blocks])


def test_numbers_join_tokens_and_part_neighbours(pairs):
    first = ["Anna Lee Bo Al", "1-1 0-4 Anna *[1] PER[1]", "1-2 5-8 Lee *[1] PER[1]", "1-3 9-11 Bo * PER"]
    text = export([NAMES], [*first, "1-4 12-14 Al Q5 PER"], ["Hi", "2-1 15-17 Hi _ _"])
    for name in ("a.tsv", "a.txt"):
        assert pairs(text, name) == ["Anna/B-PER Lee/I-PER Bo/B-PER Al/B-PER", "Hi/O"]
    assert pairs(f"{text}\n{text}".replace("\n", "\r\n")) == 2 * pairs(text)


def test_of_stacked_annotations_the_outer_is_kept(spans):
    rows = ["1-1 0-4 Oslo *[1]|*[2] LOC[1]|ORG[2]", "1-2 5-9 Bank *[2] ORG[2]", "1-3 10-13 won * *"]
    with pytest.warns(CrfkitWarning, match="1 without a type .* 1 inside or across"):
        assert spans(export([NAMES], ["Oslo Bank won", *rows])) == ["OsloBank/ORG"]


def test_a_token_is_cut_where_an_annotation_ends_inside_it(pairs):
    rows = ["1-1 0-3 New *[1] LOC[1]", "1-2 4-16 York😀-based _ _", "1-2.1 4-8 York *[1] LOC[1]"]
    text = export([NAMES], ["New York😀-based", *rows, "1-2.2 11-16 based * ACT"])
    assert pairs(text) == ["New/B-LOC York/I-LOC 😀-/O based/B-ACT"]


def test_runs_of_chinese_are_cut_as_the_task_cuts_them(pairs):
    text = export([NAMES], ["王芳来了", "1-1 0-4 王芳来了 _ _", "1-1.1 0-2 王芳 * PER"], ["你好", "2-1 5-7 你好 _ _"])
    assert pairs(text) == ["王/B-PER 芳/I-PER 来/O 了/O", "你/O 好/O"]


def test_escapes(read):
    rows = [
        r"1-1 0-3 a\_b * A\_B",
        r"1-2 4-5 \[ * X\|Y\[2\]",
        r"1-3 6-8 \-> _ _",
        r"1-4 9-10 \\ * \*",
        "1-5 11-12 # _ _",
    ]
    (sentence,) = read(export([NAMES], [r"a_b [ -> \\ #", *rows]))
    assert sentence.tokens == ["a_b", "[", "->", "\\", "#"]
    assert sentence.labels == ["B-A_B", "B-X|Y[2]", "O", "B-*", "O"]


def test_a_span_across_sentences_joins_them(pairs):
    text = export([NAMES], ["St.", "1-1 0-3 St. *[4] LOC[4]"], ["Paul", "2-1 4-8 Paul *[4] LOC[4]"])
    assert pairs(text) == ["St./B-LOC Paul/I-LOC"]


def test_the_layer_of_spans_is_found_among_others(pairs, to_tag):
    rows = ["1-1 0-4 Anna NNP PROPN _ _ * PER knows 1-2", "1-2 5-9 left VBD VERB _ _ _ _ _ _"]
    text = export([POS, LINKS, NAMES, RELATIONS], ["Anna left", *rows])
    assert pairs(text) == ["Anna/B-PER left/O"]
    assert pairs(text, columns="label=POS") == ["Anna/NNP left/VBD"]
    assert pairs(text, columns="label=coarseValue") == ["Anna/PROPN left/VERB"]
    assert to_tag(text) == [["Anna", "left"]]


def test_a_layer_without_features_gives_untyped_spans(spans):
    assert spans(export(["#T_SP=webanno.custom.Term|"], ["Al", "1-1 0-2 Al *"])) == ["Al/SPAN"]


def test_faults(read):
    with pytest.raises(CrfkitError, match=r":6: expected an ID .* 2 more columns"):
        read(export([NAMES], ["Al", "1-1 0-2 Al PER"]))
    with pytest.raises(CrfkitError, match="no span layer"):
        read(export([], ["Al", "1-1 0-2 Al"]))


def test_chunks_comments_and_checkboxes_are_not_the_labels(spans):
    layers = "#T_SP=a.Chunk|chunkValue\n#T_SP=a.Mention|comment|negated|kind\n"
    rows = "1-1\t0-3\tEva\tNP\tnot sure\tfalse\tPER\n1-2\t4-8\tsang\tVP\t_\t_\t_\n"
    assert spans(f"#FORMAT=WebAnno TSV 3.3\n{layers}\n\n#Text=Eva sang\n{rows}", "a.tsv") == ["Eva/PER"]
