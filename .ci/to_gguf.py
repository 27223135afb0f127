"""Downloads a Llama or BERT model and writes it for llama.cpp: to_gguf.py MODEL FILE.

conda-forge's llama.cpp comes without its converter, which would also need PyTorch.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

Json = dict[str, Any]


def describe_llama(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)


def describe_bert(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, is_bert: bool) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    special = {token["content"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if it in special else kinds.NORMAL for it in tokens])
    if is_bert:
        # BERT marks the pieces that go on with a word, and llama.cpp those that start one.
        tokens = [it if it in special else f"▁{it}".removeprefix("▁##") for it in tokens]
    writer.add_token_list(tokens)
    gguf.SpecialVocab(folder, load_merges=not is_bert).add_to_gguf(writer, quiet=True)


def interleaved(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, and Transformers its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: Json, is_bert: bool) -> None:
    architecture = gguf.MODEL_ARCH.BERT if is_bert else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for source, stored in load_file(folder / "model.safetensors").items():
        if source.startswith("pooler.") or source.endswith("position_ids"):
            continue
        weights = stored.astype(np.float32)
        if "q_proj" in source:
            weights = interleaved(weights, config["num_attention_heads"])
        elif "k_proj" in source:
            weights = interleaved(weights, config["num_key_value_heads"])
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            sys.exit(f"llama.cpp has no place for {source}")
        is_large = weights.ndim == 2 and not is_bert
        kind = gguf.GGMLQuantizationType.Q8_0 if is_large else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)


def convert(model: str, file: Path) -> None:
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    is_bert = config["model_type"] == "bert"
    unfinished = file.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, config["model_type"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    (describe_bert if is_bert else describe_llama)(writer, config)
    add_vocabulary(writer, folder, is_bert)
    add_tensors(writer, folder, config, is_bert)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(file)


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
