"""What the corrector knows about single words: frequency, case, inflection and spelling."""

from decoder.lexicon.words import Lexicon

__all__ = ["Lexicon"]
