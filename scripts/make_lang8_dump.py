"""Write a dump in Lang-8's raw format, with the real one's dirt, to try training at its size.

    python scripts/make_lang8_dump.py --corpus CORPUS --text TEXT... --pairs 630117 -o dump.dat

Sentences of the plain text get the errors of the real corpus. Without --text, the corpus's own
pairs are written. Default cleaning keeps exactly --pairs distinct pairs; the dirt comes on top.
"""

import argparse
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import Any

from gec.corpora.cleaning import Cleaner, Cleaning
from gec.corpora.corruption import ErrorModel, clean_sentences, corrupt
from gec.corpora.lang8 import read_dump
from gec.corpora.pair import Pair
from gec.corpora.reading import read_pairs
from gec.corpora.record import CorpusFile, Record
from gec.corpora.report import Report
from gec.errors import InputError
from gec.files import read_lines
from gec.parallel import batched
from gec.saving import refuse_overwriting, writing_text

SENTENCES_PER_ENTRY = 10
NATIVE_LANGUAGES = ["Japanese"] * 6 + ["Korean", "Traditional Chinese", "Portuguese(Brazil)"]
STYLES = ["f-red", "f-blue", "f-bold", "赤", "青"]
COMMENTS = ["(sounds more natural)", "This is how we say it.", "<- check the tense", "(自然です)"]
PRAISE = ["OK", "Good!", "[f-blue]Perfect![/f-blue]"]
FOREIGN = ["今日は雨でした。", "오늘은 비가 왔어요.", "Hoy no he ido a la escuela.", "Я учу язык."]
REWRITE = "Honestly, nobody would ever put things quite like that around here."
_TIGHT = re.compile(r" (?=(?:[.,;:!?%)]|n't|'(?:s|m|d|re|ve|ll))(?: |$))|(?<=[($]) ")


def untokenized(tokens: Iterable[str]) -> str:
    """Text as a person would type it."""
    return _TIGHT.sub("", " ".join(tokens)).replace(" - ", "-")


def marked_up(pair: Pair, random: Random) -> str:
    """The correction with its changes coloured, struck out, nested, or started inside a word."""
    pieces: list[str] = []
    position = 0
    for start, end, replacement in pair.edits:
        old, new = " ".join(pair.source[start:end]), " ".join(replacement)
        pieces += pair.source[position:start]
        style = random.choice(STYLES)
        struck = f"[sline]{old}[/sline]" if old and random.random() < 0.5 else ""
        if struck and random.random() < 0.3:
            struck = f"[f-red]{struck}[/f-red]"
        stem = old if not struck and new.startswith(old) else ""
        if piece := struck + (f"{stem}[{style}]{new[len(stem) :]}[/{style}]" if new else ""):
            pieces.append(piece)
        position = end
    return untokenized([*pieces, *pair.source[position:]])


def corrections(pair: Pair, random: Random, second: bool) -> list[str]:
    """What correctors write under a sentence. With `second`, another may correct it differently."""
    if not pair.edits:
        return [random.choice(PRAISE)] if random.random() < 0.05 else []
    text = marked_up(pair, random)
    written = [f"{text} {random.choice(COMMENTS)}" if random.random() < 0.08 else text]
    if second and len(pair.edits) > 1 and random.random() < 0.1:
        written.append(marked_up(pair._replace(edits=pair.edits[:-1]), random))
    if random.random() < 0.12:
        middle = len(pair.target) // 2
        head, tail = untokenized(pair.target[:middle]), untokenized(pair.target[middle:])
        dirt = [
            text,
            REWRITE,
            random.choice(FOREIGN),
            f"{head} quite/rather {tail}",
            f"{head} quite or rather {tail}",
            f"...{' '.join(pair.target[middle : middle + 2])}...",
            f"[sline]{text}",
            f"[f-red]{text}",
            f"[sline]{untokenized(pair.source)}[/sline]",
        ]
        written.append(random.choice(dirt))
    return written


def entry(number: int, pairs: Sequence[Pair], random: Random, second: bool) -> list[Any]:
    """One journal entry by a learner of English."""
    sentences = [untokenized(pair.source) for pair in pairs]
    written = [corrections(pair, random, second) for pair in pairs]
    if random.random() < 0.1:
        sentences[0] = sentences[0].replace(" ", random.choice("\t\v\r\u2028"), 1)
    if random.random() < 0.1:
        sentences.append(random.choice(FOREIGN))
        written.append([])
    learning = "English" if random.random() < 0.9 else "English, Korean"
    author = str(random.randrange(50_000))
    return [str(number), author, learning, random.choice(NATIVE_LANGUAGES), sentences, written]


def serialised(items: list[Any]) -> str:
    """JSON that is not strict: control characters stay raw."""
    line = json.dumps(items, ensure_ascii=False, separators=(",", ":"))
    return re.sub(r"\\(?:u000b|.)", lambda m: {r"\u000b": "\v", r"\r": "\r"}.get(m[0], m[0]), line)


def useless_line(items: list[Any], random: Random) -> str:
    """A line that yields no pair: cut short, uneven, repeated, uncorrected or not English."""
    *about, sentences, written = items
    line = serialised(items)
    others = [
        [*about, sentences, written[:-1]],
        items,
        [*about, sentences, [[] for _ in sentences]],
        [*about[:2], "Japanese", "English", FOREIGN[:1], [FOREIGN[:1]]],
    ]
    return random.choice([line[: len(line) // 2], *map(serialised, others)])


def dump_lines(pairs: Iterable[Pair], wanted: int, seed: int, second: bool) -> Iterator[str]:
    """Yield lines until default cleaning keeps `wanted` pairs of them."""
    random, report = Random(seed), Report()
    cleaner = Cleaner(Cleaning(), report)

    def records(line: str) -> list[Record]:
        return list(read_dump(CorpusFile(Path(), iter([line]), report)))

    for number, batch in enumerate(batched(pairs, SENTENCES_PER_ENTRY), 1):
        items = entry(number, batch, random, second)
        while sum(len(written) or 1 for written in items[5]) > wanted and len(items[5]) > 1:
            del items[4][-1], items[5][-1]
        items[5][0] = items[5][0][:wanted]
        line = serialised(items)
        wanted -= sum(len(cleaner.clean(record).corrections) for record in records(line))
        yield line
        if not wanted:
            return
        if random.random() < 0.15:
            yield useless_line(items, random)
    raise InputError(f"the input ran out {wanted:,} pairs short; give more text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", type=Path, nargs="+", required=True, help="or parallel files")
    parser.add_argument("--text", type=Path, nargs="+", default=[], help="clean English")
    parser.add_argument("--pairs", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    if args.pairs < 1:
        parser.error("--pairs must be at least 1")
    try:
        refuse_overwriting(args.output, [*args.corpus, *args.text])
        pairs = read_pairs(args.corpus[0], args.corpus[1:])
        if args.text:
            # The texts take turns, so that a small dump is as varied as a large one.
            texts = [
                batched(clean_sentences(read_lines(p)), SENTENCES_PER_ENTRY) for p in args.text
            ]
            turns = chain.from_iterable(zip_longest(*texts, fillvalue=[]))
            pairs = corrupt(chain.from_iterable(turns), ErrorModel(pairs), seed=args.seed)
        with writing_text(args.output) as stream:
            for line in dump_lines(pairs, args.pairs, args.seed, second=bool(args.text)):
                stream.write(line + "\n")
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
