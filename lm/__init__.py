"""N-gram language models: counting, smoothing, storage and queries.

>>> model = train([["birds sing", "birds fly"]], order=2, smoothing="witten-bell")
>>> model.perplexity(["quokkas sing"]).oov
1
"""

from lm.arpa_reader import read_arpa
from lm.errors import LmError
from lm.kenlm_binary import KenLM
from lm.loading import load
from lm.model import Model
from lm.scoring import Perplexity, Scorer
from lm.smoothing import SMOOTHERS
from lm.training import train

__all__ = [
    "SMOOTHERS",
    "KenLM",
    "LmError",
    "Model",
    "Perplexity",
    "Scorer",
    "load",
    "read_arpa",
    "train",
]
