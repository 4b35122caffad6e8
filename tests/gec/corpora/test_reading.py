"""What holds for every format: recognition, ways of saving, and damage."""

import gzip
import json
import lzma
import random
from itertools import pairwise

import pytest

from decoder.edits import apply_edits
from gec.corpora.formats import FORMATS
from gec.corpora.reading import Cleaning, Corpus, Report, read_pairs
from gec.errors import InputError

PAIRS = [
    ("She like the well - known café .", "She likes the well - known café ."),
    ("We do n't have dog .", "We do n't have a dog ."),
]
RAW = [
    ("She like the well-known café.", "She likes the well-known café."),
    ("We don’t have dog.", "We don’t have a dog."),
]
(S1, T1), (S2, T2) = RAW
TAIL = "|||REQUIRED|||-NONE-|||0\n"
FILES = {
    "lang8": "".join(
        json.dumps([str(n), "7", "English", "Korean", [s], [[t]]], ensure_ascii=False) + "\n"
        for n, (s, t) in enumerate(RAW)
    ),
    "lang8-v1": "".join(
        f"1\t9\thttp://example.org/9\t{n}\t{s}\t{t}\n" for n, (s, t) in enumerate(PAIRS)
    ),
    "tsv": "".join(f"{s}\t{t}\n" for s, t in PAIRS),
    "csv": f"Source,Target\n{S1},{T1}\n{S2},{T2}\n",
    "jsonl": "".join(json.dumps({"src": s, "tgt": t}) + "\n" for s, t in RAW),
    "m2": f"S She like the well-known café .\nA 1 2|||SVA|||likes{TAIL}\n"
    f"S We do n’t have dog .\nA 4 4|||Det|||a{TAIL}\n",
    "bea": json.dumps({"text": f"{S1} {S2}", "edits": [[0, [[4, 8, "likes"], [43, 43, " a"]]]]})
    + "\n",
    "kj": 'She <v_agr crr="likes">like</v_agr> the well-known café.\n'
    'We don’t have <at crr="a"></at> dog.\n',
    "nucle": f'<DOC nid="1">\n<TEXT>\n<P>\n{S1}\n</P>\n<P>\n{S2}\n</P>\n</TEXT>\n<ANNOTATION>\n'
    '<MISTAKE start_par="0" start_off="4" end_par="0" end_off="8">\n'
    "<TYPE>SVA</TYPE>\n<CORRECTION>likes</CORRECTION>\n</MISTAKE>\n"
    '<MISTAKE start_par="1" start_off="14" end_par="1" end_off="17">\n'
    "<TYPE>ArtOrDet</TYPE>\n<CORRECTION>a dog</CORRECTION>\n</MISTAKE>\n</ANNOTATION>\n</DOC>\n",
}
SAVED = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pairs_however_it_is_saved(read, save, name, saved):
    content = SAVED[saved](FILES[name])
    assert Corpus(save(content)).format == name
    pairs, report = read(content)
    assert (pairs, report.read) == (PAIRS, 2)
    assert read(content, format=name)[0] == PAIRS


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma)])
def test_compressed_files(save, suffix, module):
    path = save(module.compress(FILES["lang8"].encode()), f"dump{suffix}")
    assert [" ".join(pair.target) for pair in read_pairs(path)] == [t for _, t in PAIRS]


@pytest.mark.parametrize("declared", ["lang8", "jsonl", "bea"])
def test_a_wrongly_declared_format_names_the_file_the_line_and_the_real_one(read, declared):
    with pytest.raises(InputError, match=r"file0, line 2: not .* looks like .*'lang8-v1'"):
        read("\n" + FILES["lang8-v1"], format=declared)


def test_five_pairs_with_one_empty_and_one_overlong(read):
    source = ["He run.", "", "I has it.", "very " * 500, "Thank you."]
    target = ["He runs.", "", "I have it.", "very " * 499, "Thank you."]
    _, report = read("\n".join(source), "\n".join(target))
    assert (report.read, report.kept, report.dropped) == (5, 3, {"empty": 1, "too long": 1})
    assert report.summary().startswith("5 pairs read, 3 kept")


@pytest.mark.parametrize("name", ["lang8", "lang8-v1", "tsv", "jsonl", "bea", "csv"])
@pytest.mark.parametrize(
    "junk", ['["1", "2", "Engl', "[" * 5000, '{"text": 3, "edits": 4}'], ids=len
)
def test_a_broken_line_is_located_and_the_rest_is_read(read, name, junk):
    lines = FILES[name].splitlines()
    pairs, report = read("\n".join([*lines, junk.replace(",", ""), *lines]))
    assert pairs == PAIRS
    assert len(report.broken) == 1
    assert f"file0, line {len(lines) + 1}: " in report.broken[0]


def test_a_stray_byte_costs_a_dump_one_sentence(read):
    bad = FILES["lang8"].encode().splitlines()[1].replace(b"dog", b"d\xe9g")
    pairs, report = read(FILES["lang8"].encode() + bad)
    assert pairs == PAIRS
    assert "line 3: bytes that are not text" in report.broken[0]


@pytest.mark.parametrize("name", FILES)
def test_random_damage_gives_valid_pairs_or_a_message(save, name, damaged, fuzz_rounds):
    rng = random.Random(name)
    readable = 0
    for _ in range(fuzz_rounds):
        try:
            pairs = list(read_pairs(save(damaged(FILES[name], rng))))
        except InputError:
            continue
        readable += 1
        for source, target, edits, _ in pairs:
            assert apply_edits(source, edits) == target
            assert all(a.end_token <= b.start_token for a, b in pairwise(edits))
            assert " ".join(source + target).split() == [*source, *target]
    assert readable


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([""], "is empty"),
        (["source,target\n"], "no sentences"),
        (["Just an essay.\n"], "name the corrected file too"),
        (['[\n {"source": "a", "target": "b"}\n]\n'], "one entry a line"),
        (['{"left": "a", "right": "b"}\n'], "line 1: .*'source' and 'target'"),
        ([b"PK\x03\x04\x00\x00"], "not plain text"),
        (["a\nb\nc\n", "a\nb\n"], "file0 has 3, .*file1 has 2 lines"),
        ([FILES["m2"], "a\n"], "looks like M2"),
        (["1\t7\t0\tTrue\tShe likes it.\n"], "raw Lang-8 dump first"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, contents, message):
    with pytest.raises(InputError, match=message):
        read(*contents)


def test_an_unknown_format_lists_the_known_ones(read):
    with pytest.raises(InputError, match=", ".join(FORMATS)):
        read("a\tb\n", format="xml")


def test_reading_streams(save):
    report = Report()
    path = save("".join(f"I has {n} .\tI have {n} .\n" for n in range(5000)))
    next(read_pairs(path, report=report))
    assert report.read == 1


def test_filtering_by_native_language_needs_a_corpus_that_names_it(read):
    with pytest.raises(InputError, match="no native languages"):
        read(FILES["m2"], cleaning=Cleaning(native_languages=("Korean",)))
