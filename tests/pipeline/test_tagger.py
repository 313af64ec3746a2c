import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice
from math import log
from multiprocessing import get_context

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError, Sentence, Tagger
from crfkit.data.schemes import convert_labels, find_chunks
from crfkit.features import edge, word
from toy import NAMES, NAMES_TASK, Names, NamesBioes, write_columns

UNSURE = ["Zed", "Lee", "New", "to"]


@pytest.fixture(scope="module", params=[Names, NamesBioes])
def tagger(request):
    return Tagger.train(request.param(c2=1.0), NAMES)


def test_raw_text_keeps_offsets_across_sentences(tagger):
    text = "  Anna  lives in Rio De Janeiro. Wei flew to Ｏｓｌｏ."
    spans = tagger.tag(text).spans
    assert [(span.label, text[span.start : span.end]) for span in spans] == [
        ("PER", "Anna"),
        ("LOC", "Rio De Janeiro"),
        ("PER", "Wei"),
        ("LOC", "Ｏｓｌｏ"),
    ]


@given(st.text(max_size=60))
def test_any_text_gives_well_formed_labels(tagger, text):
    tagged = tagger.tag(text)
    assert convert_labels(tagged.labels, "BIO") == tagged.labels
    assert [text[start:end] for start, end in tagged.offsets] == tagged.tokens


def test_n_best_lists_every_labelling_once_with_its_probability(tagger):
    options = tagger.n_best(UNSURE, 10_000)
    probabilities = [option.probability for option in options]
    assert len({tuple(option.labels) for option in options}) == len(options) == 153
    assert sum(probabilities) == pytest.approx(1, abs=1e-4)
    assert np.diff(probabilities).max() < 1e-6
    assert options[0].labels == tagger.tag(UNSURE).labels


def test_confidences_equal_sums_over_all_labellings(tagger):
    options = tagger.n_best(UNSURE, 10_000)
    for tagged in options[:20]:
        for chunk, span in zip(find_chunks(tagged.labels), tagged.spans, strict=True):
            total = sum(option.probability for option in options if chunk in find_chunks(option.labels))
            assert span.confidence == pytest.approx(total, abs=1e-4)
        for position, (label, marginals) in enumerate(zip(tagged.labels, tagger.marginals(UNSURE), strict=True)):
            total = sum(option.probability for option in options if option.labels[position] == label)
            assert (tagged.confidences[position], marginals[label]) == pytest.approx((total, total), abs=1e-4)


def test_a_forced_label_gives_the_best_labelling_that_has_it(tagger):
    best = next(option for option in tagger.n_best(UNSURE, 10_000) if option.labels[3] == "I-PER")
    assert tagger.tag(UNSURE, forced={3: "I-PER"}).labels == best.labels


@pytest.mark.parametrize(
    ("forced", "message"),
    [({0: "I-PER"}, "no well-formed BIO"), ({0: "PERSON"}, "unknown label 'PERSON'"), ({4: "O"}, "4 tokens")],
)
def test_impossible_forced_labels(tagger, forced, message):
    with pytest.raises(CrfkitError, match=message):
        tagger.tag(UNSURE, forced=forced)


def test_explanations_add_up_to_the_odds_of_the_two_labellings(tagger):
    options = tagger.n_best(UNSURE, 10_000)
    explanations = tagger.explain(UNSURE)
    assert [why.label for why in explanations] == options[0].labels
    for why in explanations:
        rival = next(option for option in options if option.labels[why.position] == why.runner_up)
        assert why.margin == pytest.approx(log(options[0].probability / rival.probability), abs=1e-3)
        assert sum(weight for _, weight in why.reasons) == pytest.approx(why.margin, abs=1e-4)


def test_batches_and_empty_items_change_nothing(tagger):
    items = ["Anna flew to Oslo. Wei lives in New York.", "", [], UNSURE, Sentence(["Wei"]), " "]
    alone = [tagger.tag(item).labels for item in items]
    assert tagger.predict(items) == tagger.predict(items, batch_tokens=1) == alone
    assert [tagged.labels for tagged in tagger.tag_many(items)] == alone
    assert tagger.probabilities(items).shape == (sum(map(len, alone)), len(tagger.labels))


def test_tag_many_is_lazy(tagger):
    endless = (["Anna", str(number)] for number in count())
    assert [tagged.tokens[1] for tagged in islice(tagger.tag_many(endless, batch_tokens=10), 3)] == ["0", "1", "2"]


def test_threads_share_one_tagger(tagger):
    texts = [f"Anna{number} flew to Town{number} and New York." for number in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tagger.tag, texts)) == list(map(tagger.tag, texts))


def test_a_saved_model_scores_the_same(tagger, tmp_path):
    tagger.save(tmp_path)
    loaded = Tagger.load(tmp_path, task=type(tagger.task))
    assert (loaded.task, loaded.history, loaded.tag(UNSURE)) == (tagger.task, tagger.history, tagger.tag(UNSURE))


