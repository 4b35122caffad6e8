"""The sentences of each training stage, as a recipe describes them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random

from gec.corpora.corruption import ErrorModel
from gec.corpora.distant import DistantErrors
from gec.encoder.recipe import Round
from gec.errors import InputError
from gec.training.examples import Example

_LENGTHS = range(6, 33)
_DRAWS_PER_SENTENCE = 100


def stages_of(
    settings: Round,
    error_rate: float,
    corpora: Mapping[str, Sequence[Example]],
    texts: Sequence[Path],
    distant: DistantErrors,
    seed: int,
) -> list[list[Example]]:
    """Draw from `corpora`, keyed by their paths in the recipe, and from the tokenised `texts`.

    Synthetic errors imitate those of the last stage that has pairs.
    """
    random = Random(seed)
    names = dict.fromkeys(name for stage in settings.stages for name in stage.pairs)
    if unknown := [name for name in names if name not in corpora]:
        raise InputError(
            f"[encoder] names {', '.join(unknown)}, which no [[pairs]] has as its path"
        )
    # A corpus is dealt out like cards, so that partial passes in two stages do not overlap.
    decks = {name: cycle(random.sample(corpora[name], len(corpora[name]))) for name in names}
    errors = None
    if any(stage.synthetic_sentences or stage.varied for stage in settings.stages):
        last = next((stage.pairs for stage in reversed(settings.stages) if stage.pairs), corpora)
        errors = ErrorModel(example.pair() for name in last for example in corpora[name])
    stages = []
    for stage in settings.stages:
        examples = [
            example
            for name, passes in stage.pairs.items()
            for example in islice(decks[name], round(passes * len(corpora[name])))
            if example.references[0] or random.random() < stage.unchanged
        ]
        if errors and stage.varied:
            examples = [
                Example.of(errors.vary(e.pair(), random)) if random.random() < stage.varied else e
                for e in examples
            ]
        for tokens in _plain(texts, stage.correct_sentences, random):
            examples.append(Example(tokens, ((),), ""))
        for tokens in _plain(texts, stage.synthetic_sentences, random):
            assert errors
            examples.append(Example.of(errors.corrupt(tokens, random, error_rate)))
        plain = _plain(texts, stage.distant_sentences * _DRAWS_PER_SENTENCE, random)
        twins = filter(None, (distant(tokens, random) for tokens in plain))
        examples += map(Example.of, islice(twins, stage.distant_sentences))
        stages.append(examples)
    return stages


def _plain(texts: Sequence[Path], count: int, random: Random) -> Iterator[tuple[str, ...]]:
    """Whole sentences of moderate length, from random places in random texts."""
    for _ in range(count):
        for _ in range(_DRAWS_PER_SENTENCE if texts else 0):
            path = random.choice(texts)
            with path.open("rb") as stream:
                stream.seek(random.randrange(path.stat().st_size + 1))
                stream.readline()
                tokens = tuple(stream.readline().decode().split())
            if len(tokens) in _LENGTHS and tokens[0][0].isupper() and tokens[-1] in '.?!"':
                yield tokens
                break
        else:
            raise InputError("the encoder's stages need [[text]] that holds whole sentences")
