"""The tagger's likely tags, put together again as edits."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from decoder.batch import MAX_WORDS
from decoder.edits import Edit
from gec.encoder.scores import Scores
from gec.encoder.tags import Action, Tagging

_LIKELY = math.log(0.02)
_LIKELY_TOGETHER = math.log(0.1)
_MOST_TOGETHER = 3


class _Suggestion(NamedTuple):
    edit: Edit
    action: Action
    score: float


def suggest(
    text: Sequence[str], scores: Scores, labels: Sequence[Sequence[str]], tagging: Tagging
) -> list[Edit]:
    """Distinct edits of `text`, which holds sentences with empty tokens around each."""
    singles = []
    changes = np.arange(len(Action)) != Action.KEEP
    sites, actions = np.nonzero((scores.actions > _LIKELY) & changes)
    for site, action in zip(sites.tolist(), map(Action, actions.tolist()), strict=True):
        score, start, kind = float(scores.actions[site, action]), site // 2, site % 2
        if action in (Action.WRITE, Action.SPELL):
            for label, share in scores.labels_above(site, _LIKELY - score):
                words = _cased(labels[kind][label].split(), text, start, kind, tagging)
                singles.append(_Suggestion(Edit(start, start + kind, words), action, score + share))
        elif kind:
            edits = _token_edits(action, text, start, tagging)
            singles += [_Suggestion(edit, action, score) for edit in edits]
    strong = [single for single in singles if single.score > _LIKELY_TOGETHER]
    return [
        edit
        for edit in dict.fromkeys([*(single.edit for single in singles), *_merged(strong)])
        if max(edit.end_token - edit.start_token, len(edit.replacement)) <= MAX_WORDS
        and edit.replacement != tuple(text[edit.start_token : edit.end_token])
    ]


def _token_edits(action: Action, text: Sequence[str], at: int, tagging: Tagging) -> Iterator[Edit]:
    word, following = text[at], text[at + 1]
    if action == Action.DELETE:
        yield Edit(at, at + 1, ())
    elif action == Action.CASE:
        for cased in (tagging.lexicon.usual_case(word.lower()), word[0].swapcase() + word[1:]):
            if cased != word:
                yield Edit(at, at + 1, (cased,))
    elif action == Action.JOIN and following:
        yield Edit(at, at + 2, (word + following,))
    elif action == Action.SWAP and following:
        pair = (following, word)
        if not text[at - 1]:
            pair = _capital(following), tagging.lexicon.usual_case(word.lower())
        yield Edit(at, at + 2, pair)
    for form, its_action in tagging.forms(word.lower()).items():
        if its_action == action:
            yield Edit(at, at + 1, _cased([form], text, at, 1, tagging))


def _cased(
    words: list[str], text: Sequence[str], at: int, replaces: int, tagging: Tagging
) -> tuple[str, ...]:
    first, *rest = map(tagging.lexicon.usual_case, words)
    opens = text[at - 1] in ("", ".", "?", "!") and bool(text[at])
    inherits = replaces and text[at][0].isupper() and text[at] != "I"
    return (_capital(first) if opens or inherits else first, *rest)


def _capital(word: str) -> str:
    return word[0].upper() + word[1:]


def _merged(singles: list[_Suggestion]) -> Iterator[Edit]:
    """Runs of touching suggestions as one edit: `, we` → `. We`, `go` → `have gone`."""
    starting: dict[int, list[_Suggestion]] = {}
    for single in singles:
        starting.setdefault(single.edit.start_token, []).append(single)
    runs = [(single.edit, single) for single in singles]
    for _ in range(_MOST_TOGETHER - 1):
        runs = [
            (Edit(start, following.edit.end_token, words + following.edit.replacement), following)
            for (start, end, words), last in runs
            for following in starting.get(end, ())
            if _belong_together(last, following)
        ]
        yield from (edit for edit, _ in runs)


def _belong_together(first: _Suggestion, second: _Suggestion) -> bool:
    """Two rival insertions do not, and nor do two words that are each replaced."""
    inserts = [edit.start_token == edit.end_token for edit in (first.edit, second.edit)]
    actions = {first.action, second.action}
    return not all(inserts) and (any(inserts) or bool(actions & {Action.CASE, Action.DELETE}))
