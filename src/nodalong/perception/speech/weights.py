"""Whisper's weights: fetched from OpenAI's own repository, and rewritten for CTranslate2."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from nodalong.core.errors import InputError, unknown_name
from nodalong.core.value import Array
from nodalong.files.hub import cached, download, speech_library
from nodalong.files.output import hash_of
from nodalong.files.paths import expanded, is_file, is_folder
from nodalong.files.strict import folded

log = logging.getLogger(__name__)

SIZES = {  # With the SHA-256 of the original weights.
    "tiny": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    "base": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    "small": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
}
CONVERTED, ORIGINAL, TOKENIZER = "model.bin", "model.safetensors", "tokenizer.json"
_SETTINGS = ("config.json", "generation_config.json", TOKENIZER)
_TIME_STEP = 0.02  # Seconds between one timestamp token and the next.


def whisper_folder(name: str) -> Path:
    """The folder that CTranslate2 loads, for a size or for a folder in either layout."""
    if (size := folded(name)) in SIZES:
        return cached(f"whisper-{size}", lambda scratch: _fetch(size, scratch))
    folder = expanded(name)
    if not (is_folder(folder) or is_file(folder)) and len(folder.parts) == 1:
        raise unknown_name("recogniser", name, [*SIZES, "FOLDER", "FILE.py:NAME"])
    if all(is_file(folder / file) for file in (CONVERTED, TOKENIZER)):
        return folder
    if all(is_file(folder / file) for file in (ORIGINAL, *_SETTINGS)):
        digest = hash_of(folder / ORIGINAL)[:16]
        return cached(f"whisper-{digest}", lambda scratch: _convert(folder, scratch / "converted"))
    raise InputError(
        f"{folder} holds no Whisper model. It needs {TOKENIZER}, with either CTranslate2's "
        f"{CONVERTED}, or {ORIGINAL}, {_SETTINGS[0]} and {_SETTINGS[1]}."
    )


def _fetch(size: str, scratch: Path) -> Path:
    files = dict.fromkeys(_SETTINGS, "") | {ORIGINAL: SIZES[size]}
    download(f"openai/whisper-{size}", files, scratch)
    return _convert(scratch, scratch / "converted")


def _convert(source: Path, target: Path) -> Path:
    """CTranslate2's own converter needs torch. This fills in the same description without it."""
    specs, reader = speech_library("ctranslate2.specs"), speech_library("safetensors.numpy")
    log.info("Converting the speech model to 8 bits (first use only)")
    try:
        shape, decoding, tokenizer = (json.loads((source / n).read_bytes()) for n in _SETTINGS)
        model = specs.WhisperSpec(
            shape["encoder_layers"],
            shape["encoder_attention_heads"],
            shape["decoder_layers"],
            shape["decoder_attention_heads"],
        )
        _WeightCopier(reader.load_file(source / ORIGINAL)).fill(model)
        tokens = vocabulary_of(tokenizer)
        times = [f"<|{n * _TIME_STEP:.2f}|>" for n in range(shape["vocab_size"] - len(tokens))]
        model.register_vocabulary(tokens + times)
        model.config.suppress_ids = decoding["suppress_tokens"]
        model.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
        model.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())
        model.validate()
    except Exception as error:  # A damaged file can fail in any of three libraries.
        raise InputError(f"{source} holds no usable Whisper model ({error!r})") from error
    model.optimize("int8")
    target.mkdir()
    model.save(str(target))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
    return target


def vocabulary_of(tokenizer: dict[str, Any]) -> list[str]:
    """The tokens of a `tokenizer.json`, in the order of their numbers."""
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    return [tokens[number] for number in range(len(tokens))]


class _WeightCopier:
    """Copies tensors from their names in the original file to their places in a description."""

    def __init__(self, tensors: dict[str, Array]) -> None:
        self._tensors = tensors

    def fill(self, model: Any) -> None:
        for index in (1, 2):
            self._joined(getattr(model.encoder, f"conv{index}"), "encoder", f"conv{index}")
        self._stack(model.encoder, "encoder")
        self._stack(model.decoder, "decoder")
        for index, layer in enumerate(model.decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            self._attention(layer.attention, name, ("q_proj",), ("k_proj", "v_proj"))
        words = self._take("decoder.embed_tokens.weight")
        model.decoder.embeddings.weight = model.decoder.projection.weight = words

    def _stack(self, stack: Any, side: str) -> None:
        stack.position_encodings.encodings = self._take(f"{side}.embed_positions.weight")
        self._norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            projections = ("q_proj", "k_proj", "v_proj")
            self._attention(layer.self_attention, f"{name}.self_attn", projections)
            self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            self._joined(layer.ffn.linear_0, name, "fc1")
            self._joined(layer.ffn.linear_1, name, "fc2")

    def _attention(self, block: Any, name: str, *inputs: tuple[str, ...]) -> None:
        self._norm(block.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(block.linear, (*inputs, ("out_proj",)), strict=True):
            self._joined(linear, name, *parts)

    def _joined(self, linear: Any, name: str, *parts: str) -> None:
        """One layer that computes all of `parts`. Whisper's keys have no bias."""
        weights = [self._take(f"{name}.{part}.weight") for part in parts]
        biases = [
            np.zeros(len(weight), np.float32)
            if part == "k_proj"
            else self._take(f"{name}.{part}.bias")
            for part, weight in zip(parts, weights, strict=True)
        ]
        linear.weight, linear.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._take(f"{name}.weight"), self._take(f"{name}.bias")

    def _take(self, name: str) -> Array:
        return self._tensors.pop(f"model.{name}").astype(np.float32, copy=False)
