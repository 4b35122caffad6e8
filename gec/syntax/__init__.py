"""A part-of-speech tagger and dependency parser for learner text, and the cues that they give."""

from gec.syntax.parser import Parse, Parser
from gec.syntax.tagset import LABELS, TAGS

__all__ = ["LABELS", "TAGS", "Parse", "Parser"]
