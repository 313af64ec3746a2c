"""What features see of a sentence."""

import json
from dataclasses import dataclass, fields, replace

import pytest

from crfkit import CrfkitError, Sentence, Span, SparseTask, Tagger
from crfkit.data.record import Record
from crfkit.features import column, per_sentence
from toy import NAMES, Names, NamesBioes


def test_features_see_everything_but_the_labels_and_the_unfolded_tokens():
    seen = []

    def spy(sentence, position):
        seen.append(sentence)
        return True

    class Spying(SparseTask):
        name = "spying"

        def features(self):
            return [spy]

    given = {
        "tokens": ["ﬁn"],
        "labels": ["B-X"],
        "text": "ﬁn",
        "offsets": [(0, 2)],
        "spans": [Span(0, 2, "X")],
        "columns": {"pos": ["N"]},
        "weight": 2.0,
        "origin": "file:1",
        "meta": {"id": 1},
    }
    given["record"] = Record(fields={"label": "X"})
    assert list(given) == [field.name for field in fields(Sentence)]
    tagger = Tagger.train(Spying, [(["a", "b"], ["B-X", "O"])])
    tagger.predict([Sentence(**given)])
    assert seen[-1] == replace(Sentence(**given), tokens=["fin"], labels=None, spans=None, record=None)


def conllu(label):
    return f"# text = Anna\n1\tAnna\tAnna\t{label}\t_\t_\t0\troot\t_\t_\n\n"


FILES = {
    "a.conllu": conllu("SECRET") * 2,
    "a.conll": "Anna NNP B-SECRET\n\nWei NNP B-SECRET\n",
    "tokens.jsonl": json.dumps({"id": 1, "tokens": ["Anna"], "ner_tags": ["B-SECRET"]}),
    "spans.jsonl": json.dumps({"text": "Anna left", "label": [[0, 4, "SECRET"], [1, 2, "SECRET"]]}),
    "a.csv": "sentence,token,label\n1,Anna,B-SECRET\n2,Wei,B-SECRET\n",
}


@pytest.mark.filterwarnings("ignore::crfkit.CrfkitWarning")
@pytest.mark.parametrize("name", FILES)
def test_nothing_that_a_feature_or_hook_is_given_holds_a_label(tmp_path, name):
    seen = []

    def spy(sentence):
        seen.append(repr([getattr(sentence, field.name) for field in fields(sentence)]))
        return sentence.tokens

    class Spying(SparseTask):
        name = "spying"

        def features(self):
            return [per_sentence(spy)]

        def candidates(self, sentence):
            spy(sentence)

        def choose(self, sentence, probabilities, labels):
            return [labels[0] for _ in spy(sentence)]

    file = tmp_path / name
    file.write_text(FILES[name])
    Tagger.train(Spying, file, file).evaluate(file)
    assert seen
    assert "SECRET" not in "".join(seen)


@pytest.mark.parametrize("feature", [column("upos"), column(1), per_sentence(lambda each: [*each.columns["upos"]])])
def test_reading_the_column_of_the_labels_is_an_error(tmp_path, feature):
    class Leaking(SparseTask):
        name = "leaking"

        def features(self):
            return [feature]

    (tmp_path / "a.conllu").write_text(conllu("NOUN") + conllu("VERB"))
    with pytest.raises(CrfkitError, match=r"a.conllu:\d: the features read upos, which holds the labels"):
        Tagger.train(Leaking, tmp_path / "a.conllu")


def test_a_subclass_of_sentence_reaches_features_without_its_gold():
    @dataclass(frozen=True, slots=True, kw_only=True)
    class Hinted(Sentence):
        hints: list
        answer: str | None = None

        def without_gold(self, tokens):
            return replace(Sentence.without_gold(self, tokens), answer=None)

    class Reading(SparseTask):
        name = "reading"

        def features(self):
            return [per_sentence(lambda sentence: [sentence.answer or hint for hint in sentence.hints])]

    tagger = Tagger.train(Reading, [Hinted(["x"], [label], hints=[label.lower()], answer=label) for label in "AB"])
    assert tagger.predict([Hinted(["x"], hints=["b"], answer="A")]) == [["B"]]
    assert tagger.tag(Hinted(["x"], hints=["b"], answer="A")).sentence == Hinted(["x"], hints=["b"])


@pytest.mark.parametrize("base", [Names, NamesBioes])
def test_limits_on_spans_bind_tagging_but_not_forced_labels(base):
    class Limited(base):
        def span_breaks(self, sentence):
            return [position for position, token in enumerate(sentence.tokens) if token == "York"]

        def outside_spans(self, sentence):
            return [position for position, token in enumerate(sentence.tokens) if token == "Oslo"]

    tagger = Tagger.train(Limited, NAMES)
    tokens = ["Anna", "flew", "to", "New", "York", "Oslo"]
    for option in tagger.n_best(tokens, 200):
        assert (option.labels[4][0], option.labels[5]) in {("B", "O"), ("O", "O")}
    assert tagger.tag(tokens, forced={5: "I-LOC"}).labels[5] == "I-LOC"
    assert tagger.tag(tokens, forced={4: "I-LOC"}).labels[3:5] == ["B-LOC", "I-LOC"]
