"""The tags and dependency labels. A parse holds their positions in `TAGS` and `LABELS`."""

import numpy as np

# Penn Treebank tags, in groups that behave alike whatever their inflection. Zero is "no token".
TAG_GROUPS = (
    "-",
    "NN NNS",
    "NNP NNPS FW",
    "VBP VBZ VBD",
    "VB",
    "VBG",
    "VBN",
    "MD",
    "TO",
    "JJ JJR JJS",
    "RB RBR RBS",
    "RP",
    "DT PDT PRP$ WP$",
    "CD",
    "PRP EX",
    "POS",
    "WDT WP",
    "WRB",
    "IN",
    "CC",
    "UH LS",
    "SYM $",
    "HYPH",
    ",",
    ". :",
    "`` -LRB-",
    "'' -RRB-",
)
TAGS = tuple(" ".join(TAG_GROUPS).split())

# Universal Dependencies relations. Rare ones are merged into `dep`, and most subtypes into their
# type: a passive subject, for one, is a plain `nsubj`, since learners confuse the voices.
LABELS = (
    *("-", "root", "nsubj", "csubj", "expl", "obj", "iobj", "obl", "obl:unmarked", "advmod"),
    *("ccomp", "xcomp", "advcl", "acl", "acl:relcl", "parataxis", "aux", "cop", "mark"),
    *("det", "nummod", "amod", "compound", "nmod", "nmod:poss", "appos", "case", "flat"),
    *("conj", "cc", "compound:prt", "fixed", "punct", "dep"),
)


def tag_set(names: str) -> np.ndarray:
    """For each tag, whether it is among the space-separated `names`."""
    return _membership(TAGS, names)


def label_set(names: str) -> np.ndarray:
    """For each label, whether it is among the space-separated `names`."""
    return _membership(LABELS, names)


def _membership(inventory: tuple[str, ...], names: str) -> np.ndarray:
    members = np.zeros(len(inventory), np.bool_)
    members[[inventory.index(name) for name in names.split()]] = True
    return members
