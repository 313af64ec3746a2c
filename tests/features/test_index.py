"""FeatureIndex against features spelled out as strings."""

import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError, CrfkitWarning, Sentence
from crfkit.features import bias, column, dense, edge, index, per_sentence, records, with_columns, word
from crfkit.features.index import FeatureIndex

# Each attribute, and the (text, weight) pairs that it should give for a token.
ATTRIBUTES = {
    "word": (word(), lambda token: [(token, 1)]),
    "isupper": (word(str.isupper), lambda token: [("", 1)] * token.isupper()),
    "size": (word(lambda token: len(token) - 2, "size"), lambda token: [("", len(token) - 2)] * (len(token) != 2)),
    "letters": (word(list, "letters"), lambda token: [(letter, 1) for letter in token]),
    "pos": (column("pos"), lambda token: [(token[:1].lower(), 1)]),
    "both": (
        per_sentence(lambda sentence: [{"w": token, "n": 0.5} for token in sentence.tokens], "both"),
        lambda token: [(f"w:{token}", 1), ("n", 0.5)],
    ),
}
terms = st.lists(st.tuples(st.sampled_from(list(ATTRIBUTES)), st.integers(-3, 3)), min_size=1, max_size=3).map(tuple)
corpora = st.lists(st.lists(st.text("abAя\n", min_size=1, max_size=3), max_size=5), max_size=5)


def sentences(*texts):
    lists = [text.split() if isinstance(text, str) else text for text in texts]
    return [Sentence(tokens, columns={"pos": [token[:1].lower() for token in tokens]}) for tokens in lists]


def named(rows, names):
    """For each token, the summed value of each feature's name."""
    values = np.ones(len(rows.ids)) if rows.values is None else rows.values
    found = []
    for start, end in pairwise(rows.bounds):
        found.append(Counter())
        for feature, value in zip(rows.ids[start:end], values[start:end], strict=True):
            found[-1][names[feature]] += float(value)
    return found


def grown(features, *texts):
    built = FeatureIndex(features)
    return named(built.grow(sentences(*texts)).states, built.state_names())


def conjunction(feature_terms):
    feature = bias
    for name, offset in feature_terms:
        feature &= ATTRIBUTES[name][0][offset]
    return feature


def spelled_out(features, tokens, position):
    def pairs(name, offset):
        at = position + offset
        outside = f"_B{at}" if at < 0 else f"_B+{at - len(tokens) + 1}"
        values = ATTRIBUTES[name][1](tokens[at]) if 0 <= at < len(tokens) else [(outside, 1)]
        return [(f"{name}[{offset}]" + (f"={text}" if text else ""), weight) for text, weight in values]

    found = Counter()
    for feature_terms in features:
        for chosen in product(*(pairs(*term) for term in feature_terms)):
            found[" & ".join(text for text, _ in chosen)] += prod(weight for _, weight in chosen)
    return found


