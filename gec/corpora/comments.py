"""Telling a crowd corrector's remarks from the correction itself."""

import re

from rapidfuzz.distance import Levenshtein

from gec.corpora.record import Tokens

_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】", "{": "}"}
_STOPS = frozenset(".!?…。！？")
_CLOSERS = frozenset("\"')")
_POINTERS = frozenset("<←→⇒※*=~^☆★♪")
_PRAISE = re.compile(
    r"(?:(?:this|that|it|your|sentence|one|is|'s|looks|sounds|all|very|also|just) )*"
    r"(?:(?:ok|okay|o\.k\.|good|great|perfect|correct|fine|nice|excellent|right|natural|well done"
    r"|no (?:mistakes?|errors?|problems?|changes?|corrections?)(?: needed| here)?)"
    r"(?: job| sentence| work| english)? ?)+"
)
_APPROVING_MARKS = frozenset("○◯◎〇✓✔👍")
_MAX_PRAISE_TOKENS = 8
_UNMATCHED_SHARE = 0.8


def without_comment(source: Tokens, target: Tokens) -> Tokens:
    """Return the correction without what was written after it.

    `She likes it . ( third person )` → `She likes it .`, and a bare `Good !` → the source.
    """
    if _only_approves(source, target):
        return source
    old, new = "".join(source), "".join(target)
    for candidate in _shortened(source, target):
        # A remark matches nothing in the source, so nearly all its letters were pure insertions.
        shorter = "".join(candidate)
        gain = Levenshtein.distance(old, new) - Levenshtein.distance(old, shorter)
        if gain >= _UNMATCHED_SHARE * (len(new) - len(shorter)):
            return candidate
    return target


def offers_alternatives(source: Tokens, target: Tokens) -> bool:
    """Spot `a big / large dog`, `a big ( large ) dog` and `a big or large dog` for `a huge dog`."""
    old, new = " ".join(source), " ".join(target)
    if new.count("/") > old.count("/"):
        return True
    if not _BRACKETS.keys().isdisjoint(target) and _BRACKETS.keys().isdisjoint(old):
        return True
    if "OR" in target and "OR" not in source:
        return True
    if target.count("or") <= source.count("or"):
        return False
    # A new `or` that joins the learner's own words is a correction: `tea and milk` → `tea or milk`.
    return len(target) >= len(source) + 2 and any(
        token == "or" and not {*target[at - 1 : at + 2]} - {"or"} <= {*source}
        for at, token in enumerate(target)
    )


def _only_approves(source: Tokens, target: Tokens) -> bool:
    if len(target) > _MAX_PRAISE_TOKENS:
        return False
    words = [token.lower() for token in target if token[-1].isalpha()]
    if not words:
        return not _APPROVING_MARKS.isdisjoint(target)
    # `It is god` → `It is good` and `Grate !` → `Great !` are corrections.
    said = " ".join(words)
    if not _PRAISE.fullmatch(said):
        return False
    written = " ".join(token.lower() for token in source if token[-1].isalpha())
    return len(source) > len(target) + 1 and Levenshtein.normalized_similarity(said, written) < 0.4


def _shortened(source: Tokens, target: Tokens) -> list[Tokens]:
    """The correction cut off at each place where a remark could start."""
    candidates = []
    for at in range(1, len(target)):
        token, before = target[at], target[at - 1]
        if token in _BRACKETS:
            if _BRACKETS[token] not in target[at:-2] or before in _STOPS:
                # A remark just before the full stop leaves the stop in place.
                stop = target[-1:] if before not in _STOPS and target[-1] in _STOPS else ()
                candidates.append(target[:at] + stop)
        elif token in _POINTERS:
            if token not in "".join(source):
                candidates.append(target[:at])
        elif (
            (before in _STOPS or (before in _CLOSERS and at > 1 and target[at - 2] in _STOPS))
            and token not in _STOPS
            and token not in _CLOSERS
            and token != ","
        ):
            candidates.append(target[:at])
    return candidates
