"""Serves a small open model with llama.cpp, for the accuracy benchmark and the long tests.

python benchmarks/small_model.py [NAME] [--port 8080]

SmolLM2 is published as safetensors, so its weights are rewritten here in llama.cpp's format.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy as np
import safetensors
import urllib3
from huggingface_hub import snapshot_download

DEFAULT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_TOKENS_A_SLOT = 4096
_EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def convert(folder: Path, target: Path) -> None:
    """A model of the SmolLM2 family, at eight bits a weight."""
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        assert tensor["dtype"] == "BF16"  # NumPy lacks it: it is the upper half of a float32.
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        weights = bits.view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows of a head, and not its two halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        new_name = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            writer.add_tensor(new_name, gguf.quantize(weights, _EIGHT_BITS), raw_dtype=_EIGHT_BITS)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


@contextmanager
def served(name: str, port: int, slots: int = 1) -> Iterator[str]:
    """The address of a server that answers `slots` requests at a time."""
    with TemporaryDirectory() as folder:
        convert(Path(snapshot_download(name)), file := Path(folder, "model.gguf"))
        options = {"model": file, "host": "127.0.0.1", "port": port, "threads": os.cpu_count()}
        options |= {"parallel": slots, "ctx-size": slots * _TOKENS_A_SLOT, "log-verbosity": 1}
        words = [str(word) for key, value in options.items() for word in (f"--{key}", value)]
        with subprocess.Popen(["llama-server", *words]) as server:
            try:
                while not _is_ready(port):
                    if server.poll() is not None:
                        raise RuntimeError("llama-server has ended")
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                server.kill()


def _is_ready(port: int) -> bool:
    with suppress(urllib3.exceptions.HTTPError), urllib3.PoolManager(retries=False) as pool:
        return pool.request("GET", f"http://127.0.0.1:{port}/health").status == 200
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a model of the SmolLM2 family.")
    parser.add_argument("name", nargs="?", default=DEFAULT, help="its name on Hugging Face")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--slots", type=int, default=1, help="requests at a time")
    given = parser.parse_args()
    with served(given.name, given.port, given.slots) as address:
        print(f"Serving at {address}. Press Ctrl-C to end.", flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)


if __name__ == "__main__":
    main()
