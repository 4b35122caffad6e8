"""The size of a corpus, and what its correctors changed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from gec.corpora.record import Record


@dataclass
class Stats:
    """Counts over kept pairs. `tokens` counts a sentence once for each correction."""

    documents: int = 0
    sentences: int = 0
    pairs: int = 0
    changed: int = 0
    tokens: int = 0
    operations: Counter[str] = field(default_factory=Counter)
    edits: Counter[tuple[str, str]] = field(default_factory=Counter)
    native_languages: Counter[str] = field(default_factory=Counter)


def corpus_stats(records: Iterable[Record]) -> Stats:
    """Count the records of one corpus."""
    stats = Stats()
    documents = set()
    for record in records:
        source = record.source
        documents.add(record.document)
        stats.sentences += 1
        for correction in record.corrections.values():
            stats.pairs += 1
            stats.changed += correction.target != source
            stats.tokens += len(source)
            if record.native_language:
                stats.native_languages[record.native_language] += 1
            for start, end, new in correction.edits_from(source):
                stats.operations["insert" if start == end else "replace" if new else "delete"] += 1
                stats.edits[" ".join(source[start:end]), " ".join(new)] += 1
    stats.documents = len(documents - {""})
    return stats
