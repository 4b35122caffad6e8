"""Edits as LanguageTool's matches, whose offsets count UTF-16 code units."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from gec.correction import Correction
from gec.documents.masking import Masked
from gec.output.wording import context
from gec.type_names import category, type_name

_GRAMMAR = "GRAMMAR", "Grammar", "grammar"
_CATEGORIES = {
    "SPELL": ("TYPOS", "Possible Typo", "misspelling"),
    "PUNCT": ("PUNCTUATION", "Punctuation", "typographical"),
    "ORTH": ("CASING", "Capitalization", "typographical"),
}
_LONGEST_SENTENCE = 2000


def matches(text: Masked, correction: Correction) -> Iterator[dict[str, Any]]:
    """Sorted and disjoint. None is empty, as an editor must have something to underline."""
    source = text.source
    sentences = [passage for passage, _ in correction.sentences]
    position = offset = 0
    for edit, (start, end) in zip(correction.edits, text.anchors(correction.edits), strict=True):
        offset += _units(source[position:start])
        position, marked = start, source[start:end]
        found = bisect_right(sentences, edit.start, key=lambda passage: passage.start_char)
        sentence = sentences[max(0, found - 1)]
        last = min(sentence.end_char, sentence.start_char + _LONGEST_SENTENCE)
        before, after = context(source, start, end)
        group, group_name, issue = _CATEGORIES.get(category(edit.type), _GRAMMAR)
        yield {
            "message": edit.message,
            "shortMessage": type_name(edit.type),
            "offset": offset,
            "length": _units(marked),
            "replacements": [
                {"value": source[start : edit.start] + words + source[edit.end : end]}
                for words in (edit.replacement, *edit.alternatives)
            ],
            "context": {
                "text": before + marked.replace("\r", " ").replace("\n", " ") + after,
                "offset": _units(before),
                "length": _units(marked),
            },
            "sentence": source[sentence.start_char : last],
            "type": {"typeName": "UnknownWord" if group == "TYPOS" else "Other"},
            "rule": {
                "id": f"GEC_{edit.type.replace(':', '_')}",
                "description": type_name(edit.type),
                "issueType": issue,
                "category": {"id": group, "name": group_name},
            },
            "ignoreForIncompleteSentence": False,
            "contextForSureMatch": 0,
        }


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
