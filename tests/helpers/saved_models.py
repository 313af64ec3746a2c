"""Small models of each kind, with the answers that they gave when saved.

`python tests/helpers/saved_models.py` adds those that the current format lacks. It never touches one that is there.
"""

import json
import pickle
import tempfile
from contextlib import chdir
from pathlib import Path

from crfkit import Tagger
from crfkit.estimator import CRF
from crfkit.storage import folder as model_folder
from toy import NAMES

ROOT = Path(__file__).parent.parent / "compatibility"
ENGLISH = ["Wei Ivanov flew to New Oslo.", "Zoë lives in Kyiv since 2019"]
CHINESE = ["王小明毕业于北京大学。", "李华在上海ＡＢＣ公司工作了12年"]
RUSSIAN = ["Вчера в 19:30 старые друзья встретились у 2-го моста.", "К 5 мая 2019 г. цена выросла с 21 до 1 500 руб."]
SMALL_NETWORK = {"hidden_size": 8, "epochs": 3, "learning_rate": 0.03, "bfloat16": False}


def tagger_answers(tagger, text):
    tagged = tagger.tag(text)
    return {"tokens": list(tagged.tokens), "labels": list(tagged.labels), "confidences": list(tagged.confidences)}


def estimator_answers(crf, text):
    items = estimator_items(text.split())
    labels, marginals = list(crf.predict_single(items)), crf.predict_marginals_single(items)
    confidences = [row[label] for row, label in zip(marginals, labels, strict=True)]
    return {"tokens": text.split(), "labels": labels, "confidences": confidences}


def estimator_items(tokens):
    return [{"word": token.lower(), "title": token.istitle(), "length": len(token) / 10} for token in tokens]


def _from_starter(task, sentences):
    starter = task.starter().train
    return Tagger.train(task, starter[:: len(starter) // sentences or 1], threads=1)


def _recipes(scratch):
    from crfkit_generic.neural import GenericNeural
    from crfkit_generic.sparse import Generic
    from crfkit_ru.chunks.task import RuChunks
    from crfkit_ru.morph.task import RuMorph, RuPos
    from crfkit_ru.numerals.task import RuNumerals
    from crfkit_ru.time.task import RuTime, RuTimeTyped
    from crfkit_zh.task import ZhSoftLexicon
    from toy_neural import tiny_bert

    def on_names(task):
        return Tagger.train(task, NAMES, threads=1), ENGLISH

    def network(**settings):
        return on_names(GenericNeural(word_size=8, char_size=8, **SMALL_NETWORK, **settings))

    def chinese(**settings):
        Path("words.txt").write_text("北京 90 ns\n大学 80 n\n北京大学 20 nt\n上海 70 ns\n公司 99 n\n", encoding="utf-8")
        sizes = {"char_size": 8, "bigram_size": 4, "word_size": 4}
        return _from_starter(ZhSoftLexicon(lexicon="words.txt", **sizes, **SMALL_NETWORK, **settings), 60), CHINESE

    def retokenized():
        data = [([*tokens[:-2], f"{tokens[-2]},", "then"], labels) for tokens, labels in NAMES]
        return Tagger.train(Generic(), data, data * 2, threads=1), ["Wei flew to Oslo, then left", *ENGLISH]

    def russian(task):
        return _from_starter(task, 20), RUSSIAN

    def chunks():
        _from_starter(RuMorph(min_weight=0.05), 10).save("morphology")
        return russian(RuChunks(morphology="morphology"))

    return {
        "generic": lambda: on_names(Generic()),
        "template": lambda: on_names(Generic(template="U0:%x[0,0]\nU1:%x[-1,0]/%x[0,0]\nB\nB1:%x[0,0]\n")),
        "bilstm": network,
        "cnn": lambda: network(sequence_layer="cnn", layers=2, label_pairs=True),
        "transformer": lambda: network(sequence_layer="transformer", layers=1, heads=2),
        "huggingface": lambda: network(pretrained=Path(tiny_bert(scratch / "bert")).name, tune_layers=1),
        "zh_softlexicon": chinese,
        "zh_lattice_lstm": lambda: chinese(lexicon_features="lattice"),
        "ru_numerals": lambda: russian(RuNumerals()),
        "ru_pos": lambda: russian(RuPos()),
        "ru_morph": lambda: russian(RuMorph()),
        "ru_chunks": chunks,
        "ru_time": lambda: russian(RuTime()),
        "ru_time_typed": lambda: russian(RuTimeTyped()),
        "generic_retokenized": retokenized,
        "ru_numerals_version_2": lambda: russian(RuNumerals()),
        "ru_morph_version_2": lambda: russian(RuMorph()),
    }


def _save_answers(folder, answers):
    text = json.dumps(answers, ensure_ascii=False, separators=(",", ":"))
    (folder / "answers.json").write_text(text + "\n", encoding="utf-8")


def _add_estimator(folder):
    folder.mkdir()
    data = [estimator_items(tokens) for tokens, _ in NAMES], [labels for _, labels in NAMES]
    CRF(c2=0.1, model_filename=str(folder / "model.crf")).fit(*data)
    crf = CRF(c2=0.1).fit(*data)
    (folder / "model.pickle").write_bytes(pickle.dumps(crf))
    _save_answers(folder, {text: estimator_answers(crf, text) for text in ENGLISH})


def add_missing():
    root = ROOT.resolve() / f"format-{model_folder.FORMAT}"
    root.mkdir(parents=True, exist_ok=True)
    if not (root / "estimator").exists():
        _add_estimator(root / "estimator")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # so that settings hold no path of this machine
        for name, make in _recipes(Path(scratch)).items():
            if not (root / name).exists():
                tagger, texts = make()
                tagger.save(root / name)
                _save_answers(root / name, {text: tagger_answers(tagger, text) for text in texts})


if __name__ == "__main__":
    add_missing()
