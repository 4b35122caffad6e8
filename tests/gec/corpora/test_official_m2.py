"""Raw essays with offsets against the official M2 that was made from them."""

import json
from collections import defaultdict
from itertools import accumulate, groupby
from unicodedata import normalize

import pytest

from gec.corpora import essays
from gec.corpora.reading import Corpus
from gec.text.tokens import tokenize

# Raw files, their M2, and the share of stretches that may differ for a reason other than an edit
# across sentences. docs/corpora.md lists those reasons.
CORPORA = [
    ("conll13/official.sgml", "conll13/official-preprocessed.m2", 0.004),
    ("conll14/official-2014.0.sgml", "conll14/official-2014.0.m2", 0.004),
    ("wi+locness/json/[ABC].train.json", "wi+locness/m2/ABC.train.gold.bea19.m2", 0.004),
    ("fce/json/fce.train.json", "fce/m2/fce.train.rebuilt.m2", 0.004),
]


def letters(tokens):
    return sum(character.isascii() and character.isalnum() for character in "".join(tokens))


def sentences(paths):
    """Each sentence with its first correction, and how many letters precede its end."""
    records = [r for path in paths for r in Corpus(path).records(None, own_tokens=False)]
    pairs = [(record.source, next(iter(record.corrections.values()))) for record in records]
    return pairs, list(accumulate(letters(source) for source, _ in pairs))


def stretches(pairs, ends, shared):
    """The corrected text, without spaces, between the sentence ends that both sides have."""
    texts = dict.fromkeys(sorted(shared), "")
    remaining = iter(texts)
    stop = -1
    for (_, correction), end in zip(pairs, ends, strict=True):
        if end > stop:
            stop = next(remaining)
        texts[stop] += "".join(correction.target)
    plain = str.maketrans({"–": "-", "—": "-", "`": "'"})
    return {
        end: normalize("NFKC", text).translate(plain).replace("''", '"')
        for end, text in texts.items()
    }


def differences(raw, m2):
    """Count the stretches and those that differ; return those that no crossing edit explains."""
    (ours, our_ends), (theirs, their_ends) = sentences(raw), sentences([m2])
    assert our_ends[-1] == their_ends[-1]
    shared = set(our_ends) & set(their_ends)
    left, right = stretches(ours, our_ends, shared), stretches(theirs, their_ends, shared)
    official = set(their_ends)
    crossed = set()
    for (source, correction), end in zip(ours, our_ends, strict=True):
        for first, last, _ in correction.edits:
            start = end - letters(source)
            inside = (start + letters(source[:at]) for at in range(first + 1, last))
            if any(at in official and start < at < end for at in inside):
                crossed.add(min(at for at in shared if at >= end))
    # Neighbours are compared together: a quote between two sentences may go with either.
    differing = []
    for same, run in groupby(left, key=lambda end: left[end] == right[end]):
        ends = list(run)
        texts = ["".join(side[end] for end in ends) for side in (left, right)]
        if not same and texts[0] != texts[1]:
            differing.append((crossed.isdisjoint(ends), texts))
    return len(shared), len(differing), [texts for other, texts in differing if other]


@pytest.mark.parametrize(("raw", "m2", "share"), CORPORA)
def test_raw_essays_give_the_corrected_text_of_the_official_m2(
    corpora, monkeypatch, raw, m2, share
):
    # The official scripts drop an edit whose span, as the annotator drew it, crosses sentences.
    monkeypatch.setattr(essays, "trimmed", lambda source, edit: edit)
    total, _, unexplained = differences(sorted(corpora.glob(raw)), corpora / m2)
    assert len(unexplained) <= share * total, unexplained[:5]


def test_essays_equal_their_edits_applied_to_the_characters(corpora):
    path = corpora / "wi+locness/json/A.train.json"
    corrected = defaultdict(str)
    for record in Corpus(path).records(None):
        corrected[record.document] += "".join(record.corrections[0].target)
    for line in path.read_bytes().splitlines():
        essay = json.loads(line)
        text = essay["text"]
        for start, end, correction in reversed(essay["edits"][0][1]):
            if correction is not None:
                text = text[:start] + correction + text[end:]
        assert corrected[essay["id"]] == "".join(tokenize(text))
