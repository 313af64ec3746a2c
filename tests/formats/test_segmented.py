def test_words_become_spans_and_the_text_keeps_no_trace_of_them(read):
    (sentence,) = read("研究生  在\u30002008年\n\n", format="segmented")
    assert (sentence.tokens, sentence.labels) == ([*"研究生在", "2008", "年"], [*"BMESBE"])
    assert sentence.text == "研究生在2008年"
