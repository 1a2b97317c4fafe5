# /// script
# dependencies = ["gguf", "huggingface-hub", "numpy"]
# ///
"""Writes SmolLM2-135M-Instruct to the given path, in the GGUF form that llama-server loads."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tensors(path):
    """Read safetensors by hand, because NumPy has no bfloat16: it is a float32's upper half."""
    data = path.read_bytes()
    body = 8 + int.from_bytes(data[:8], "little")
    for name, about in json.loads(data[8:body]).items():
        if name != "__metadata__":
            assert about["dtype"] == "BF16", about
            start, end = about["data_offsets"]
            halves = np.frombuffer(data[body + start : body + end], "<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    size = config["hidden_size"] // config["num_attention_heads"]
    packed = gguf.GGMLQuantizationType.Q8_0
    for name, values in tensors(folder / "model.safetensors"):
        if ".q_proj." in name or ".k_proj." in name:
            # llama.cpp rotates neighbouring rows of a head; the source pairs its two halves.
            pairs = np.arange(len(values)).reshape(-1, 2, size // 2).transpose(0, 2, 1)
            values = values[pairs.ravel()]
        known_as = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(known_as, values)
        else:
            writer.add_tensor(known_as, gguf.quantize(values, packed), raw_dtype=packed)


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def main(target):
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


main(Path(sys.argv[1]))
