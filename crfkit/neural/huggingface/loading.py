"""Loads a transformers model: pretrained, by name or folder, or empty, from a saved configuration."""

import inspect
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from crfkit.errors import CrfkitError, CrfkitWarning

LONGEST_WINDOW = 512  # attention is quadratic, and more context than this does little for a token's label
# Keys that could make transformers fetch or import code. A model file is data, and never gets to do that.
CODE_KEYS = ("auto_map", "attn_implementation", "experts_implementation", "quantization_config")


def pretrained(name: str) -> tuple[Any, Any, dict[str, Any]]:
    """The model, its tokenizer, and the configuration from which `empty` builds the same model."""
    with _transformers() as transformers:
        with _loading(name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        auto_map = getattr(config, "auto_map", None) or {}
        if "AutoModel" in auto_map:
            raise _needs_code(name, auto_map["AutoModel"])
        _restore_rotary_settings(config, transformers)
        with _loading(name):
            model, report = transformers.AutoModel.from_pretrained(
                name, config=config, output_loading_info=True, trust_remote_code=False
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise CrfkitError(f"the encoder {name!r} has no tokenizer.json; save its fast tokenizer in the same folder")
    _check_relative_positions(model)
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        if auto_map:  # a custom head may stand on a built-in encoder, but here the encoder differs too
            raise _needs_code(name, next(iter(auto_map.values())))
        message = f"the encoder {name!r} lacks {len(missing)} weights, such as {missing[0]}, which start at random"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
    return _encoder_part(model), tokenizer, _without_code(json.loads(model.config.to_json_string(use_diff=False)))


def empty(config: dict[str, Any]) -> Any:
    with _transformers() as transformers:
        if config["model_type"] not in transformers.CONFIG_MAPPING:
            raise CrfkitError(f"this transformers does not know {config['model_type']!r} models; upgrade it")
        built = transformers.CONFIG_MAPPING[config["model_type"]].from_dict(_without_code(config))
        _restore_rotary_settings(built, transformers)
        return _encoder_part(transformers.AutoModel.from_config(built, trust_remote_code=False))


def longest_input(model: Any, tokenizer: Any) -> int:
    """The most pieces that the model takes at once, the special ones included."""
    positions = getattr(model.config, "max_position_embeddings", None) or LONGEST_WINDOW
    padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    unusable = 0 if padding is None else padding + 1  # RoBERTa counts positions from after its padding id
    return min(positions - unusable if positions > 0 else LONGEST_WINDOW, tokenizer.model_max_length, LONGEST_WINDOW)


def _needs_code(name: str, custom_class: object) -> CrfkitError:
    return CrfkitError(
        f"the encoder {name!r} is defined by code of its own ({custom_class}), which crfkit does not run; choose "
        "another, or remove auto_map from its config.json if the class built into transformers is the same network"
    )


def _restore_rotary_settings(config: Any, transformers: Any) -> None:
    """transformers 5 saves them as `rope_parameters`, which 4 ignores in favour of its defaults."""
    rope = getattr(config, "rope_parameters", None)
    if not rope or not transformers.__version__.startswith("4."):
        return
    by_old_name = {"rope_theta": rope}
    if config.model_type == "modernbert":
        by_old_name = {"global_rope_theta": rope["full_attention"], "local_rope_theta": rope["sliding_attention"]}
    for old_name, parameters in by_old_name.items():
        is_plain = parameters.keys() == {"rope_type", "rope_theta"} and parameters["rope_type"] == "default"
        if not (is_plain and hasattr(config, old_name)):
            raise CrfkitError(
                f"transformers {transformers.__version__} cannot read this encoder's rope_parameters; "
                "run pip install 'transformers>=5'"
            )
        setattr(config, old_name, parameters["rope_theta"])


def _check_relative_positions(model: Any) -> None:
    """transformers 5 dropped them from BERT and its relatives, and loads such a checkpoint without."""
    kind = getattr(model.config, "position_embedding_type", None)
    if str(kind).startswith("relative_key") and not any("distance_embedding" in key for key in model.state_dict()):
        raise CrfkitError(
            f"this transformers ignores the encoder's position_embedding_type, {kind}; run pip install 'transformers<5'"
        )


def _encoder_part(model: Any) -> Any:
    if "add_pooling_layer" in inspect.signature(type(model).__init__).parameters:
        model.pooler = None
    model.config.use_cache = False
    return (model.get_encoder() if model.config.is_encoder_decoder else model).to(torch.float32).eval()


def _without_code(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_code(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not key.startswith("_") and key not in CODE_KEYS
    }


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, the file readers and each architecture raise their own kinds
        reason = str(error).strip().partition("\n")[0][:200]
        raise CrfkitError(
            f"cannot load the encoder {name!r} ({reason}); give a Hugging Face name, with the network up, "
            "or a folder written by save_pretrained"
        ) from error


@contextmanager
def _transformers() -> Iterator[Any]:
    """The package, without its reports on the heads that an encoder leaves out."""
    try:
        import transformers
    except ImportError:
        raise CrfkitError("a Hugging Face encoder needs an extra; in a clone, run pip install '.[bert]'") from None
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
