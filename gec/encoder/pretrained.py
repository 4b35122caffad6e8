"""Finding and reading a pretrained encoder of the RoBERTa family."""

import hashlib
import json
import logging
import os
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from gec.errors import InputError

FILES = CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"

MATRICES = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "expand": ("intermediate.dense",),
    "shrink": ("output.dense",),
}
"""Our name for each matrix of a layer, and the published matrices that are stacked to make it."""

_NORMS = {"mix": "attention.output.LayerNorm", "shrink": "output.LayerNorm"}
_FIRST_POSITION = 2

_log = logging.getLogger(__name__)

Affine = tuple[np.ndarray, np.ndarray]


class Pretrained:
    """The encoder `name`: from the folder in `GEC_ENCODER`, a folder of that name, or the hub."""

    def __init__(self, name: str) -> None:
        self.folder = _locate(name)
        try:
            config = json.loads((self.folder / CONFIG).read_text("utf-8"))
            if config["model_type"] != "roberta":
                raise ValueError(f"its type is {config['model_type']}")
            self.layers: int = config["num_hidden_layers"]
            self.heads: int = config["num_attention_heads"]
            self.width: int = config["hidden_size"]
            self.epsilon: float = config["layer_norm_eps"]
            self.window: int = config["max_position_embeddings"] - _FIRST_POSITION
        except (ValueError, KeyError, TypeError) as error:
            raise self._unusable(error) from error

    def fingerprint(self) -> str:
        """Tells this encoder from others, fine-tuned copies of it included."""
        return hashlib.sha256(self.matrix(self.layers - 1, "mix")[0].tobytes()).hexdigest()

    def pieces(self) -> np.ndarray:
        """The vector of each word piece."""
        return self._tensor("roberta.embeddings.word_embeddings.weight")

    def positions(self) -> np.ndarray:
        """What is added to the vector of the piece at each position."""
        positions = self._tensor("roberta.embeddings.position_embeddings.weight")[_FIRST_POSITION:]
        return positions + self._tensor("roberta.embeddings.token_type_embeddings.weight")[0]

    def first_norm(self) -> Affine:
        """The gain and bias of the normalisation before the first layer."""
        return self._affine("roberta.embeddings.LayerNorm")

    def matrix(self, layer: int, name: str) -> Affine:
        """The weight (outputs by inputs) and bias of one of `MATRICES`."""
        parts = [self._affine(f"roberta.encoder.layer.{layer}.{part}") for part in MATRICES[name]]
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        if name == "attend":  # The queries carry the scale of the attention scores.
            for array in (weight, bias):
                array[: self.width] *= (self.width // self.heads) ** -0.5
        return weight, bias

    def norm(self, layer: int, after: str) -> Affine:
        """The normalisation that follows the matrix `mix` or `shrink`."""
        return self._affine(f"roberta.encoder.layer.{layer}.{_NORMS[after]}")

    def cloze(self) -> tuple[Affine, Affine]:
        """The matrix and the normalisation with which the encoder predicts a masked word."""
        return self._affine("lm_head.dense"), self._affine("lm_head.layer_norm")

    def _affine(self, name: str) -> Affine:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> np.ndarray:
        try:  # The file is mapped anew each time, so that its pages do not pile up in memory.
            with safe_open(self.folder / WEIGHTS, "numpy") as weights:
                return weights.get_tensor(name).astype(np.float32, copy=False)
        except (SafetensorError, TypeError) as error:
            raise self._unusable(error) from error

    def _unusable(self, error: Exception) -> InputError:
        return InputError(
            f"{self.folder}: not a whole RoBERTa masked language model ({error}); "
            "download it again, or set GEC_ENCODER to a folder that holds one"
        )


def _locate(name: str) -> Path:
    named = os.environ.get("GEC_ENCODER")
    folder = Path(named or name).expanduser()
    if not named and not folder.is_dir():
        return _download(name)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError(
            f"{folder}: the encoder's folder lacks {', '.join(missing)}; "
            f"copy the files of {name} there, or set GEC_ENCODER to the folder that has them"
        )
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if all(isinstance(try_to_load_from_cache(name, file), str) for file in FILES):
            return Path(hf_hub_download(name, CONFIG, local_files_only=True)).parent
        _log.warning(
            "Downloading the encoder %s from Hugging Face (about 500 MB for a base-sized one). "
            "This happens once.",
            name,
        )
        folder = Path(hf_hub_download(name, CONFIG)).parent
        for file in (TOKENIZER, WEIGHTS):
            hf_hub_download(name, file)
    except Exception as error:  # The hub's errors share no base: some are its HTTP client's.
        raise InputError(
            f"could not download {name} from Hugging Face ({type(error).__name__}); connect to "
            f"the internet once, or put its {', '.join(FILES)} in a folder and set GEC_ENCODER "
            "to that folder"
        ) from error
    return folder
