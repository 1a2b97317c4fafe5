"""The embedding model. It finds texts that are worth comparing, and never decides between them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from nightfold import settings
from nightfold.errors import Unavailable, extra_hint
from nightfold.memory.entries import fingerprint

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TOKENS = 256  # of one text; the rest is not read
HUB_WAIT = 3  # seconds in which the hub must answer, or it counts as out of reach

_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HINT = 'Set `embedding_model` to a model with ONNX weights, to its folder, or to "none".'


class Model(Protocol):
    key: str  # differs between models whose vectors cannot be compared

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a row of length 1 for each text, so that a dot product is a cosine."""

    def reads(self, text: str) -> bool:
        """Whether it knows the text's words. All texts in a script that it lacks look alike."""


def load_model() -> Model | None:
    """Return the model of the settings, or `None`, in which case `why_no_model` has the reason."""
    loaded = _loaded(settings.load().embedding_model)
    return None if isinstance(loaded, str) else loaded


def why_no_model() -> str | None:
    loaded = _loaded(settings.load().embedding_model)
    return loaded if isinstance(loaded, str) else None


@cache
def _loaded(name: str) -> Model | str:
    if name.strip().casefold() in ("none", ""):
        return 'The setting `embedding_model` is "none".'
    if not all(map(find_spec, _LIBRARIES)):
        return f"The embedding model needs its libraries. {extra_hint('meaning')}"
    try:
        return _Onnx(*_files_of(name))
    except Unavailable as error:
        return str(error)


class _Onnx:
    """A sentence transformer with mean pooling."""

    def __init__(self, tokenizer_file: Path, weights: Path) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from onnxruntime.capi import (  # type: ignore[import-untyped]
            onnxruntime_pybind11_state as faults,
        )
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts are short, and more threads mostly spin
        unusable = (faults.Fail, faults.InvalidArgument, faults.InvalidGraph, faults.NoSuchFile)
        try:
            tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._session = onnxruntime.InferenceSession(
                str(weights), options, providers=["CPUExecutionProvider"]
            )
        except (OSError, ValueError, faults.InvalidProtobuf, *unusable) as error:
            message = f"The embedding model in {tokenizer_file.parent} is damaged."
            raise Unavailable(message, hint=_HINT) from error
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=TOKENS)
        self._tokenizer = tokenizer.compile()
        self._inputs = [given.name for given in self._session.get_inputs()]
        status = weights.stat()
        self.key = fingerprint(ascii(weights), str(status.st_size), str(status.st_mtime_ns))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        # One at a time: in a quantised model, a vector depends on the rest of its batch.
        return np.array([self._vector(text) for text in texts], dtype=np.float32)

    def reads(self, text: str) -> bool:
        letters = sum(map(str.isalpha, text))
        words = "".join(c if c.isalpha() else " " for c in text)
        pieces = self._tokenizer.tokenize(words, add_special_tokens=False)
        unknown = sum(piece in ("[UNK]", "<unk>") for piece in pieces)
        is_spelled_out = len(pieces) > 0.7 * letters
        return unknown < len(pieces) / 3 and not is_spelled_out

    def _vector(self, text: str) -> NDArray[np.float32]:
        import numpy as np

        ids = np.array([self._tokenizer.encode(text[: TOKENS * 16]).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        vector: NDArray[np.float32] = np.atleast_2d(self._session.run(None, feed)[0][0]).mean(0)
        return vector / np.linalg.norm(vector)


def _files_of(name: str) -> tuple[Path, Path]:
    """Return the tokenizer and the weights. A relative folder never means the current project's."""
    folder = settings.home() / os.path.expanduser(name)
    if os.path.isdir(folder) or name.startswith((".", "~")) or os.path.isabs(name):
        files = _files_in(folder)
    else:
        files = _cached(name) or _downloaded(name)
    if not files:
        raise Unavailable(f"{name} has no {_TOKENIZER} with ONNX weights.", hint=_HINT)
    return files


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHTS if os.path.isfile(folder / name)), None)
    return (folder / _TOKENIZER, weights) if weights and (folder / _TOKENIZER).is_file() else None


def _cached(name: str) -> tuple[Path, Path] | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, _TOKENIZER)
    except ValueError as error:
        raise Unavailable(f"{name!r} is no model's name.", hint=_HINT) from error
    return _files_in(Path(found).parent) if isinstance(found, str) else None


def _downloaded(name: str) -> tuple[Path, Path] | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        for weights in _WEIGHTS:
            try:  # a download retries for long, so a short question goes first
                get_hf_file_metadata(hf_hub_url(name, weights), timeout=HUB_WAIT)
            except RemoteEntryNotFoundError:
                continue
            return Path(hf_hub_download(name, _TOKENIZER)), Path(hf_hub_download(name, weights))
    except (OSError, httpx.HTTPError) as error:
        message = f"The embedding model {name} is not on this machine, and cannot be downloaded."
        hint = "Try again online, or set `embedding_model` to a model's folder."
        raise Unavailable(message, hint=hint) from error
    return None
