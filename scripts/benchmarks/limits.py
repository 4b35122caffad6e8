"""Awkward and very large inputs."""

from argparse import Namespace
from itertools import cycle

from benchmarks.inputs import essays
from benchmarks.measuring import GEC, measure, show


def run(args: Namespace) -> None:
    """The large file has 100 bytes for each of `--words`: 100 MB by default."""
    texts = essays(args.corpora)
    words = [word.lower() for text in texts[:1000] for word in text.split() if word.isalpha()]
    inputs = {
        "100,000 words with no full stop": " ".join(words[:100_000]),
        "a word of a million letters": "abcdefghij" * 100_000,
        "100,000 commas": "," * 100_000,
        "100,000 commas and spaces": ", " * 100_000,
    }
    path = args.scratch / "input.txt"
    for name, text in inputs.items():
        path.write_text(text, "utf-8")
        show(name, measure(*GEC, "correct", path, "--jobs", 1))
    with path.open("w", encoding="utf-8") as stream:
        for text in cycle(texts):
            stream.write(f"{text}\n\n")
            if stream.tell() >= 100 * args.words:
                break
    show(f"{path.stat().st_size / 1e6:.0f} MB", measure(*GEC, "correct", path, "--jobs", 1))
