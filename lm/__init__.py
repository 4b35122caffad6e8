"""N-gram language models: counting, smoothing, storage and queries."""

from lm.errors import LmError
from lm.model import Model
from lm.training import train

__all__ = ["LmError", "Model", "train"]
