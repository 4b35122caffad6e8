"""What the corrector knows about single words: frequency, case, inflection and spelling."""

from gec.lexicon.words import Lexicon

__all__ = ["Lexicon"]
