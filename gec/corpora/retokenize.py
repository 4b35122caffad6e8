"""Bringing text that another tool tokenised into our tokens, edits included."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, chain

from decoder.edits import Edit
from gec.corpora.record import Correction, Record, Tokens, trimmed
from gec.text.tokens import split_token

_TREEBANK_BRACKETS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}


def retokenized(record: Record) -> Record:
    """Return `record` in our tokens. An edit that only changed a quote's style disappears."""
    if not record.pretokenized:
        return record
    source = our_tokens(record.source)
    corrections = {
        annotator: _correction(correction, record.source, source)
        for annotator, correction in record.corrections.items()
    }
    return record._replace(source=source, corrections=corrections, pretokenized=False)


def _correction(correction: Correction, old: Tokens, source: Tokens) -> Correction:
    target = source if correction.target == old else our_tokens(correction.target)
    if (source, target) == (old, correction.target):
        return correction
    if correction.edits is None:
        return Correction(target)
    offsets = [0, *accumulate(len(_split(token)) for token in old)]
    edits = []
    for start, end, replacement in correction.edits:
        edit = Edit(offsets[start], offsets[end], our_tokens(replacement))
        original = source[edit.start_token : edit.end_token]
        if original != edit.replacement:
            resplit = (original, edit.replacement) != (old[start:end], replacement)
            edits.append(trimmed(source, edit) if resplit else edit)
    return Correction(target, tuple(edits))


def our_tokens(tokens: Iterable[str]) -> Tokens:
    """Another tool's tokens, split as ours are."""
    return tuple(chain.from_iterable(map(_split, tokens)))


@lru_cache(maxsize=1 << 16)
def _split(token: str) -> Tokens:
    return split_token(_TREEBANK_BRACKETS.get(token, token))