def test_gold_in_another_scheme_scores_the_same(tagger):
    other = [(tokens, convert_labels(labels, "BILOU")) for tokens, labels in NAMES]
    assert dict(tagger.evaluate(other)) == dict(tagger.evaluate(NAMES))
    assert tagger.evaluate(NAMES)["f1"] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.predict("Anna"), "use tag"),
        (lambda tagger: tagger.tag([["Anna"], ["Wei"]]), "tag_many"),
        (lambda tagger: tagger.tag([1, 2]), "a token is a string"),
        (lambda tagger: tagger.tag(b"Anna"), "expected a text"),
        (lambda tagger: tagger.tag({"text": "Anna"}), "expected a text"),
        (lambda tagger: Tagger.train(Names, NAMES, device="cuda"), "sparse task, which runs on the CPU"),
        (lambda tagger: Tagger.load("ru_time", device="cuda"), "sparse task, which runs on the CPU"),
        (lambda tagger: Tagger.train(Names, NAMES, start_from="folder"), "Tagger.load"),
        (lambda tagger: list(tagger.tag_many(["a", "b"], forced=[{}])), "one entry for each item"),
        (lambda tagger: tagger.predict(["a", float("nan")]), "missing value"),
        (lambda tagger: tagger.n_best("Anna", 0), "1 or more"),
        (lambda tagger: tagger.add_words(["Anna"]), "no lexicon"),
        (lambda tagger: tagger.explain(["a"] * 1001), "past the limit"),
        (lambda tagger: tagger.evaluate([(["Anna"], ["NOUN"])]), "no span label"),
    ],
)
def test_misuse_is_named(tagger, call, message):
    with pytest.raises(CrfkitError, match=message):
        call(tagger)


def test_a_tagger_pickles(tagger):
    assert pickle.loads(pickle.dumps(tagger)).tag(UNSURE) == tagger.tag(UNSURE)


def test_a_tagger_whose_task_is_a_file_reaches_a_new_process():
    tagger = Tagger.train(NAMES_TASK, NAMES)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(tagger.tag, UNSURE).result() == tagger.tag(UNSURE)


@pytest.mark.parametrize("dtype", [object, str])
def test_rows_may_be_arrays(tagger, dtype):
    rows = [(np.array(tokens, dtype), np.array(labels, dtype)) for tokens, labels in NAMES]
    trained = Tagger.train(tagger.task, rows, [Sentence(*row) for row in rows])
    assert {type(label) for label in trained.labels} == {str}
    assert trained.predict(np.array([NAMES[0][0]] * 2, dtype)) == [NAMES[0][1]] * 2


def test_each_item_has_its_own_forced_labels(tagger):
    forced = [None, {3: "I-PER"}, {0: "O"}]
    expected = [tagger.tag(UNSURE, forced=labels).labels for labels in forced]
    assert [tagged.labels for tagged in tagger.tag_many([UNSURE] * 3, forced=forced)] == expected


def test_hard_wrapped_text_is_tagged_as_one_line_with_its_own_offsets(tagger):
    text = "Boris Iva-\r\n  nov flew\nto New\nYork.\n\nWei lives in Oslo."
    tagged = tagger.tag(text, join_lines=True)
    plain = tagger.tag("Boris Ivanov flew to New York.\nWei lives in Oslo.")
    assert (tagged.tokens, tagged.labels, tagged.text) == (plain.tokens, plain.labels, text)
    assert [text[span.start : span.end] for span in tagged.spans] == ["Boris Iva-\r\n  nov", "New\nYork", "Wei", "Oslo"]
    assert tagger.n_best(text, 1, join_lines=True)[0].spans == tagged.spans


def test_the_least_sure_items_come_once_each(tagger):
    items = [*(tokens for tokens, _ in NAMES), UNSURE, "", ["Zed"], UNSURE] * 2
    probabilities = sorted(tagger.tag(item).probability for item in {tuple(item) for item in items if item})
    assert [tagged.probability for tagged in tagger.least_sure(items, 3)] == pytest.approx(probabilities[:3])


def test_runs_of_one_plain_tag_are_fields():
    tagger = Tagger.train(Names, [(["12", "Mill", "Lane", "in", "Leeds"], ["NUMBER", "STREET", "STREET", "O", "CITY"])])
    tagged = tagger.tag("12 Mill  Lane in Leeds")
    assert [(field.label, field.text) for field in tagged.fields] == [
        ("NUMBER", "12"),
        ("STREET", "Mill  Lane"),
        ("CITY", "Leeds"),
    ]
    assert tagged.fields[1].confidence == min(tagged.confidences[1:3])


@pytest.mark.parametrize("as_table", [list, iter, pandas.DataFrame])
def test_tables_are_trained_on_scored_and_tagged(as_table):
    rows = [{"id": number, "tokens": tokens, "ner_tags": labels} for number, (tokens, labels) in enumerate(NAMES)]
    tagger = Tagger.train(Names, as_table(rows), as_table(rows))
    assert tagger.evaluate(as_table(rows))["f1"] == 1
    assert tagger.predict(as_table(rows)) == [labels for _, labels in NAMES]
    texts = as_table([{"id": 7, "text": "Wei flew to Oslo."}])
    assert [span.text for tagged in tagger.tag_many(texts) for span in tagged.spans] == ["Wei", "Oslo"]


def test_other_spellings_of_span_labels_are_spans(tmp_path):
    class Plain(Names):
        spans = False

    data = [(tokens, [label.replace("-", "_") for label in labels]) for tokens, labels in NAMES]
    assert Tagger.train(Names, data).evaluate(NAMES)["f1"] == 1
    plain = Tagger.train(Plain, data)
    assert "B_PER" in plain.labels
    assert plain.evaluate(write_columns(tmp_path / "gold.conll", data))["accuracy"] == 1


def test_batches_shrink_when_every_token_has_a_score_for_each_pair_of_labels():
    class Edged(Names):
        def features(self):
            return [edge(word())]

    tagger = Tagger.train(Edged(max_iterations=1), [(["a"] * 100, [f"L{number}" for number in range(100)])])
    tracemalloc.start()
    try:
        assert len(tagger.predict([["a"] * 20] * 500)) == 500
        assert tracemalloc.get_traced_memory()[1] < 250e6  # one batch would take 400 MB
    finally:
        tracemalloc.stop()
