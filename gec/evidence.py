"""What is known about each source token, and the sparse features that cross it with edits."""

from collections.abc import Sequence

import numpy as np

from decoder.batch import Batch, Options
from decoder.proposer import KINDS
from gec.syntax.cues import CUES, SMALL_CUES, cues
from gec.syntax.parser import Parser
from gec.syntax.tagset import TAGS

Attributes = dict[str, np.ndarray]

EDITS = ("edit", "group", "sort", "new", "group corpus@0", "sort corpus@0")
WORD_CLASSES = (
    *("group tag@0", "group tag-1", "group tag+0", "group tag-1 tag+0", "group tag-1 tag@0"),
    *("group tag-2 tag-1", "group tag+0 tag+1", "group tag-2 tag-1 tag@0 tag+0"),
    *("group tag-1 tag+0 tag+1", "group word-1 tag+0", "group tag-1 word+0"),
    *("group word-2 tag-1", "group tag+0 word+1", "group label@0 tag@0", "group label-1 label+0"),
)
SYNTAX = (
    *(f"group {cue}@0" for cue in CUES),
    *("group subject@0 auxiliary@0", "group clause_time@0 auxiliary@0", "group conjunct@0 tag@0"),
    *("group governing_tense@0 previous_tense@0 next_tense@0", "group sentence_time@0 subject@0"),
    *("group noun_place@0 determiner@0 modifiers@0", "group noun_word@0 modifiers@0"),
    *("group governor@0 noun_word@0", "group determiner@0 agreement@0", "edit determiner@0"),
)

TEMPLATES = (*EDITS, *WORD_CLASSES, *SYNTAX)
"""In the notation of `decoder.sparse`. A model keeps the templates that it was trained with."""

CATEGORIES = {
    "kind": len(KINDS),
    **dict.fromkeys(("tag", "tag_before", "tag_after"), len(TAGS)),
    **SMALL_CUES,
}
"""The option columns that hold small codes, with the number of values of each."""


def attributes_of(parser: Parser, sentences: Sequence[Sequence[str]], batch: Batch) -> Attributes:
    """Each attribute by position in `batch`, which was made from `sentences`."""
    parse = parser.parse(sentences)
    by_token = {"tag": parse.tags} | dict(zip(CUES, cues(sentences, parse).T, strict=True))
    return {
        **{name: batch.spread(values.astype(np.int64)) for name, values in by_token.items()},
        "word": batch.lower_hashes[batch.tokens],
        "corpus": np.zeros(len(batch.tokens), np.int64),
    }


def categories_of(options: Options, attributes: Attributes) -> dict[str, np.ndarray]:
    """The `CATEGORIES` that come from the tokens in and around each option."""
    return {
        **{name: attributes[name][options.start] for name in ("tag", *SMALL_CUES)},
        "tag_before": attributes["tag"][options.start - 1],
        "tag_after": attributes["tag"][options.end],
    }
