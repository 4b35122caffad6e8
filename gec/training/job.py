"""What every stage of a training run is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import lm
from gec.arrays import Arrays, load_arrays, save_arrays
from gec.parallel import Workers
from gec.training.cache import Cache
from gec.training.recipe import Recipe


@dataclass
class Job:
    """`say` takes the lines of the run's report. `keys` names what each stage was made from."""

    recipe: Recipe
    data: Path
    cache: Cache
    workers: Workers
    say: Callable[[str], None]
    keys: dict[str, object] = field(default_factory=dict)

    def arrays(self, name: str, inputs: object, build: Callable[[], Arrays]) -> Arrays:
        """The arrays that `build` returns, from the cache if these `inputs` were seen before."""
        folder = self.cache.stage(name, inputs, lambda spare: save_arrays(spare, build()))
        self.keys[name] = folder
        return load_arrays(folder)

    def language_model(self, name: str, inputs: object, build: Callable[[], lm.Model]) -> lm.Model:
        """The same for an n-gram model."""
        folder = self.cache.stage(name, inputs, lambda spare: build().save(spare / "model.lm"))
        self.keys[name] = folder
        return lm.Model.open(folder / "model.lm")

    def made_from(self, *names: str) -> list[object]:
        """Inputs that stand for the stages `names`, where this run has them."""
        return [self.keys.get(name) for name in names]
