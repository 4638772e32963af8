"""Download all-MiniLM-L6-v2 and write it as GGUF, for llama-server: minilm.py OUTPUT.

It needs the packages of interop/llama/requirements.txt.
"""

import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from pydantic import BaseModel
from safetensors.numpy import load_file

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Config(BaseModel):
    max_position_embeddings: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float
    type_vocab_size: int


def respell(token: str) -> str:
    """WordPiece marks the pieces that continue a word; llama.cpp marks those that start one."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "\u2581" + token


def main(output: Path) -> None:
    source = Path(snapshot_download(MODEL, allow_patterns=["config.json", "vocab.txt", "model.safetensors"]))
    config = Config.model_validate_json((source / "config.json").read_bytes())
    vocabulary = (source / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")

    out = gguf.GGUFWriter(output, "bert")
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_head_count(config.num_attention_heads)
    out.add_layer_norm_eps(config.layer_norm_eps)
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_tokenizer_model("bert")
    out.add_token_type_count(config.type_vocab_size)
    out.add_token_list([respell(token) for token in vocabulary])
    out.add_bos_token_id(vocabulary.index("[CLS]"))
    out.add_sep_token_id(vocabulary.index("[SEP]"))
    out.add_unk_token_id(vocabulary.index("[UNK]"))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config.num_hidden_layers)
    for name, weights in load_file(source / "model.safetensors").items():
        if not name.startswith(("pooler.", "embeddings.position_ids")):
            stem, _, kind = name.rpartition(".")
            out.add_tensor(f"{names[stem]}.{kind}", weights)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
