"""The role of each column in a table of tokens."""

import pytest

from crfkit import CrfkitError

EXPECTED = ["Anna/B-PER left/O", "Oslo/B-LOC won/O"]
ROWS = [(1, 1, "Anna", "NNP", "B-NP", "B-PER"), (1, 2, "left", "VBD", "B-VP", "O")]
ROWS += [(2, 1, "Oslo", "NNP", "B-NP", "B-LOC"), (2, 2, "won", "VBD", "B-VP", "O")]


def table(header, layout, gaps=False):
    """`layout` spells a row from its sentence, position, word, pos, chunk and label."""
    lines = [header] * bool(header)
    for sentence, position, word, pos, chunk, label in ROWS:
        lines += [""] * (gaps and (sentence, position) == (2, 1))
        lines.append(layout.format(s=sentence, n=position, w=word, p=pos, c=chunk, l=label, i=len(lines)))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("name", "header", "layout", "gaps"),
    [
        ("a.csv", "sentence,word,pos,ne", "{s},{w},{p},{l}", False),
        ("a.csv", "sentence,word,tag,ner", "{s},{w},{p},{l}", False),
        ("a.csv", "sentence,word,ner,pos,chunk", "{s},{w},{l},{p},{c}", False),
        ("a.csv", "sentence,word,pos,Klasse", "{s},{w},{p},{l}", False),
        ("a.csv", "Satz;Wort;Klasse", "{s};{w};{l}", False),
        ("a.csv", "Satz,Wort,Wortart,Klasse", "{s},{w},{p},{l}", False),
        ("a.csv", "SATZ,WORT,KLASSE", "{s},{w},{l}", False),
        ("a.csv", "Klasse,Wort,Satz", "{l},{w},{s}", False),
        ("a.csv", "doc_id,word,label", "7,{w},{l}", True),
        ("a.tsv", "Our corpus\n\nword\tlabel", "{w}\t{l}", True),
        ("a.csv", "sentence,Wort,label", "{s},{w},{l}", False),
        ("a.csv", "sent_id,text,label", "{s},{w},{l}", False),
        ("a.csv", "review_id,token,label", "r-{s},{w},{l}", False),
        ("a.csv", "token_id,token,label", "{n},{w},{l}", False),
        ("a.csv", ",sentence_id,words,labels,label_id", "{i},{s},{w},{l},{n}", False),
        ("a.csv", "sentence_id,token,word,tag", "{s},{n},{w},{l}", False),
        ("a.csv", "text,token,label", "This is sentence number {s} here,{w},{l}", False),
        ("a.csv", "", "{s},{w},{l}", False),
        ("a.csv", "", "{w},{p},{l}", True),
        ("a.txt", "", "{w},{l}", True),
        ("a.tsv", "\tword\ttag", "{n}\t{w}\t{l}", True),
        ("a.tsv", "word\tpos\tner_label", "{w}\t{p}\t{l}", True),
        ("a.tsv", "Wort\tKlasse", "{w}\t{l}", True),
        ("a.tsv", "id\tword\tlabel", "{s}\t{w}\t{l}", False),
        ("a.tsv", "", "{s}-{n}\t{w}\t{l}", True),
        ("a.tsv", "", "{s}\t{w}\t{l}", False),
        ("a.tsv", "", "{n}\t{w}\t{l}", False),
        ("a.tsv", "", "doc-7\t{s}\t{n}\t{w}\t{l}", False),
        ("a.txt", "-DOCSTART- -X- -X- O\n", "{w} {p} {c} {l}", True),
        ("a.txt", "-DOCSTART- -X- O", "{w} -X- _ {l}", True),
        ("a.txt", "", "{w} {l} {l}", True),
        ("a.iob2", "# sent_id = 1\n# text = Anna left", "{n}\t{w}\t{l}\t-\t-", True),
        ("a.txt", "", "{n}\t{w}\t{l}\t{l}\t-", True),
    ],
)
def test_the_cells_tell_the_roles(pairs, name, header, layout, gaps):
    assert pairs(table(header, layout, gaps), name) == EXPECTED


@pytest.mark.parametrize(
    ("header", "layout", "labels", "columns"),
    [
        ("sentence,word,lemma,pos", "{s},{w},{w},{p}", ["NNP", "VBD"], ["lemma"]),
        ("sentence,word,pos,chunk", "{s},{w},{p},{c}", ["B-NP", "B-VP"], ["pos"]),
        ("sentence,word,chunk,label", "{s},{w},{c},{p}", ["NNP", "VBD"], ["chunk"]),
        ("sentence,word,Wortart", "{s},{w},{p}", ["NNP", "VBD"], []),
        ("sentence,word,tag,tag_id,start", "{s},{w},{l},{n},{i}", ["B-PER", "O"], []),
    ],
)
def test_tags_are_the_labels_where_there_are_no_others(read, header, layout, labels, columns):
    first = read(table(header, layout), "a.csv")[0]
    assert (first.labels, list(first.columns)) == (labels, columns)


