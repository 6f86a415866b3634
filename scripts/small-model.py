# /// script
# requires-python = ">=3.10"
# dependencies = ["gguf>=0.17", "huggingface_hub", "ml_dtypes", "numpy", "safetensors"]
# ///
"""Downloads the model that the studies were run on, and writes it for llama.cpp: small-model.py OUT.gguf

llama.cpp's own converter is not in its conda-forge package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it lets NumPy read bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def add_shape(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_weights(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        for name in weights.offset_keys():
            tensor = weights.get_tensor(name).astype(np.float32)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                # The rotary embedding pairs a head's two halves in transformers, and its neighbouring rows here.
                tensor = tensor.reshape(-1, 2, half_head, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            stored = tensor if tensor.ndim == 1 else tensor.astype(np.float16)
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)


def main(out: str) -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"]))
    writer = gguf.GGUFWriter(out, "llama", use_temp_file=True)
    add_shape(writer, folder)
    add_tokenizer(writer, folder)
    add_weights(writer, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
