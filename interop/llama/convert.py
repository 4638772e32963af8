"""Download SmolLM2-135M-Instruct and write it as GGUF: convert.py OUTPUT.

conda-forge's llama.cpp comes without the general converter, which needs PyTorch.
"""

import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Config(BaseModel):
    max_position_embeddings: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    rms_norm_eps: float
    rope_theta: float


class Tokenizer(BaseModel):
    class Model(BaseModel):
        vocab: dict[str, int]

    class Added(BaseModel):
        content: str

    model: Model
    added_tokens: list[Added]


def add_shape(out: gguf.GGUFWriter, config: Config) -> None:
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    out.add_rope_freq_base(config.rope_theta)


def add_vocabulary(out: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = Tokenizer.model_validate_json((source / "tokenizer.json").read_bytes())
    tokens = sorted(tokenizer.model.vocab, key=tokenizer.model.vocab.__getitem__)
    special = {added.content for added in tokenizer.added_tokens}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    kind = gguf.TokenType
    out.add_token_types([kind.CONTROL if t in special else kind.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)


def interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates a head's two halves; llama.cpp rotates adjacent rows."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_weights(out: gguf.GGUFWriter, source: Path, config: Config) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    kind = gguf.GGMLQuantizationType
    for name, tensor in sorted(deserialize((source / "model.safetensors").read_bytes())):
        raw = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(raw, kind[tensor["dtype"]]).reshape(tensor["shape"])
        if "q_proj" in name:
            weights = interleave(weights, config.num_attention_heads)
        elif "k_proj" in name:
            weights = interleave(weights, config.num_key_value_heads)
        stored = kind.F32 if weights.ndim == 1 else kind.Q8_0
        out.add_tensor(
            names[name.removesuffix(".weight")] + ".weight",
            gguf.quantize(weights, stored),
            raw_dtype=stored,
        )


def main(output: Path) -> None:
    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"]))
    config = Config.model_validate_json((source / "config.json").read_bytes())
    partial = output.with_suffix(".partial")
    out = gguf.GGUFWriter(partial, "llama")
    add_shape(out, config)
    add_vocabulary(out, source)
    add_weights(out, source, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    partial.replace(output)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
