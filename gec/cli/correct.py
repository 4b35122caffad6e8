"""`gec correct`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from gec.cli import destinations
from gec.cli.loading import load_corrector
from gec.cli.marking import Run, mention_passed_over
from gec.cli.options import Encoding, Jobs, ModelName, Scheduler, Tokenized
from gec.cli.review import Review, wants_colour
from gec.cli.selecting import MinConfidence, Only, Rerank, Skip, Words, selection
from gec.documents.document import correct_documents
from gec.documents.folders import find_sources
from gec.documents.opening import Opener, inner_suffix, may_be_word
from gec.errors import InputError
from gec.files import STDIN
from gec.output.formats import SUFFIXES, Format, Writer

_option = partial(typer.Option, rich_help_panel="Output")


def correct(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Text, Markdown or Word files, or folders of them. Default: standard input.",
            readable=False,  # An unreadable file must not stop the others.
        ),
    ] = None,
    format: Annotated[
        Format | None, _option(help="Default: text, or what the suffix of -o implies.")
    ] = None,
    output: Annotated[
        str | None,
        _option("-o", "--output", metavar="PATH", help="A file, or a folder to mirror the input."),
    ] = None,
    in_place: Annotated[bool, _option("--in-place", help="Replace the input files.")] = False,
    hints: Annotated[
        bool, _option("--hints", help="In Word and HTML, mark errors but withhold the answers.")
    ] = False,
    explain: Annotated[
        bool, _option("--explain", help="Show the hypotheses and the features that decided.")
    ] = False,
    interactive: Annotated[
        bool, _option("--interactive", "-i", help="Accept or reject each edit.")
    ] = False,
    check: Annotated[
        bool, _option("--check", help="List the errors, and exit with 1 if there are any.")
    ] = False,
    words: Words = None,
    min_confidence: MinConfidence = 0.0,
    only: Only = None,
    skip: Skip = None,
    rerank: Rerank = True,
    model: ModelName = "default",
    tokenized: Tokenized = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Read text as Markdown, whatever its name.")
    ] = False,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Correct essays. Outside its edits, the text comes back byte for byte.

    With -o marked.docx, a Word file gets tracked changes and comments.
    """
    paths = paths or [STDIN]
    target = STDIN if output is None else Path(output)
    to_screen = target == STDIN and not in_place
    format = format or _default_format(paths, target, explain or (check and to_screen))
    if format == Format.DIFF and to_screen and sys.stdout.isatty():
        format = Format.WORDS
    _refuse(
        (in_place and output is not None, "give --in-place or -o, not both"),
        (in_place and STDIN in paths, "--in-place needs files, not standard input"),
        (in_place and format != Format.TEXT, "--in-place writes corrected copies, no other format"),
        (words == STDIN and STDIN in paths, "standard input can be read only once"),
        (interactive and STDIN in paths, "--interactive needs files, as it reads your answers"),
        (
            interactive and (explain or format == Format.M2),
            "--interactive is not for M2 or --explain",
        ),
        (
            explain and format not in (Format.LIST, Format.JSON),
            "--explain takes no --format but json",
        ),
        (
            hints and format != Format.HTML and (to_screen or format != Format.TEXT),
            "--hints needs a Word file and -o FILE.docx, or --format html",
        ),
    )

    run = Run(Review() if interactive else None)
    sources, passed_over = find_sources(paths, run.fail)
    mention_passed_over(passed_over)
    several = len(paths) > 1 or [source.path for source in sources] != paths
    targets: dict[str, Path] = {}
    if in_place:
        targets = {str(source.path): source.path for source in sources}
    elif output is not None and destinations.is_folder(output, format, several):
        targets = destinations.mirrored(target, sources, format)
    else:
        destinations.check_file_name(target, together=several)
        targets = {} if several else {str(paths[0]): target}
    if not in_place:
        inputs = [source.path for source in sources] + ([words] if words else [])
        destinations.check_targets([target, *targets.values()], inputs)

    settings = selection(words, only, skip)
    writer = Writer(format, hints, to_screen and wants_colour(sys.stdout), headings=not targets)
    documents = run.read(sources, Opener(encoding, tokenized, markdown), writer, targets)
    first = next(documents, None)
    if first is None:
        raise typer.Exit(2)
    corrector = load_corrector(
        model,
        rerank=rerank,
        min_confidence=min_confidence,
        jobs=jobs,
        scheduler=scheduler,
        **settings,
    )
    if explain:
        writer = replace(writer, explain=partial(corrector.explain, tokenized=tokenized))
    # Classifying edits takes time, so it is left out where nobody would see the types.
    untyped = format in (Format.TEXT, Format.DIFF, Format.WORDS) and not interactive
    maybe_word = not to_screen and any(may_be_word(source.path) for source in sources)
    corrected = run.watch(
        correct_documents(
            corrector,
            chain([first], documents),
            tokenized=tokenized,
            explain=maybe_word or not untyped,
        ),
        len(sources),
    )
    if targets:
        run.write_each(corrected, writer, targets)
    else:
        run.write_together(corrected, writer, target)
    if run.failures or (check and run.edits):
        raise typer.Exit(2 if run.failures else 1)


def _default_format(paths: Sequence[Path], target: Path, listing: bool) -> Format:
    suffix = inner_suffix(target)
    if suffix in SUFFIXES and suffix != inner_suffix(paths[0]):
        return SUFFIXES[suffix]
    return Format.LIST if listing else Format.TEXT


def _refuse(*rules: tuple[bool, str]) -> None:
    for broken, message in rules:
        if broken:
            raise InputError(message)