@given(st.lists(terms, min_size=1, max_size=4, unique=True), corpora, corpora, st.sampled_from([1, 80_000]))
def test_ids_stand_for_the_spelled_out_features(features, first, second, run_features):
    def expected(corpus, known=None, skip=0):
        rows = [spelled_out(features * (at >= skip), tokens, at) for tokens in corpus for at in range(len(tokens))]
        return [Counter({name: row[name] for name in row if known is None or name in known}) for row in rows]

    plain = list(map(conjunction, features))
    built = FeatureIndex([plain, edge(plain)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "RUN_FEATURES", run_features)
        encoded = built.grow(sentences(*first))
        names = built.state_names()
        assert encoded.lengths.tolist() == list(map(len, first))
        assert len(set(names)) == built.state_count
        assert named(encoded.states, names) == expected(first)
        assert named(encoded.edges, built.edge_names()) == expected(first, skip=1)

        keep = np.arange(built.state_count) % 3 > 0
        loaded = FeatureIndex.from_state([edge(plain), plain[::-1]], built.pruned(keep).state())
        kept = built.state_names(np.flatnonzero(keep))
        assert loaded.state_names() == kept
        assert named(loaded.encode(sentences(*second)).states, kept) == expected(second, known=kept)

        # What was unknown a moment ago must not be remembered as such.
        assert named(loaded.grow(sentences(*second)).states, loaded.state_names()) == expected(second)
        assert loaded.state_names()[: len(kept)] == kept


def test_a_function_of_sentence_and_position_is_a_feature():
    def place(sentence, position):
        return {"first": position == 0, "rest": sentence.tokens[position + 1 :], "in": {"depth": -position}}

    assert grown([bias, place], "a b") == [
        {"bias": 1, "place[0]=first": 1, "place[0]=rest:b": 1},
        {"bias": 1, "place[0]=in:depth": -1},
    ]


@pytest.mark.parametrize("as_dict", [False, True])
def test_one_call_gives_several_named_features(as_dict):
    calls = []

    def both(sentence):
        calls.append(sentence)
        outputs = {"upper": [token.upper() for token in sentence.tokens], "size": list(map(len, sentence.tokens))}
        return outputs if as_dict else tuple(outputs.values())

    upper, size = per_sentence(both, names=["upper", "size"])
    together = FeatureIndex([size, word(), upper[-1] & size])
    expected = named(together.grow(sentences("a bb", "ccc")).states, together.state_names())
    assert len(calls) == 2
    assert expected[1] == {"size[0]": 2, "word[0]=bb": 1, "upper[-1]=A & size[0]": 2}

    upper = per_sentence(lambda sentence: [token.upper() for token in sentence.tokens], "upper")
    size = per_sentence(lambda sentence: list(map(len, sentence.tokens)), "size")
    apart = FeatureIndex.from_state([size, word(), upper[-1] & size], together.state())
    assert named(apart.encode(sentences("a bb", "ccc")).states, apart.state_names()) == expected


def test_an_index_knows_the_columns_that_it_reads():
    built = FeatureIndex([word(), column("pos")[1], column("pos", str.upper), dense(column(0, lambda _: [1.0]))])
    built.grow(sentences("a"))
    assert built.columns == ("pos", 0)


def test_with_columns_leaves_out_gold_columns():
    built = FeatureIndex([with_columns(lambda names: [column(name) for name in names])])
    built.grow([Sentence(["a"], columns={"tag": ["x"], "pos": ["N"]}, meta={"gold_columns": ["tag"]})])
    assert built.state_names() == ["pos[0]=N"]


flat_values = st.sampled_from([None, False, True, 0.0, 1.0, -0.5, 2, "", "a", ("a", "b")])


@given(st.dictionaries(st.text("ab:", max_size=2), flat_values, max_size=5))
def test_a_dict_gives_in_tagging_what_it_gave_in_training(values):
    built = FeatureIndex([word(lambda _: values)])
    first = built.grow(sentences("a")).states
    again = built.copy().encode(sentences("a")).states
    np.testing.assert_equal((again.ids, again.values), (first.ids, first.values))


def test_a_word_is_computed_once():
    seen = []
    built = FeatureIndex(word(lambda token: seen.append(token) or token).window(-2, 2))
    built.grow(sentences("a b a", "b a c"))
    seen.clear()
    built.encode(sentences("a d d", "d c"))
    assert seen == ["d"]


def test_values_are_left_out_when_all_are_one():
    assert FeatureIndex([word(), word(str.isupper)]).grow(sentences("a B")).states.values is None


def test_a_column_of_numbers_is_real_valued_in_tagging_too():
    built = FeatureIndex([column("score")])
    sentence = Sentence(["a"], columns={"score": [0.5]})
    assert built.grow([sentence]).states.values.tolist() == built.encode([sentence]).states.values.tolist() == [0.5]


def test_thousands_of_features_keep_their_ids():
    tokens = [str(number) for number in range(9000)]
    built = FeatureIndex([word()])
    assert built.grow(sentences(tokens, tokens[::-1])).states.ids.tolist() == [*range(9000), *range(9000)[::-1]]
    assert built.encode(sentences(["x", *tokens])).states.ids.tolist() == list(range(9000))


def test_with_columns_gets_those_that_all_training_sentences_have():
    features = [with_columns(lambda names: [column(name) for name in names])]
    built = FeatureIndex(features)
    built.grow([Sentence(["a"], columns={"lemma": ["x"], "pos": ["N"]}), Sentence(["b"], columns={"pos": ["V"]})])
    assert FeatureIndex.from_state(features, built.state()).state_names() == ["pos[0]=N", "pos[0]=V"]


def test_dense_vectors_are_shifted_within_their_sentence():
    table = {"a": [1, 2], "b": [3, 4]}
    features = [
        dense(word(table.get, "v")[1]),
        dense(per_sentence(lambda sentence: np.ones((len(sentence), 1)), "one")),
    ]
    built = FeatureIndex(features)
    assert built.grow(sentences("x a b", "a x")).dense.tolist() == [[1, 2, 1], [3, 4, 1], *[[0, 0, 1]] * 3]
    loaded = FeatureIndex.from_state(features, built.state())
    assert loaded.dense_names() == ["v[1]:0", "v[1]:1", "one[0]:0"]
    assert loaded.encode(sentences("x")).dense.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (word(lambda _: float("nan")), "on the word 'a'.*finite"),
        (word(lambda _: 10**400), "finite"),
        (word(lambda _: [0.5, 1.5]), "use dense"),
        (word(lambda _: {1: "a"}), "keys must be strings"),
        (word(lambda _: b"a"), "give a string"),
        (word(lambda _: 1e30) & word(lambda _: 1e30), "product"),
        (word(lambda _: ["x"] * 400) & word(lambda _: ["y"] * 400), "over 100,000 values"),
        (per_sentence(lambda _: ["x"]), "1 values for 2 tokens"),
        (per_sentence(lambda _: "xy"), "must give a list"),
        (per_sentence(lambda _: [["x", "y"]], names=["a", "b"]), "features a, b must give a list of values for each"),
        (per_sentence(lambda _: {"a": ["x", "y"], "b": ["x"]}, names=["a", "b"]), "b gave 1 values for 2 tokens"),
        (column("lemma"), "needs the column 'lemma', but the input has pos"),
        (column(1), "needs 2 column"),
        (dense(lambda token: [1.0] * len(token)), "have 1 numbers, and this has 2"),
        (dense(lambda _: [np.inf]), "finite"),
        (dense(lambda _: None), "no vector"),
        ("word", "is not a feature"),
        (str.lower, r"lower is no function of a sentence and a position.*word\(f\)"),
        (word, r"write word\(\)"),
        ([], "no features"),
    ],
)
def test_an_unusable_feature_is_named(feature, message):
    with pytest.raises(CrfkitError, match=message) as caught:
        grown([feature], "a bb")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: word().window(-1, 1) & word(), "& joins two features"),
        (lambda: word() & str.lower, "& joins two features"),
        (lambda: word()[-2:2], "use .window"),
        (lambda: word()[-60][-60], "past the limit"),
        (lambda: word().window(2, -2), "left to right"),
        (lambda: word("lower"), "made from a function"),
        (lambda: per_sentence(len, names="ab"), "distinct strings"),
        (lambda: column(-1), "position from 0"),
        (lambda: dense(word() & word()[1]), "not a conjunction"),
    ],
)
def test_a_mistaken_definition_is_refused_where_it_is_written(mistake, message):
    with pytest.raises(CrfkitError, match=message):
        mistake()


