"""`gec lm`: train, compare, convert and query n-gram language models."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gec import progress
from gec.cli.options import Encoding, Tokenized
from gec.cli.printing import print_lines, table
from gec.errors import InputError
from gec.files import COMPRESSED, STDIN, read_lines
from gec.saving import check_output, replacing, writing_text

if TYPE_CHECKING:
    import lm

app = typer.Typer(help="Train, compare and query n-gram language models.", no_args_is_help=True)

_PASSAGE_CHARACTERS = 1 << 16

Texts = Annotated[list[Path], typer.Argument(metavar="TEXT...", help="Training texts.")]
Text = Annotated[Path, typer.Argument(metavar="[TEXT]", help="The text to score; `-` is stdin.")]
File = Annotated[
    Path, typer.Argument(metavar="FILE", help="Our model, an ARPA file or a KenLM binary.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", help="The model file. A name with .arpa gets ARPA.")
]
Order = Annotated[int, typer.Option(help="The length of the longest n-grams.")]
Dev = Annotated[
    Path | None, typer.Option(help="Held-out text, to fit the smoother and weight the texts.")
]
LexiconSize = Annotated[int | None, typer.Option(help="Keep this many words, the commonest.")]
MinWordCount = Annotated[int, typer.Option(help="Keep only words seen this often.")]
Lexicon = Annotated[Path | None, typer.Option(help="Keep only the words in this file.")]
Bits = Annotated[int, typer.Option(help="Bits for each stored number, from 4 to 32.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


@app.command()
def train(
    texts: Texts,
    output: Output,
    order: Order = 3,
    smoothing: Annotated[
        str,
        typer.Option(
            help="mle, add-lambda, interpolation, backoff, good-turing, witten-bell, kneser-ney "
            "or modified-kneser-ney."
        ),
    ] = "modified-kneser-ney",
    parameters: Annotated[
        list[float] | None,
        typer.Option("--lambda", "--discount", help="Set the smoother. Repeat for each discount."),
    ] = None,
    dev: Dev = None,
    weights: Annotated[
        list[float] | None, typer.Option("--weight", help="Set a text's weight. Repeat for each.")
    ] = None,
    lexicon_size: LexiconSize = None,
    min_word_count: MinWordCount = 1,
    lexicon: Lexicon = None,
    min_counts: Annotated[
        list[int] | None,
        typer.Option("--min-count", help="Drop rarer n-grams. Repeat for orders 2, 3 and so on."),
    ] = None,
    max_megabytes: Annotated[
        float | None, typer.Option(help="Drop the least useful n-grams to fit this size.")
    ] = None,
    bits: Bits = 32,
    tokenized: Tokenized = False,
    encoding: Encoding = None,
) -> None:
    """Train a model, and print what it holds."""
    import lm

    _check_inputs([*texts, dev, lexicon], output)
    if max_megabytes is not None and not 0 < max_megabytes < 1e9:
        raise InputError(f"--max-megabytes must be a positive size, not {max_megabytes:g}")
    with _reported():
        model = lm.train(
            [_sentences(path, tokenized, encoding) for path in texts],
            order=order,
            smoothing=smoothing,
            parameters=parameters or None,
            dev=_sentences(dev, tokenized, encoding) if dev else None,
            weights=weights or None,
            lexicon_size=lexicon_size,
            min_word_count=min_word_count,
            lexicon=read_lines(lexicon, encoding) if lexicon else None,
            min_counts=min_counts or (),
            max_bytes=None if max_megabytes is None else math.ceil(max_megabytes * 1e6),
            bits=bits,
            progress=progress.report,
        )
        _save(model, output)
    if output != STDIN:
        print_lines(_summary(model, texts))


@app.command()
def compare(
    texts: Texts,
    test: Annotated[
        Path | None, typer.Option(help="The text to measure on.", show_default="the dev text")
    ] = None,
    dev: Dev = None,
    order: Order = 3,
    lexicon_size: LexiconSize = None,
    min_word_count: MinWordCount = 1,
    lexicon: Lexicon = None,
    tokenized: Tokenized = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Train with every smoother, and print a table of their perplexities."""
    import lm

    _check_inputs([*texts, test, dev, lexicon])
    if not (measured := test or dev):
        raise InputError("name a text to measure on, with --test or --dev")
    paths = dict.fromkeys(filter(None, (measured, dev, *texts)))
    lines = {
        path: list(progress.track(_sentences(path, tokenized, encoding), f"Reading {path.name}"))
        for path in paths
    }
    words = list(read_lines(lexicon, encoding)) if lexicon else None
    results = {}
    with _reported():
        for name in lm.SMOOTHERS:
            results[name] = lm.train(
                [lines[path] for path in texts],
                order=order,
                smoothing=name,
                dev=lines[dev] if dev else None,
                lexicon_size=lexicon_size,
                min_word_count=min_word_count,
                lexicon=words,
                progress=progress.report,
            ).perplexity(lines[measured])
    _print_perplexities(results, "smoothing", as_json)


