import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from crfkit import CrfkitError, CrfkitWarning, Sentence, Tagger
from crfkit.neural import CRF, HuggingFaceEncoder
from crfkit.neural.encoder import PreparedInputs
from crfkit.neural.huggingface import loading
from crfkit.neural.huggingface.pieces import SubwordSplitter
from crfkit_generic.neural import GenericNeural
from toy import NAMES
from toy_neural import tiny_bert, weights_of

transformers = pytest.importorskip("transformers")
SHORT, LONG = ["an", "lives", "北"], list("abcdefghij" * 6)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CRFKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "encoder-vectors"


def fitted(folder, **options):
    encoder = HuggingFaceEncoder(folder, **options)
    encoder.fit([], [])
    return encoder.eval()


def vectors_of(encoder, *sentences):
    prepared = PreparedInputs.of(encoder, list(map(Sentence, sentences)))
    return encoder(prepared.tensors(torch.device("cpu")), prepared.lengths.tolist()).detach()


def states_of(folder, text, layers=1):
    """Straight from transformers, without the special pieces."""
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states
    return torch.stack(states[-layers:]).mean(0)[0, 1:-1].detach()


@pytest.mark.parametrize(("tune_layers", "layers"), [(0, 1), (0, 2), (1, 1), (1, 3), (3, 1), (-1, 1)])
def test_a_token_gets_the_mean_of_its_pieces_however_the_model_is_cut(bert, tune_layers, layers):
    states = states_of(bert, " ".join(SHORT), layers)
    encoder = fitted(bert, tune_layers=tune_layers, layers=layers)
    assert bool(encoder.backbone.lower_depth) == (tune_layers == 1)
    expected = torch.stack([states[:2].mean(0), *states[2:]])
    torch.testing.assert_close(vectors_of(encoder, LONG, SHORT)[-3:], expected, atol=5e-3, rtol=0)


@pytest.mark.parametrize("tune_layers", [0, 1])
def test_a_long_sentence_goes_through_overlapping_windows(bert, tune_layers):
    vectors = vectors_of(fitted(bert, tune_layers=tune_layers), LONG)
    # 22 pieces a window, of which 2 at each inner end are only context.
    for start, first, end in (0, 0, 20), (18, 20, 38), (36, 38, 56), (38, 56, 60):
        expected = states_of(bert, " ".join(LONG[start : start + 22]))[first - start : end - start]
        torch.testing.assert_close(vectors[first:end], expected, atol=5e-3, rtol=0)


@pytest.mark.parametrize(
    ("separator", "tokens", "expected"),
    [
        (" ", ["ab", "c.d"], ["a ##b", "c . d"]),
        (" ", [" ", "a", "\u200b", "", "b", "\n"], ["[UNK]", "a", "[UNK]", "[UNK]", "b", "[UNK]"]),
        (" ", ["😀", "\ud800", "a b", "AB"], ["[UNK]", "[UNK]", "a b", "a ##b"]),
        (" ", ["[SEP]"], ["[ s ##e ##p ]"]),
        (" ", list("北京12"), ["北", "京", "1", "2"]),
        ("", list("北lives 12"), ["北", *["lives"] * 5, "[UNK]", "1", "##2"]),
    ],
)
def test_every_token_has_its_pieces(bert, separator, tokens, expected):
    splitter = fitted(bert, separator=separator)._splitter
    ids, spans = splitter.split(tokens)
    assert [" ".join(map(splitter.tokenizer.id_to_token, ids[first:end])) for first, end in spans] == expected


def test_training_vectors_are_computed_once_for_the_same_weights_and_text(bert, cache):
    encoder, calls = fitted(bert), []
    encoder.backbone.register_forward_hook(lambda *_: calls.append(1))
    tagged = vectors_of(encoder, SHORT)
    assert not cache.exists()
    assert all(torch.equal(vectors_of(encoder.train(), SHORT), tagged) for _ in range(2)) and len(calls) == 2
    next(cache.iterdir()).write_bytes(b"cut short")
    assert torch.equal(vectors_of(encoder, SHORT), tagged)
    assert not torch.equal(vectors_of(encoder, SHORT[::-1]), tagged)
    encoder.backbone.stack[0].output.LayerNorm.weight.mul_(2)
    assert not torch.equal(vectors_of(encoder, SHORT), tagged)


def test_training_goes_on_without_a_cache(bert, cache):
    cache.parent.write_text("a file in the folder's place")
    with pytest.warns(CrfkitWarning, match="CRFKIT_CACHE"):
        assert torch.equal(vectors_of(fitted(bert).train(), SHORT), vectors_of(fitted(bert), SHORT))


