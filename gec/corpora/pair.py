"""What every corpus reader yields."""

from typing import NamedTuple

from decoder.edits import Edit


class Pair(NamedTuple):
    """A learner's sentence and one correction of it, both in the tokens of `gec.text.tokens`.

    `edits` rebuild `target` from `source`: the annotator's where the corpus has them, else the
    aligner's. `document` names the essay, so that held-out parts never split one; it is empty
    where the corpus does not say.
    """

    source: tuple[str, ...]
    target: tuple[str, ...]
    edits: tuple[Edit, ...]
    document: str = ""
