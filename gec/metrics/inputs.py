"""Reading a system's output and its gold, and noticing when they do not belong together."""

import logging
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from decoder.edits import apply_edits
from gec import progress
from gec.corpora.m2 import Annotation, Block, is_source_line, parse_blocks, read_blocks
from gec.errors import InputError
from gec.files import read_lines
from gec.metrics.maxmatch import Matcher

MAX_TOKENS = 2_000
_SUSPICIOUS_SHARE = 0.2
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")

Tokens = tuple[str, ...]

_log = logging.getLogger(__name__)


class Output(NamedTuple):
    """A system's sentences, and its own annotations if it came as M2."""

    sentences: list[Tokens]
    blocks: list[Block] | None = None


class References(NamedTuple):
    """Source sentences, and for each the corrections that are present, by their file's number."""

    sources: list[Tokens]
    corrections: list[dict[int, Tokens]]

    def blocks(self, annotate: Callable[[Tokens, Tokens], list[Annotation]]) -> list[Block]:
        """Return the references as annotations."""
        pairs = zip(progress.track(self.sources, "Aligning"), self.corrections, strict=True)
        return [
            Block(source, {n: annotate(source, target) for n, target in targets.items()}, line)
            for line, (source, targets) in enumerate(pairs, 1)
        ]


def read_gold(path: Path) -> list[Block]:
    """Read an M2 file to score against."""
    gold = read_blocks(path)
    for block in gold:
        check_length(block.source, f"{path}, line {block.line}")
    if strays := [block for block in gold if block.out_of_range]:
        _log.warning(
            "%s: left out %d annotations that point outside their sentence, first under line %d",
            path,
            sum(block.out_of_range for block in strays),
            strays[0].line,
        )
    return gold


def read_references(source_path: Path, reference_paths: Sequence[Path]) -> References:
    """Read parallel files. A blank line in a reference file means that it has none there."""
    sources = _read_plain(source_path)
    if not any(sources):
        raise InputError(f"{source_path}: no sentences")
    while not sources[-1]:
        sources.pop()
    corrections: list[dict[int, Tokens]] = [{} for _ in sources]
    for number, path in enumerate(reference_paths):
        targets = _fit(_read_plain(path), len(sources), path, str(source_path))
        warn_if_unlike(targets, sources, path)
        for source, target, present in zip(sources, targets, corrections, strict=True):
            if target or not source:
                present[number] = target
    if {} in corrections:
        line = corrections.index({}) + 1
        raise InputError(f"{source_path}, line {line}: every reference is blank; give it one")
    return References(sources, corrections)


def aligned_annotations(source: Tokens, target: Tokens) -> list[Annotation]:
    """Return untyped edits from `source` to `target`, such that M2 gives `target` full marks."""
    from decoder.align import align

    annotations = [Annotation(edit, "") for edit in align(source, target)]
    if not annotations:
        return []
    # MaxMatch sees only the cheapest alignments, and the aligner's need not be among them.
    matcher = Matcher(source, target)
    for _ in range(len(source) + 1):
        wanted = [annotation.edit for annotation in annotations]
        proposals = matcher.match(annotations)
        found = [e for p in proposals for e in ([p.edit] if p.edit in wanted else p.changes)]
        if found == wanted:
            break
        annotations = [Annotation(edit, "") for edit in found]
    if [proposal.edit for proposal in proposals] != wanted:
        return [Annotation(proposal.edit, "") for proposal in proposals]
    return annotations


def read_output(path: Path, sources: Sequence[Tokens]) -> Output:
    """Read a system's output for `sources`: one tokenised sentence a line, or M2."""
    lines = list(read_lines(path))
    if not _is_m2(lines, sources[0]):
        sentences = _fit(_tokenise(lines, path), len(sources), path, "the gold")
        warn_if_unlike(sentences, sources, path)
        return Output(sentences)
    blocks = list(parse_blocks(lines, str(path)))
    if len(blocks) != len(sources):
        raise InputError(f"{path} has {len(blocks)} sentences, but the gold has {len(sources)}")
    for number, (block, source) in enumerate(zip(blocks, sources, strict=True), 1):
        if block.source != source:
            raise InputError(
                f"{path}, line {block.line}: sentence {number} is {' '.join(block.source)!r},"
                f" but the gold's is {' '.join(source)!r}"
            )
        if block.out_of_range:
            raise InputError(f"{path}, line {block.line}: an edit points outside the sentence")
    return Output([_corrected(block, path) for block in blocks], blocks)


