"""`gec train`."""

from pathlib import Path
from typing import Annotated

import typer

from gec.cli.options import Jobs, Scheduler
from gec.cli.printing import say
from gec.errors import InputError
from gec.saving import check_output


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe, such as configs/lang8.toml.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The model folder to write.")],
    data: Annotated[
        Path, typer.Option(help="The folder that the recipe's paths start from.")
    ] = Path(),
    cache: Annotated[
        Path | None, typer.Option(help="Where finished stages are kept. Default: OUTPUT.cache")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train a whole model. Run it again to resume, or after changing the recipe."""
    from gec.model import check_replaceable
    from gec.parallel import Workers
    from gec.training import run
    from gec.training.cache import Cache
    from gec.training.job import Job
    from gec.training.recipe import read_recipe

    settings = read_recipe(recipe, data)
    check_output(output, [])
    check_replaceable(output)
    whole = output.resolve()
    cache = (cache or whole.with_name(f"{whole.name}.cache")).resolve()
    if cache.is_relative_to(whole):
        raise InputError(f"{cache}: the cache cannot be in the model's folder; choose another")
    run.train(Job(settings, data, Cache(cache), Workers(jobs, scheduler), say)).save(output)
    say(f"Wrote {output}. Delete {cache} once you no longer need to retrain.")
