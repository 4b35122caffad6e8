"""Evidence about each token from beyond its n-gram, as categorical codes for learned models.

`columns` describes each cue. None is a rule: a model learns what it says about an edit.
"""

from collections.abc import Sequence

import numpy as np

from gec.syntax.cues.agreement import add_agreement
from gec.syntax.cues.columns import CUES, SMALL_CUES
from gec.syntax.cues.nouns import add_noun_cues
from gec.syntax.cues.relations import add_relation_cues, link_tokens
from gec.syntax.cues.tense import add_tense_cues
from gec.syntax.parser import Parse

__all__ = ["CUES", "SMALL_CUES", "cues"]


def cues(sentences: Sequence[Sequence[str]], parse: Parse) -> np.ndarray:
    """An int64 code for each token of the parsed `sentences` and each of `CUES`.

    Zero means that the cue does not apply. No cue looks outside its sentence.
    """
    if list(map(len, sentences)) != np.diff(parse.starts).tolist():
        raise ValueError("the parse is not of these sentences")
    tokens = link_tokens(parse)
    codes = np.zeros((len(parse.tags), len(CUES)), np.int64)
    starts = parse.starts.astype(np.int64)
    add_relation_cues(tokens, codes)
    add_noun_cues(tokens, codes)
    add_agreement(tokens, starts, codes)
    add_tense_cues(tokens, starts, codes)
    return codes
