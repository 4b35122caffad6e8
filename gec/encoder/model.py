"""The trained tagger, ready to read sentences."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from decoder.batch import Batch, expand
from decoder.lexicon import Lexicon
from decoder.strings import unpack
from gec.arrays import Arrays
from gec.encoder.reading import Reading
from gec.encoder.scores import Scores
from gec.encoder.tags import SITES, Tagging
from gec.errors import InputError


class Encoder:
    """`arrays` come from `gec.encoder.training.train`.

    First use fetches the pretrained encoder, or takes it from the folder in `GEC_ENCODER`, and
    prepares it in the user's cache folder, or in `GEC_CACHE`. Later uses need only that cache.
    """

    def __init__(self, arrays: Arrays, lexicon: Lexicon) -> None:
        try:
            from gec.encoder.cache import prepared
            from gec.encoder.runtime import Runtime

            self._runtime = Runtime(prepared(arrays, lexicon))
        except ImportError as error:
            raise InputError(
                f'this model needs the extra "large" ({error}); '
                'in the checkout, pip install ".[large]"'
            ) from error
        self._tagging = Tagging(lexicon)
        self._labels = [unpack(arrays[f"{site}.labels"]) for site in SITES]
        self._numbers = [{label: n for n, label in enumerate(labels)} for labels in self._labels]
        self._barred = lru_cache(maxsize=1 << 14)(self._own_labels)

    def read(self, batch: Batch) -> Reading:
        """Tag every token and gap. A sentence's scores do not depend on the rest of the batch."""
        text = [batch.words[token] for token in batch.tokens.tolist()]
        sentences = [text[start:end] for start, end in zip(batch.starts, batch.ends, strict=True)]
        barred = [self._barred(word.lower()) for word in batch.words[: batch.tokens.max() + 1]]
        bounds = np.cumsum([0, *map(len, barred)])
        flat = np.array([label for labels in barred for label in labels], np.int64)

        def parts() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
            for sites, actions, labels in self._runtime.run(sentences, (2 * batch.starts).tolist()):
                words = batch.tokens[sites // 2] * (sites % 2)
                rows, items = expand(bounds[words], bounds[words + 1])
                labels[rows, flat[items]] = -np.inf
                yield sites, actions, labels

        scores = Scores(2 * len(text), parts())
        return Reading(batch, text, scores, self._labels, self._numbers, self._tagging)

    def _own_labels(self, word: str) -> list[int]:
        """The labels that `WRITE` never puts in place of `word`: itself and its other forms."""
        numbers = self._numbers[SITES.index("token")]
        return [numbers[form] for form in (word, *self._tagging.forms(word)) if form in numbers]
