import json
import pickle

import pytest

from crfkit import Tagger
from crfkit.estimator import CRF
from crfkit.plugin.registry import installed_tasks
from saved_models import ROOT, estimator_answers, tagger_answers

MODELS = sorted(str(file.parent.relative_to(ROOT)) for file in ROOT.glob("*/*/model.json"))


def check(folder, answers_of, model):
    for text, saved in json.loads((folder / "answers.json").read_text(encoding="utf-8")).items():
        answers = answers_of(model, text)
        assert (answers["tokens"], answers["labels"]) == (saved["tokens"], saved["labels"])
        assert answers["confidences"] == pytest.approx(saved["confidences"], abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_answers_as_it_did_when_saved(name, tmp_path):
    tagger = Tagger.load(ROOT / name)
    check(ROOT / name, tagger_answers, tagger)
    tagger.save(tmp_path)
    check(ROOT / name, tagger_answers, Tagger.load(tmp_path))


def test_an_estimator_answers_as_it_did_when_saved():
    folder = ROOT / "format-1" / "estimator"
    check(folder, estimator_answers, CRF(model_filename=str(folder / "model.crf")))
    check(folder, estimator_answers, pickle.loads((folder / "model.pickle").read_bytes()))


def test_every_task_has_a_saved_model():
    manifests = (json.loads((ROOT / name / "model.json").read_text(encoding="utf-8")) for name in MODELS)
    assert {manifest["task"]["name"] for manifest in manifests} >= set(installed_tasks())