@app.command()
def perplexity(
    file: File,
    text: Text = STDIN,
    tokenized: Tokenized = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print the perplexity of a text, with its numbers of tokens and unknown words."""
    from gec.language_models import open_scorer

    _check_inputs([file, text])
    with _reported():
        model = open_scorer(file)
        result = model.perplexity(progress.track(_sentences(text, tokenized, encoding), "Scoring"))
    _print_perplexities({str(file): result}, "model", as_json)


@app.command()
def score(
    file: File,
    text: Text = STDIN,
    tokenized: Tokenized = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print each sentence's log10 probability. JSON adds that of each token."""
    from gec.language_models import open_scorer

    _check_inputs([file, text])
    with _reported():
        print_lines(_score_lines(open_scorer(file), _sentences(text, tokenized, encoding), as_json))


@app.command()
def convert(file: File, output: Output, bits: Bits = 32) -> None:
    """Import an ARPA file, or export a model as one."""
    from gec.language_models import open_model

    _check_inputs([file], output)
    with _reported():
        model = open_model(file, bits)
        if bits not in (32, model.info["bits"]):
            raise InputError("--bits applies only when an ARPA file is imported")
        _save(model, output)


@contextmanager
def _reported() -> Iterator[None]:
    from gec.language_models import as_input_errors

    try:
        with as_input_errors():
            yield
    except MemoryError as error:
        raise InputError("out of memory; lower --order or use less text") from error


def _check_inputs(paths: Iterable[Path | None], output: Path | None = None) -> None:
    """Refuse now what would otherwise fail, or do harm, after the long work."""
    inputs = list(filter(None, paths))
    if inputs.count(STDIN) > 1:
        raise InputError("standard input can be read only once")
    for path in filter(None, (*inputs, output)):
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
    for path in set(inputs) - {STDIN}:
        path.stat()
    if output:
        check_output(output, inputs)
        if not _is_arpa(output) and output.exists() and not output.is_file():
            raise InputError(f"{output}: a model must be saved as a regular file")
        if not _is_arpa(output) and output.suffix.lower() in COMPRESSED:
            raise InputError(f"{output}: only ARPA files are compressed; end the name in .lm")


def _sentences(path: Path, tokenized: bool, encoding: str | None) -> Iterator[str]:
    """Stream a file as lines with spaces between tokens."""
    lines = read_lines(path, encoding)
    if tokenized:
        return lines
    from gec.text.sentences import tokenized_sentences

    return (" ".join(tokens) for text in _passages(lines) for tokens in tokenized_sentences(text))


def _passages(lines: Iterable[str]) -> Iterator[str]:
    """Join lines into pieces of moderate size, cut where a sentence ends if there is one."""
    passage: list[str] = []
    size = 0
    for line in lines:
        passage.append(line)
        size += len(line) + 1
        can_end = not line.strip() or line.endswith((".", "?", "!"))
        if size > _PASSAGE_CHARACTERS * (1 if can_end else 16):
            yield "\n".join(passage)
            passage, size = [], 0
    yield "\n".join(passage)


def _is_arpa(path: Path) -> bool:
    return path == STDIN or ".arpa" in (path.suffix.lower(), Path(path.stem).suffix.lower())


def _save(model: "lm.Model", output: Path) -> None:
    if _is_arpa(output):
        with writing_text(output) as stream:
            stream.writelines(model.arpa(progress.report))
    else:
        with replacing(output) as spare:
            model.save(spare)


def _summary(model: "lm.Model", texts: Sequence[Path]) -> Iterator[str]:
    info = model.info
    yield f"{info['smoothing']}, {info['tokens']:,} tokens, {model.counts[0] - 1:,} types"
    for order, (count, values) in enumerate(zip(model.counts, info["parameters"], strict=True), 1):
        yield "  ".join([f"{order}-grams: {count:,}", *(f"{value:.4g}" for value in values)])
    for path, weight in zip(texts, info.get("weights", ()), strict=False):
        yield f"weight {weight:.4g}: {path}"


def _score_lines(model: "lm.Scorer", lines: Iterable[str], as_json: bool) -> Iterator[str]:
    for text, logprobs, oov in model.explain(lines):
        total = sum(logprobs)
        if as_json:
            counts = {"tokens": len(logprobs), "oov": oov}
            yield _json({"text": text, "log10": total, **counts, "token_log10": logprobs})
        else:
            yield f"{total:.4f}\t{text}"


def _print_perplexities(results: dict[str, "lm.Perplexity"], key: str, as_json: bool) -> None:
    if as_json:
        print_lines(_json({key: name, **result._asdict()}) for name, result in results.items())
        return
    rows = [
        (name, f"{r.perplexity:.2f}", f"{r.perplexity_without_oov:.2f}", r.tokens, r.oov)
        for name, r in results.items()
    ]
    print_lines([table([(key, "perplexity", "without unknown", "tokens", "unknown"), *rows])])


def _json(value: Any) -> str:
    """Write JSON, with infinity as 1e999: valid, and read back as infinity."""
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}": {_json(item)}' for key, item in value.items()) + "}"
    text = json.dumps(value, ensure_ascii=False)
    return text if isinstance(value, str) else text.replace("Infinity", "1e999")