def check_length(tokens: Tokens, where: str) -> None:
    """Refuse a line that is too long to be a sentence."""
    if len(tokens) > MAX_TOKENS:
        raise InputError(
            f"{where}: {len(tokens):,} tokens is over the limit of {MAX_TOKENS:,};"
            " put one sentence on a line"
        )


def _is_m2(lines: list[str], first_source: Tokens = ()) -> bool:
    first = next((line for line in lines if line.strip()), "")
    return is_source_line(first) and (
        tuple(first.split()[1:]) == first_source
        or any(line.startswith("A ") and line.count("|||") == 5 for line in lines)
    )


def _corrected(block: Block, path: Path) -> Tokens:
    """Apply the edits of a block's first annotator."""
    edits = [annotation.edit for annotation in next(iter(block.annotations.values()))]
    edits.sort(key=lambda edit: edit[:2])
    if any(after.start_token < before.end_token for before, after in pairwise(edits)):
        raise InputError(f"{path}, line {block.line}: the sentence's edits overlap")
    corrected = apply_edits(block.source, edits)
    check_length(corrected, f"{path}, line {block.line}")
    return corrected


def _read_plain(path: Path) -> list[Tokens]:
    lines = list(read_lines(path))
    if _is_m2(lines):
        raise InputError(f"{path} is M2, not one sentence a line; pass it as --gold")
    return _tokenise(lines, path)


def _tokenise(lines: list[str], path: Path) -> list[Tokens]:
    sentences = [tuple(line.split()) for line in lines]
    for line, tokens in enumerate(sentences, 1):
        check_length(tokens, f"{path}, line {line}")
    return sentences


def _fit(sentences: list[Tokens], count: int, path: Path, other: str) -> list[Tokens]:
    """Return `count` sentences. Blank lines after them are fine."""
    if len(sentences) < count or any(sentences[count:]):
        raise InputError(
            f"{path} has {len(sentences)} lines, but {other} has {count} sentences;"
            " each needs one line, even if that is blank"
        )
    return sentences[:count]


def warn_if_unlike(sentences: Sequence[Tokens], sources: Sequence[Tokens], path: Path) -> None:
    """Warn of the slips that spoil a score unnoticed."""
    glued, unrelated, recomposed, requoted = [], [], [], []
    for number, (tokens, source) in enumerate(zip(sentences, sources, strict=True), 1):
        if not tokens or not source or tokens == source:
            continue
        if _is_glued(tokens[-1], source[-1]) or _is_glued(source[-1], tokens[-1]):
            glued.append(number)
        elif tokens[:2] != source[:2] and _is_unrelated(tokens, set(source)):
            unrelated.append(number)
        if not "".join(tokens).isascii() and _is_recomposed(tokens, source):
            recomposed.append(number)
        if not "".join((*tokens, *source)).isascii() and _is_requoted(tokens, source):
            requoted.append(number)
    quoted = sum(map(_has_quotes, sources)) if requoted else 0
    many = _SUSPICIOUS_SHARE * len(sources)
    for numbers, allowed, cause in (
        (glued, many, "are not tokenised like the source: only one splits off punctuation"),
        (unrelated, many, "share few words with the source: the lines may be out of order"),
        (recomposed, 0, "encode accents unlike the source: save both files in Unicode NFC"),
        (requoted, quoted / 2, "have curly quotes for the source's straight ones, or the reverse"),
    ):
        if len(numbers) > allowed:
            message = "%s: %d of %d sentences %s (see sentence %d)"
            _log.warning(message, path, len(numbers), len(sources), cause, numbers[0])


def _is_recomposed(tokens: Tokens, source: Tokens) -> bool:
    forms = {normalize("NFC", token) for token in source}
    return any(normalize("NFC", token) in forms for token in set(tokens).difference(source))


def _is_requoted(tokens: Tokens, source: Tokens) -> bool:
    gone = {token.translate(_STRAIGHT) for token in set(source).difference(tokens)}
    return any(token.translate(_STRAIGHT) in gone for token in set(tokens).difference(source))


def _has_quotes(tokens: Tokens) -> bool:
    return not {"'", '"'}.isdisjoint("".join(tokens).translate(_STRAIGHT))


def _is_unrelated(tokens: Tokens, words: set[str]) -> bool:
    return len(words) > 5 and len(words.intersection(tokens)) < len(words) / 4


def _is_glued(token: str, mark: str) -> bool:
    return mark in (".", "?", "!") and token.endswith(mark) and any(map(str.isalnum, token))
