import pickle
import shutil

import pytest

from crfkit import CrfkitError, Tagger
from toy import NAMES

spacy = pytest.importorskip("spacy")

from spacy.tokens import Doc  # noqa: E402
from spacy.training import Example  # noqa: E402

TEXT = "Anna flew to New York.\n\nWei  lives in Oslo."
ENTITIES = [("Anna", "PER"), ("New York", "LOC"), ("Wei", "PER"), ("Oslo", "LOC")]


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    Tagger.train("generic", NAMES, threads=1).save(folder)
    return str(folder)


def pipeline(language, model, **settings):
    nlp = spacy.blank(language)
    nlp.add_pipe("crfkit", config={"model": model, **settings})
    return nlp


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def cut_as(nlp, *words):
    return Doc(nlp.vocab, list(words))


@pytest.mark.parametrize("tokens", ["align", "split", "spacy"])
def test_entities_and_their_confidence(names, tokens):
    nlp = pipeline("en", names, tokens=tokens)
    doc, empty, blank = nlp.pipe([TEXT, "", " \n"])
    assert entities(doc) == ENTITIES and not empty.ents and not blank.ents
    assert all(0.5 < span._.crfkit_confidence <= 1 for span in doc.ents)
    assert nlp.pipe_labels["crfkit"] == ["LOC", "PER"]


def test_an_entity_inside_a_token_is_widened_or_the_token_is_split(names):
    words = "Anna", "flew", "to", "Oslo."
    nlp = pipeline("en", names)
    assert entities(nlp(cut_as(nlp, *words))) == [("Anna", "PER"), ("Oslo.", "LOC")]
    nlp = pipeline("en", names, tokens="split")
    doc = nlp(Doc(nlp.vocab, list(words), heads=[1, 1, 3, 1], deps=["nsubj", "ROOT", "case", "obl"]))
    assert entities(doc) == [("Anna", "PER"), ("Oslo", "LOC")]
    assert [(token.text, token.dep_, token.head.text) for token in doc[3:]] == [
        ("Oslo", "obl", "flew"),
        (".", "dep", "Oslo"),
    ]


def test_an_entity_is_never_widened_over_other_words(names):
    nlp = pipeline("en", names)
    doc = nlp(cut_as(nlp, "Anna flew to Oslo", "."))
    assert entities(doc) == [("Anna", "PER"), ("Oslo", "LOC")] and not doc.has_annotation("DEP")


@pytest.mark.parametrize(("overwrite", "place"), [(False, ("York", "RULE")), (True, ("New York", "LOC"))])
def test_earlier_entities(names, overwrite, place):
    nlp = pipeline("en", names, overwrite_ents=overwrite)
    patterns = [{"label": "RULE", "pattern": word} for word in ("York", "flew")]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert entities(nlp("Anna flew to New York.")) == [("Anna", "PER"), ("flew", "RULE"), place]


def test_parts_of_speech_morphology_and_lemmas_beside_a_span_group():
    nlp = pipeline("ru", "ru_morph")
    nlp.add_pipe("crfkit", name="times", config={"model": "ru_time", "spans_key": "times"})
    doc = nlp("Дети ждали кого-то  в пятницу.")
    assert [(token.text, token.pos_, token.lemma_) for token in doc[1:]] == [
        ("ждали", "VERB", "ждать"),
        ("кого", "PRON", "кто"),
        ("-", "PUNCT", "-"),
        ("то", "PRON", "то"),
        (" ", "SPACE", " "),
        ("в", "ADP", "в"),
        ("пятницу", "NOUN", "пятница"),
        (".", "PUNCT", "."),
    ]
    assert doc[-2].morph.get("Case") == ["Acc"] and doc[-2]._.crfkit_confidence > 0.5
    assert [span.text for span in doc.spans["times"]] == ["в пятницу"] and not doc.ents
    joined = nlp(cut_as(nlp, "Дети", "ждали", "«пятницу»"))[-1]
    assert (joined.pos_, joined.lemma_) == ("NOUN", "«пятница»")


def test_other_plain_tags_become_tags_or_fields():
    nlp = spacy.blank("en")
    component = nlp.add_pipe("crfkit")
    component.tagger = Tagger.train("generic", [(["12", "Elm", "Road"], ["Number", "Street", "Street"])] * 3)
    assert [(token.tag_, token.pos_) for token in nlp("12 Elm Road")[:2]] == [("Number", ""), ("Street", "")]
    component.spans_key = "address"
    doc = nlp("12 Elm Road")
    assert [(span.text, span.label_) for span in doc.spans["address"]] == [("12", "Number"), ("Elm Road", "Street")]


def test_a_saved_pipeline_needs_no_other_folder(names, tmp_path):
    nlp = pipeline("en", str(shutil.copytree(names, tmp_path / "model")))
    nlp.to_disk(tmp_path / "pipeline")
    config, data, pickled = nlp.config, nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree(tmp_path / "model")
    from_bytes = spacy.util.get_lang_class("en").from_config(config).from_bytes(data)
    for loaded in (spacy.load(tmp_path / "pipeline"), from_bytes, pickle.loads(pickled)):
        assert entities(loaded(TEXT)) == ENTITIES


def test_several_processes(names):
    nlp = pipeline("en", names)
    expected = nlp(TEXT).ents[0]._.crfkit_confidence
    for doc in nlp.pipe([TEXT] * 4, n_process=2, batch_size=1):
        assert entities(doc) == ENTITIES and doc.ents[0]._.crfkit_confidence == expected


def test_evaluate(names):
    nlp = pipeline("en", names)
    example = Example.from_dict(nlp.make_doc("Anna flew to Oslo."), {"entities": [(0, 4, "PER")]})
    scores = nlp.evaluate([example])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (None, {}, "has no model"),
        ("absent", {}, "no such model"),
        ("ru_time", {"tokens": "own"}, "align, spacy, split"),
    ],
)
def test_mistakes_name_the_remedy(model, settings, message):
    with pytest.raises(CrfkitError, match=message):
        pipeline("en", model, **settings)("Text")
