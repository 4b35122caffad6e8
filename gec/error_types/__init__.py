"""ERRANT's error types (Bryant, Felice and Briscoe 2017) without spaCy, and their explanations."""

from collections.abc import Iterable, Sequence
from functools import cache

from decoder.edits import Edit
from decoder.lexicon import Lexicon
from gec.error_types.classifier import Classifier, Edited
from gec.error_types.messages import message
from gec.syntax import Parser

__all__ = ["Classifier", "classify", "classify_all", "message"]


def classify(source: Sequence[str], edits: Sequence[Edit]) -> list[str]:
    """The type of each edit to a tokenised sentence, such as `R:VERB:SVA` or `M:DET`."""
    return _shipped().classify(source, edits)


def classify_all(sentences: Iterable[Edited]) -> list[list[str]]:
    """`classify` for many (source, edits) at once, which is faster."""
    return _shipped().classify_all(sentences)


@cache
def _shipped() -> Classifier:
    from gec.model import load_part

    parser = Parser(load_part("default", "syntax"))
    return Classifier(parser, Lexicon(load_part("default", "lexicon")))