@pytest.mark.parametrize(
    ("tune_layers", "bfloat16", "changed"),
    [(0, False, set()), (1, True, {"2"}), (-1, False, {"0", "1", "2", "embeddings"})],
)
@pytest.mark.filterwarnings("ignore:the setting tune_rate")
def test_only_tuned_layers_learn_and_the_model_needs_no_other_file(bert, tmp_path, tune_layers, bfloat16, changed):
    folder = shutil.copytree(bert, tmp_path / "bert")
    settings = {"tune_layers": tune_layers, "bfloat16": bfloat16, "tune_rate": 1e-3, "hidden_size": 8, "epochs": 2}
    tagger = Tagger.train(GenericNeural(pretrained=folder, **settings), NAMES[:8], NAMES[:2], threads=1)
    before, after = fitted(bert).state_dict(), weights_of(tagger)
    moved = [
        name
        for name in before
        if "LayerNorm.weight" in name and (before[name].numpy() != after[f"encoder.pretrained.{name}"]).any()
    ]
    assert {name.replace("encoder.layer.", "").split(".")[2] for name in moved} == changed
    assert (
        max(np.abs(after[f"encoder.pretrained.{name}"] - 1).max() for name in before if "LayerNorm.weight" in name)
        < 2.5e-3
    )
    tagger.save(tmp_path / "model")
    shutil.rmtree(folder)
    loaded = Tagger.load(tmp_path / "model")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(loaded.marginals, [SHORT, LONG] * 3)) == list(map(tagger.marginals, [SHORT, LONG])) * 3


def test_mistakes_get_one_line(bert, tmp_path, monkeypatch):
    with pytest.raises(CrfkitError, match=r"^cannot load the encoder .* save_pretrained$"):
        fitted(tmp_path)
    with pytest.raises(CrfkitError, match="has 3 layers"):
        fitted(bert, tune_layers=4)
    with pytest.raises(CrfkitError, match="tokenizer"):
        fitted(shutil.copytree(bert, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(CrfkitError, match=r"pip install '\.\[bert\]'"):
        fitted(bert)


def test_a_saved_configuration_cannot_name_code(bert):
    config = fitted(bert).state().values["config"]
    model = loading.empty(config | {"auto_map": {"AutoModel": "custom.Model"}, "_attn_implementation": "no-such-kind"})
    assert type(model) is transformers.BertModel


def with_config(bert, folder, **changes):
    config = shutil.copytree(bert, folder) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    return folder


def test_a_checkpoint_that_the_built_in_class_would_misread_is_refused(bert, tmp_path):
    with pytest.raises(CrfkitError, match=r"code of its own \(custom\.Model\)"):
        fitted(with_config(bert, tmp_path / "model", auto_map={"AutoModel": "custom.Model"}))
    head = {"AutoModelForMaskedLM": "custom.Head"}
    assert fitted(with_config(bert, tmp_path / "head", auto_map=head)).size == 16
    with pytest.raises(CrfkitError, match="code of its own"):
        fitted(with_config(bert, tmp_path / "other-layers", auto_map=head, num_hidden_layers=4))
    with pytest.raises(CrfkitError, match="position_embedding_type"):
        fitted(with_config(bert, tmp_path / "relative", position_embedding_type="relative_key"))


def test_transformers_4_gets_the_rotary_settings_that_5_saved():
    version_4 = SimpleNamespace(__version__="4.50.0")
    rope = transformers.ModernBertConfig(global_rope_theta=7.0, local_rope_theta=3.0).rope_parameters
    config = SimpleNamespace(model_type="modernbert", rope_parameters=rope, global_rope_theta=1, local_rope_theta=1)
    loading._restore_rotary_settings(config, version_4)
    assert (config.global_rope_theta, config.local_rope_theta) == (7, 3)
    scaled = {"rope_type": "linear", "rope_theta": 5.0, "factor": 2.0}
    with pytest.raises(CrfkitError, match="transformers>=5"):
        loading._restore_rotary_settings(
            SimpleNamespace(model_type="x", rope_parameters=scaled, rope_theta=1), version_4
        )


def test_text_never_becomes_a_special_piece_that_the_vocabulary_lists():
    from tokenizers import Tokenizer, models, pre_tokenizers

    special = ["<s>", "<pad>", "</s>", "<unk>"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in [*special, "pad", *"▁<>/as"]], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(special)
    ids, spans = SubwordSplitter(tokenizer.to_str(), " ", 3).split(["<pad>", "a", "a</s>"])
    found = [" ".join(map(tokenizer.id_to_token, ids[first:end])).removeprefix("▁ ") for first, end in spans]
    assert found == ["< pad >", "a", "a < / s >"]


def test_from_pretrained_draws_the_scores_that_a_checkpoint_lacks_and_no_others(bert, tmp_path, monkeypatch):
    class BertCrf(transformers.BertPreTrainedModel):
        def __init__(self, config):
            super().__init__(config)
            self.bert = transformers.BertModel(config)
            self.crf = CRF(5, batch_first=True)
            self.post_init()

    monkeypatch.setattr(torch, "empty_like", lambda *arguments, **options: torch.ones_like(*arguments, **options) * 99)
    model = BertCrf.from_pretrained(bert)
    assert all(0 < parameter.abs().max() <= 0.1 for parameter in model.crf.parameters())
    torch.nn.init.normal_(model.crf.transitions)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(BertCrf.from_pretrained(tmp_path).crf.state_dict(), model.crf.state_dict())
