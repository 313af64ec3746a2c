"""What features see of a sentence."""

from dataclasses import fields, replace

from crfkit import Sentence, Span, SparseTask, Tagger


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
    assert list(given) == [field.name for field in fields(Sentence)]
    tagger = Tagger.train(Spying, [(["a", "b"], ["B-X", "O"])])
    tagger.predict([Sentence(**given)])
    assert seen[-1] == replace(Sentence(**given), tokens=["fin"], labels=None, spans=None)
