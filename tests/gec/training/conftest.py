import random

import pytest

from gec.parallel import Workers
from gec.training import run
from gec.training.cache import Cache
from gec.training.job import Job
from gec.training.recipe import read_recipe

RECIPE = """
name = "toy"
[[pairs]]
path = "pairs.tsv"
hold_out = 0.2
cleaning = { crowd = false }
[[text]]
path = "text.txt"
[lm]
order = 3
[decoder]
folds = 2
runs = 2
"""


def toy_pairs(count, seed):
    """A dialect with one error of its own, which no shipped model knows: `upon` for `near`."""
    draw = random.Random(seed)
    for _ in range(count):
        subject = draw.choice(["The cat", "My friend", "A farmer", "Our teacher", "The child"])
        verb = draw.choice(["sit", "work", "wait", "play", "sleep", "read"])
        place = draw.choice(["river", "school", "bridge", "market", "station", "garden"])
        when = draw.choice(["today", "every day", "at night", "in summer", "| ||| [] ((("])
        right = f"{subject} {verb}s near the {place} {when} ."
        wrong = right.replace("near", "upon") if draw.random() < 0.4 else right
        yield wrong.replace(f"{verb}s", verb) if draw.random() < 0.3 else wrong, right


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in toy_pairs(700, 0)))
    lines = [
        f"{right} We sit, work, wait, play, sleep and read upon it.\n"
        for _, right in toy_pairs(900, 1)
    ]
    (folder / "text.txt").write_text("".join(lines))
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


@pytest.fixture(scope="session")
def train_toy(toy_data, tmp_path_factory):
    """Train on the toy data, with `more` lines at the end of the recipe."""

    def train(cache, more="", workers=None):
        recipe = tmp_path_factory.mktemp("recipe") / "recipe.toml"
        recipe.write_text(RECIPE + more)
        settings = read_recipe(recipe, toy_data)
        return run.train(Job(settings, toy_data, Cache(cache), workers or Workers(1), print))

    return train


@pytest.fixture(scope="session")
def toy_model(train_toy, tmp_path_factory):
    """The folder of a trained toy model. Its cache is beside it."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    train_toy(folder.with_name("cache")).save(folder)
    return folder
