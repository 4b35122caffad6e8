import json
from collections import Counter

import numpy as np
import pytest

from decoder.align import align
from decoder.lexicon import Lexicon
from gec.training.examples import Example

_WORDS = (
    "the a cat cats dog dogs bird birds sleep sleeps sing sings eat eats eating go goes went gone "
    "is are has have he we it and in on here always house houses old several everyone every one "
    "lot beautiful opened open opens left leave leaves door of London I . ,"
)
_WIDTH, _LAYERS, _POSITIONS = 32, 2, 50


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon.build(Counter(_WORDS.split() * 5))


@pytest.fixture(scope="session")
def examples():
    def example(source, target):
        return Example(tuple(source.split()), (tuple(align(source.split(), target.split())),), "")

    return [
        example(source.format(noun, verb), target.format(noun, verb))
        for noun in ("cat", "dog", "bird")
        for verb in ("sleep", "sing", "eat")
        for source, target in [
            ("The {} {} here .", "The {} {}s here ."),
            ("The {} {}s here .", "The {} {}s here ."),
            ("The {} {}s in house .", "The {} {}s in the house ."),
            ("The {} {}s in the house .", "The {} {}s in the house ."),
            ("The {} {}s , we go .", "The {} {}s . We go ."),
        ]
    ]


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Write a tiny RoBERTa with random weights, and a word piece for each known word."""
    for extra in ("onnx", "onnxruntime", "tokenizers", "safetensors"):
        pytest.importorskip(extra, reason="needs the extra 'large'")
    from safetensors.numpy import save_file

    def make(seed):
        folder, random = tmp_path_factory.mktemp("encoder"), np.random.default_rng(seed)
        pieces = ["<s>", "</s>", "<unk>", "The", "We", *_WORDS.split()]
        tokenizer = {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]}
            | {"trim_offsets": True, "add_prefix_space": False},
            "model": {"type": "WordLevel", "unk_token": "<unk>"}
            | {"vocab": {piece: number for number, piece in enumerate(pieces)}},
        }
        config = {
            "model_type": "roberta",
            "num_hidden_layers": _LAYERS,
            "num_attention_heads": 2,
            "hidden_size": _WIDTH,
            "layer_norm_eps": 1e-5,
            "max_position_embeddings": _POSITIONS,
        }
        tables = {"word": len(pieces), "position": _POSITIONS, "token_type": 1}
        weights = {
            f"roberta.embeddings.{name}_embeddings.weight": random.normal(0, 0.3, (rows, _WIDTH))
            for name, rows in tables.items()
        }
        matrices = {"lm_head.dense": (_WIDTH, _WIDTH)}
        norms = ["roberta.embeddings.LayerNorm", "lm_head.layer_norm"]
        for layer in map("roberta.encoder.layer.{}.".format, range(_LAYERS)):
            for name in ("self.query", "self.key", "self.value", "output.dense"):
                matrices[f"{layer}attention.{name}"] = _WIDTH, _WIDTH
            matrices[f"{layer}intermediate.dense"] = 2 * _WIDTH, _WIDTH
            matrices[f"{layer}output.dense"] = _WIDTH, 2 * _WIDTH
            norms += [f"{layer}attention.output.LayerNorm", f"{layer}output.LayerNorm"]
        for name, shape in (matrices | dict.fromkeys(norms, (_WIDTH,))).items():
            weights[f"{name}.weight"] = random.normal(name in norms, 0.1, shape)
            weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
        save_file(
            {k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors"
        )
        (folder / "config.json").write_text(json.dumps(config), "utf-8")
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
        return folder

    return make


@pytest.fixture(scope="session")
def folder(make_encoder):
    return make_encoder(1)


@pytest.fixture(scope="session")
def train_tiny(folder, examples, lexicon):
    torch = pytest.importorskip("torch", reason="needs the extra 'train'")
    torch.set_num_threads(1)  # On matrices this small, threads only wait for one another.
    from gec.encoder.training import train

    def run(checkpoint, passes, **changes):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("GEC_ENCODER", raising=False)
            settings = {"rank": 8, "frozen_layers": 1, "rate": 1e-2, "batch_pieces": 128, "seed": 1}
            settings |= changes
            stages = [examples * passes]
            return train(stages, lexicon, encoder=str(folder), checkpoint=checkpoint, **settings)

    return run


@pytest.fixture(scope="session")
def arrays(train_tiny, tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("training") / "checkpoint", 50)


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """An empty cache, and no encoder named by the environment."""
    monkeypatch.setenv("GEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("GEC_ENCODER", raising=False)
    return tmp_path / "cache"
