"""Small models, trained for real."""

from itertools import product

import numpy as np
import pytest
import torch

from crfkit import CrfkitError, CrfkitWarning, Sentence, Tagger
from crfkit.neural import Encoder, State
from crfkit.testing import check_task
from crfkit_zh.network import projection
from crfkit_zh.network.encoder import ZhEncoder
from crfkit_zh.packing import pack, unpack
from crfkit_zh.task import ZhSoftLexicon
from crfkit_zh.vectors.table import quantise, standardise

pytestmark = pytest.mark.filterwarnings("ignore:training without word vectors", "ignore:the setting output_dropout")

# Any two of these characters make a name if the lexicon says so, so nothing but the lexicon can tell.
PAIRS = ["".join(pair) for pair in product("甲乙丙丁戊己庚辛", repeat=2)]
NAMES = [pair for index, pair in enumerate(PAIRS) if (index + index // 8) % 2]
UNSEEN_NAME, UNSEEN_OTHER = "丙丁", "丁己"
SMALL = {"char_size": 8, "word_size": 8, "bigram_size": 4, "hidden_size": 16, "dropout": 0.0, "output_dropout": 0.0}


def labelled(pair):
    return list(f"去{pair}了"), ["O", *(["B-LOC", "I-LOC"] if pair in NAMES else ["O", "O"]), "O"]


CORPUS = [labelled(pair) for pair in PAIRS if pair not in (UNSEEN_NAME, UNSEEN_OTHER)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zh")
    (folder / "words.txt").write_text("".join(f"{name} 50 ns\n" for name in NAMES), "utf-8")
    random = np.random.default_rng(0)
    rows = [" ".join([word, *map(str, random.normal(size=6))]) for word in [*NAMES[:9], *"甲乙去子"]]
    (folder / "vectors.txt").write_text("\n".join(rows), "utf-8")
    return folder


def train(folder, corpus=CORPUS, run=None, **changes):
    settings = SMALL | {"lexicon": [folder / "words.txt"], "epochs": 10, "learning_rate": 0.02, "average": 0} | changes
    return Tagger.train(ZhSoftLexicon(**settings), corpus, threads=1, **run or {})


def names(tagger, text):
    return [span.text for span in tagger.tag(text).spans]


@pytest.mark.parametrize("features", ["softlexicon", "exsoftword", "lattice"])
def test_a_lexicon_word_never_seen_is_found_and_so_is_one_added_later(folder, tmp_path, features):
    tagger = train(folder, lexicon_features=features, bigrams=False, forget=0.3)
    assert names(tagger, f"去{UNSEEN_NAME}了") == [UNSEEN_NAME]
    assert names(tagger, f"去{UNSEEN_OTHER}了") == []
    tagger.add_words([f"{UNSEEN_OTHER} ns"])
    tagger.save(tmp_path)
    for model in (tagger, Tagger.load(tmp_path)):
        assert names(model, f"去{UNSEEN_OTHER}了") == [UNSEEN_OTHER]


def test_the_task_keeps_the_plugin_contract(folder):
    task = ZhSoftLexicon(**SMALL, lexicon=folder / "words.txt", epochs=15, learning_rate=0.02)
    assert check_task(task, CORPUS).scheme == "BIO"


@pytest.fixture(scope="module")
def tagger(folder):
    return train(folder)


def test_spans_count_the_characters_of_the_users_text(tagger):
    text = "\ufeff👨‍👩‍👧 Ａb１。\u3000去 甲乙 了"
    span = tagger.tag(text).spans[-1]
    assert (span.start, span.end, span.text) == (text.index("甲"), text.index("乙") + 1, "甲乙")


def test_no_span_crosses_a_space_between_words_or_holds_an_emoji(folder):
    corpus = [
        (list(text), ["B-LOC", *["I-LOC"] * (len(text) - 1)]) for text in ("甲乙丙丁", "甲乙、丙丁", "甲😀乙")
    ] * 8
    corpus.append((["了"], ["O"]))
    guarded = train(folder, corpus)
    assert names(guarded, "甲乙丙丁") == ["甲乙丙丁"]
    assert names(guarded, "甲 乙 丙 丁") == ["甲 乙 丙 丁"]
    assert not any(" " in name or "😀" in name for name in names(guarded, "甲乙 丙丁。甲😀乙"))
    assert names(train(folder, corpus, spaces_in_spans=True, emoji_in_spans=True), "甲乙 丙丁\n甲😀乙") == [
        "甲乙 丙丁",
        "甲😀乙",
    ]


@pytest.mark.parametrize("records_script", [True, False])
@pytest.mark.parametrize("changes", [{}, {"bigrams": False}, {"bigrams": False, "char_vectors": "vectors.txt"}])
def test_traditional_text_is_read_as_simplified_unless_the_model_learned_it(folder, changes, records_script):
    (folder / "scripts.txt").write_text("东门\n東門\n", "utf-8")
    changes = {name: value and folder / value for name, value in changes.items()}

    def spelled_by_model_of(text, simplify):
        task = ZhSoftLexicon(**SMALL, lexicon=folder / "scripts.txt", simplify=simplify, **changes)
        encoder = task.encoder()
        encoder.fit([Sentence(list(text))] * 2, [])
        state = encoder.state()
        if not records_script:  # as the first release saved it
            del state.values["simplified"]
        loaded = task.encoder()
        loaded.load(state)
        return loaded._spell([Sentence(list("東門"))])

    assert spelled_by_model_of("东门", simplify=records_script) == ["东门"]
    assert spelled_by_model_of("東門", simplify=False) == ["東門"]


def test_a_list_of_the_training_names_does_not_blind_the_model_to_others(folder, tmp_path):
    """去 always comes before a name, but a list of the names explains the labels just as well."""
    places, others = PAIRS[:24], PAIRS[24:48]
    (tmp_path / "names.txt").write_text("".join(f"{name} place\n" for name in places), "utf-8")
    corpus = [(list(f"去{pair}"), ["O", "B-LOC", "I-LOC"]) for pair in places]
    corpus += [(list(f"吃{pair}"), ["O"] * 3) for pair in others]

    def confidence(**changes):
        tagger = train(folder, corpus, lexicon=tmp_path / "names.txt", bigrams=False, forget=0.3, **changes)
        return tagger.marginals("去子丑")[1]["B-LOC"]

    assert confidence() > 5 * confidence(hide_listed=0)


def test_a_listed_word_that_training_meets_once_is_hidden_thrice_as_often(folder, tmp_path):
    (tmp_path / "names.txt").write_text("子丑 city\n寅卯 city\n", "utf-8")
    task = ZhSoftLexicon(lexicon=tmp_path / "names.txt", word_vectors=folder / "vectors.txt")
    fitted, member = task.encoder(), task.encoder()
    fitted.fit([Sentence(list("子丑寅卯寅卯"))], [])
    member.load(fitted.state())  # as an ensemble copies it
    torch.manual_seed(0)
    codes = torch.tensor(list(map(ord, "子丑寅卯" * 1000)))
    ids = member.words.hide_listed({"codes": codes}, [4000])["sets"].ids
    hidden = [1 - (ids == word).sum().item() / 2000 for word in member.words.lexicon.ids(["子丑", "寅卯"])]
    assert hidden == pytest.approx([0.9, 0.3], abs=0.04)


def test_a_listed_name_is_found_although_the_corpus_repeats_none(folder, tmp_path):
    """Only the list tells a name from other words, and no listed word comes twice."""
    pairs = [chr(0x5100 + 2 * number) + chr(0x5101 + 2 * number) for number in range(420)]
    listed, others = pairs[::2], pairs[1::2]
    (tmp_path / "names.txt").write_text("".join(f"{name} 3 ns\n" for name in listed), "utf-8")
    corpus = [(list(f"去{pair}"), ["O", "B-LOC", "I-LOC"]) for pair in listed[10:]]
    corpus += [(list(f"去{pair}"), ["O"] * 3) for pair in others[10:]]
    tagger = train(folder, corpus, lexicon=tmp_path / "names.txt", bigrams=False)
    assert [names(tagger, f"去{pair}") for pair in listed[:10]] == [[pair] for pair in listed[:10]]


def test_a_hidden_word_falls_back_on_the_general_dictionary(folder, tmp_path):
    (tmp_path / "names.txt").write_text(f"{NAMES[0]} city\n丑寅 city\n", "utf-8")
    inputs = []
    for lexicon in ([], [tmp_path / "names.txt"]):
        encoder = ZhSoftLexicon(lexicon=lexicon, word_vectors=folder / "vectors.txt", hide_listed=1).encoder()
        encoder.fit([Sentence(list(NAMES[0] + "丑寅"))], [])
        prepared = encoder.words.prepare([], [NAMES[0] + "丑寅"], [])["words"]
        codes = {"codes": torch.from_numpy(prepared["codes"])} if lexicon else {}
        ids = encoder.words.hide_listed(prepared | codes, [4])["sets"].ids
        table = encoder.words.table
        inputs.append((table.table0[table.rows[ids, 0]].tolist(), table.traits[ids].tolist()))
    assert inputs[0] == inputs[1]


@pytest.mark.parametrize("entry", ["子丑寅 LOC", "子丑寅/ns", "子丑寅 nsf 9"])
def test_a_name_added_with_its_type_is_found_and_saved(tagger, tmp_path, entry):
    tagger.save(tmp_path)
    extended = Tagger.load(tmp_path)
    extended.add_words([entry])
    extended.save(tmp_path)
    assert "子丑寅" not in names(tagger, "了了子丑寅去")
    assert names(extended, "了了子丑寅去") == names(Tagger.load(tmp_path), "了了子丑寅去") == ["子丑寅"]


def test_a_listed_name_with_its_type_is_found_unless_training_says_otherwise(folder, tmp_path):
    (tmp_path / "typed.txt").write_text("子丑寅 LOC\n甲甲 LOC\n", "utf-8")
    tagger = train(folder, [labelled("甲甲")] * 8 + CORPUS, lexicon=[folder / "words.txt", tmp_path / "typed.txt"])
    assert names(tagger, "了了子丑寅去。去甲甲了") == ["子丑寅"]


def test_an_added_word_with_an_unknown_tag_is_refused(tagger):
    with pytest.raises(CrfkitError, match="choose from: LOC ns"):
        tagger.add_words(["星河 SEASON"])


@pytest.mark.parametrize("changes", [{}, {"distinct_sets": False}, {"middle_set": False, "count_power": 1}])
def test_cached_projections_give_the_scores_of_the_plain_product(folder, monkeypatch, changes):
    monkeypatch.setenv("CRFKIT_LAYER_KERNELS", "1")
    monkeypatch.setattr(projection, "CACHE_BYTES", 20 * 4 * 8 * SMALL["hidden_size"])  # so that it overflows
    tagger = train(folder, epochs=1, bfloat16=False, **changes)
    texts = ["去甲乙了", "丙丁戊子", "".join(PAIRS), "去甲乙了"]
    cached = [tagger.probabilities([text]) for text in texts]
    monkeypatch.setattr(ZhEncoder, "project", Encoder.project)
    assert np.concatenate(cached) == pytest.approx(tagger.probabilities(texts), abs=1e-5)


def test_packing_loses_nothing_and_shrinks_a_quantised_table():
    random = np.random.default_rng(0)
    table = standardise(random.normal(size=(500, 40)), 40)
    edges = np.append(np.sort(random.integers(1 << 40, size=2000)), np.iinfo(np.int64).max)
    arrays = {"plain": table, "quantised": quantise(table), "edges": edges, "rows": np.int32(edges[:, None] % [7, 999])}
    packed = pack(State({}, arrays))
    np.testing.assert_equal(unpack(packed).arrays, arrays)
    assert packed.arrays["quantised"].nbytes < 0.3 * table.nbytes
    assert np.abs(arrays["quantised"] - table).mean() < 0.04


VARIANTS = [
    {"compact": True},
    {"lexicon_features": "none", "word_vectors": []},
    {"lexicon_features": "softword", "word_vectors": []},
    {"lexicon_features": "lattice", "bfloat16": True},
    {"middle_set": False, "pooling": "mean"},
    {"distinct_sets": False, "pooling": "per-set", "indicators": True},
    {"sequence_layer": "cnn", "label_pairs": True},
    {"sequence_layer": "transformer", "ensemble": 2},
    {**ZhSoftLexicon.presets["paper"], "bigram_vectors": [], "hidden_size": 8},
]


@pytest.mark.parametrize("changes", VARIANTS, ids=lambda changes: "-".join(map(str, changes.values()))[:30])
def test_each_variant_saves_all_that_it_needs_and_can_train_on(folder, tmp_path, changes):
    vectors = tmp_path / "vectors.txt"
    vectors.write_bytes((folder / "vectors.txt").read_bytes())
    settings = dict.fromkeys(["word_vectors", "char_vectors", "bigram_vectors"], vectors) | changes | {"epochs": 1}
    tagger = train(folder, CORPUS[:8], **settings)
    tagger.save(tmp_path / "model")
    vectors.unlink()
    loaded = Tagger.load(tmp_path / "model")
    assert loaded.marginals("去甲乙了子") == tagger.marginals("去甲乙了子")
    more = [(list("见丑寅丑寅"), ["O", "B-PER", "I-PER", "B-PER", "I-PER"])]
    assert "B-PER" in train(folder, more, {"start_from": loaded}, **settings).labels


def test_counts_come_from_train_dev_and_unlabelled_text_alone(folder, tmp_path):
    (tmp_path / "raw.txt").write_text("甲乙，甲 乙。\n", "utf-8")
    encoder = ZhSoftLexicon(lexicon=folder / "words.txt", unlabelled=tmp_path / "raw.txt").encoder()
    encoder.fit([Sentence(list("甲乙"))], [Sentence(list("甲乙丙"))])
    encoder.prepare([Sentence(list("甲乙"))])
    lexicon = encoder.words.lexicon
    assert lexicon.counts[lexicon.ids(["甲乙", "乙丙", "丙丁"])].tolist() == [4, 1, 0]


def test_training_without_vectors_says_what_is_missed(folder):
    with pytest.warns(CrfkitWarning, match="crfkit zh-vectors"):
        train(folder, epochs=1)


def test_a_model_without_a_lexicon_takes_no_words(folder):
    with pytest.raises(CrfkitError, match="no lexicon"):
        train(folder, lexicon_features="none", epochs=1).add_words(["甲乙"])


@pytest.mark.parametrize(
    "settings",
    [
        {"char_size": 0},
        {"bigrams": False, "bigram_vectors": "v"},
        {"lexicon_features": "none", "word_vectors": "v"},
        {"lexicon_features": "lattice", "sequence_layer": "cnn"},
        {"bert_tune_layers": 2},
    ],
)
def test_settings_that_contradict_each_other_are_refused(settings):
    with pytest.raises(CrfkitError, match=list(settings)[-1]):
        ZhSoftLexicon(**settings)


@pytest.mark.parametrize("tune_layers", [0, 1])
def test_bert_beside_the_lexicon_reads_past_its_window(folder, tmp_path, tune_layers):
    transformers = pytest.importorskip("transformers")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"去了甲乙丙丁戊己庚辛"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    transformers.BertTokenizer({token: row for row, token in enumerate(vocabulary)}).save_pretrained(tmp_path / "bert")
    tagger = train(folder, bert=tmp_path / "bert", bert_tune_layers=tune_layers, bert_layers=2, epochs=2)
    tagger.save(tmp_path / "model")
    text = "去甲乙了😀" * 20
    assert len(tagger.tag(text).labels) == 100
    assert Tagger.load(tmp_path / "model").marginals(text) == tagger.marginals(text)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("features", ["softlexicon", "lattice"])
def test_a_model_trained_on_a_gpu_tags_alike_on_the_cpu(folder, tmp_path, features):
    tagger = train(folder, run={"device": "cuda"}, lexicon_features=features)
    tagger.add_words([f"{UNSEEN_OTHER} ns"])
    tagger.save(tmp_path)
    assert names(tagger, f"去{UNSEEN_OTHER}了") == names(Tagger.load(tmp_path), f"去{UNSEEN_OTHER}了") == [UNSEEN_OTHER]