def test_a_function_may_be_an_object_that_cannot_be_hashed():
    @dataclass
    class Listed:
        words: set

        def __call__(self, token):
            return token in self.words

    assert grown([word(Listed({"a"})), word(Listed({"b"}))], "a b") == [{"Listed[0]": 1}, {"Listed#2[0]": 1}]


def test_a_sentence_that_was_changed_in_place_is_refused():
    (sentence,) = sentences("a b")
    sentence.tokens.append("c")
    with pytest.raises(CrfkitError, match="no longer have one length"):
        FeatureIndex([column("pos")]).grow([sentence])


def test_an_authors_own_error_says_which_feature_and_word():
    with pytest.raises(IndexError) as caught:
        grown([word(lambda token: token[1], "second")], "ab c")
    assert caught.value.__notes__ == ["in the feature second, on 'c'"]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ([word()], r"lacks suffix\[0\]"),
        ([word(), word()[1], word(lambda token: token[-2:], "suffix")], r"adds word\[1\]"),
        ([edge(word()), word(lambda token: token[-2:], "suffix")], r"lacks word\[0\] and adds edge"),
        ([word(), word(lambda token: token[-3:], "suffix")], "suffix gives other values than in training"),
    ],
)
def test_a_model_refuses_other_features(changed, message):
    built = FeatureIndex([word(), word(lambda token: token[-2:], "suffix")])
    built.grow(sentences("these are some words to learn from"))
    with pytest.raises(CrfkitError, match=message):
        FeatureIndex.from_state(changed, built.state())