def test_tags_in_any_script(pairs):
    assert pairs("我\t代词\n爱\t动词\n", "a.tsv") == ["我/代词 爱/动词"]


def test_the_annotator_of_universal_ner_is_no_feature(read):
    (sentence,) = read("1\tAnna\tB-PER\t-\tkim\n2\tleft\tO\t-\t-\n", "a.iob2")
    assert sentence.columns == {}


def test_a_layer_that_was_not_chosen_is_gold_unless_it_is_asked_for(read):
    text = "sentence,word,outer,inner\n1,Oslo,B-ORG,B-LOC\n1,Bank,I-ORG,O\n"
    assert read(text, "a.csv", columns="label=outer")[0].gold_columns == {"inner"}
    asked = read(text, "a.csv", columns="label=outer,gazetteer=inner")[0]
    assert (asked.gold_columns, asked.columns) == (set(), {"gazetteer": ["B-LOC", "O"]})


@pytest.mark.parametrize("tokens", ["w1 w2 w3 w4 w5 w6", "A1 B2 A3 B4 A5 A6", "word_1 word_2 word_3 word_4 word_5"])
def test_codes_are_tokens(read, tokens):
    assert read("".join(f"{token} NN O\n" for token in tokens.split()))[0].tokens == tokens.split()


@pytest.mark.parametrize(
    ("first", "inner", "outside"),
    [("B_PER", "I_PER", "O"), ("PER-B", "PER-I", "O"), ("PER_B", "PER_I", "O"), ("b-PER", "i-PER", "o")],
)
def test_other_spellings_of_span_labels(pairs, first, inner, outside):
    assert pairs(f"Anna {first}\nLee {inner}\nleft {outside}\n") == ["Anna/B-PER Lee/I-PER left/O"]


def test_tags_that_only_look_like_span_labels_stay(pairs):
    assert pairs("dogs\tN-S\nran\tV-M\n") == ["dogs/N-S ran/V-M"]


def test_empty_rows_end_sentences_only_where_no_number_does(pairs):
    assert pairs("Satz,Wort,Klasse\n1,a,O\n,,\n1,b,O\n2,c,B-X\n3,d,O\n", "a.csv") == ["a/O b/O", "c/B-X", "d/O"]
    assert pairs("doc_id,word,tag\n1,a,O\n,,\n1,b,O\n,,\n2,c,B-X\n", "a.csv") == ["a/O", "b/O", "c/B-X"]


def test_a_shuffled_table_is_refused(read):
    rows = "".join(f"{number % 3},word,O\n" for number in range(30))
    with pytest.raises(CrfkitError, match="rows of one 'sentence' are not together"):
        read(f"sentence,token,label\n{rows}", "a.csv")


NER = {"columns": ["1"], "labels": ["O", "B-PER"]}


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("Anna B-PER\nleft O\n", NER),
        ("Oslo B-LOC\nwon O\n", NER),
        ("It O\nrained O\n", NER),
        ("Anna B-PER\nleft O\n", NER | {"columns": [0]}),
        ("Anna NNP B-PER\nleft VBD O\n", NER | {"columns": ["1", "2"]}),
        ("Anna\tNNP\nleft\tVBD\n", {"columns": ["1"], "labels": ["NNP", "VBD"]}),
        ("word\ttag\nAnna\tB-PER\nleft\tO\n", NER | {"columns": ["tag"]}),
    ],
)
def test_labels_never_stand_in_for_a_column_that_the_model_reads(to_tag, text, model):
    with pytest.raises(CrfkitError, match="as a feature, but here it seems to hold labels"):
        to_tag(text, model=model)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Anna\tNNP\nleft\tVBD\n", {}),
        ("Anna NNP\nleft VBD\n", {}),
        ("Anna NNP B-PER\nleft VBD O\n", {}),
        ("Anna B-NP\nleft B-VP\n", {}),
        ("Anna B-PER\nleft O\n", {"columns": "token,1"}),
    ],
)
def test_a_column_that_the_model_reads_is_passed_on(to_tag, text, options):
    assert to_tag(text, model=NER, **options) == [["Anna", "left"]]