def test_a_function_that_changed_for_few_words_draws_a_warning():
    known = {"a"}
    features = [word(known.__contains__, "listed")]
    built = FeatureIndex(features)
    built.grow(sentences("a b c d"))
    known.add("c")
    with pytest.warns(CrfkitWarning, match="as for 'c'"):
        FeatureIndex.from_state(features, built.state())


def test_a_copy_takes_new_features_and_leaves_the_original_alone():
    built = FeatureIndex([word()])
    built.grow(sentences("a"))
    features = [word()[-1] & word(), word()]
    copied = built.copy(features)
    copied.grow(sentences("a"))
    assert FeatureIndex.from_state(features, copied.state()).state_names() == ["word[0]=a", "word[-1]=_B-1 & word[0]=a"]
    assert built.state_count == 1


def test_threads_agree_while_the_caches_overflow(monkeypatch):
    monkeypatch.setattr(records, "WORD_CACHE_BYTES", 2000)
    corpus = sentences(*([f"w{n * m % 97}" for m in range(30)] for n in range(200)))
    built = FeatureIndex([word().window(-1, 1), word(list) & word(len)])
    built.grow(corpus[:20])

    def ids(sentence):
        return built.encode([sentence]).states.ids.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ids, corpus)) == list(map(ids, corpus))


def test_memory_stays_flat_on_a_stream_of_new_words(monkeypatch):
    monkeypatch.setattr(records, "WORD_CACHE_BYTES", 50_000)
    monkeypatch.setattr(records, "VALUE_CACHE_BYTES", 50_000)
    built = FeatureIndex([word(str.lower), per_sentence(lambda sentence: sentence.tokens)])
    built.grow(sentences("a"))
    built.encode(sentences("a"))
    tracemalloc.start()
    for batch in range(50):
        built.encode(sentences([f"{batch} {number:100}" for number in range(100)]))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 200_000  # the words alone take 750,000 bytes


def test_a_word_of_a_str_subclass_is_found():
    class Word(str):
        pass

    built = FeatureIndex([word()])
    ids = built.grow([Sentence(["a", "b"])]).states.ids.tolist()
    for kind in (str, np.str_, Word):
        assert built.encode([Sentence(list(map(kind, "bza")))]).states.ids.tolist() == ids[::-1]


@pytest.mark.parametrize("reach", [0, 3])
def test_features_of_one_value_are_encoded_as_they_were_grown(reach):
    """They take a kernel of their feature_terms."""
    plain = [bias, word().window(-reach, reach), word(str.isupper)[-reach] & column("pos") & word()[reach]]
    built = FeatureIndex([plain, edge(plain)])
    data = sentences("A b", "", "c", "a B c A " * 9)
    first = built.grow(data)
    again = built.encode(data)
    for rows, expected in ((again.states, first.states), (again.edges, first.edges)):
        assert (rows.bounds.tolist(), rows.ids.tolist()) == (expected.bounds.tolist(), expected.ids.tolist())
