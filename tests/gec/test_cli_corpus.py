import csv
import gzip
import json

import pytest

from gec.corpora.m2 import read_blocks

TAIL = "|||REQUIRED|||-NONE-|||"
M2 = f"""S A well-known café sell tea .
A 3 4|||SVA|||sells{TAIL}0
A 3 4|||Vt|||sold{TAIL}1

S = a | b ||| c [] (((
A 0 1|||UNK|||={TAIL}0

S Delete me
A 0 2|||Rloc-|||{TAIL}0

S Delete me
A -1 -1|||noop|||-NONE-{TAIL}0

"""
SOURCES = "A well-known café sell tea .\n= a | b ||| c [] (((\nDelete me\nDelete me\n"
TARGETS = "A well-known café sells tea .\n= a | b ||| c [] (((\n\nDelete me\n"


@pytest.fixture
def corpus(run_gec, tmp_path):
    """Run `gec corpus` in a folder that holds gold.m2."""
    (tmp_path / "gold.m2").write_bytes(M2.encode())

    def run(command, status=0, **options):
        done = run_gec("corpus", *command.split(), cwd=tmp_path, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_m2_to_text_and_back_keeps_every_line_and_token(corpus, tmp_path):
    assert "--annotator" in corpus("convert gold.m2 --to text -o out").stderr
    assert (tmp_path / "out.src").read_bytes() == SOURCES.encode()
    assert (tmp_path / "out.tgt").read_bytes() == TARGETS.encode()
    corpus("convert out.src out.tgt --to m2 -o back.m2")
    first = read_blocks(tmp_path / "back.m2")[0]
    assert [annotation.edit for annotation in first.annotations[0]] == [(3, 4, ("sells",))]
    corpus("convert back.m2 --to text -o again")
    assert (tmp_path / "again.src").read_bytes() == SOURCES.encode()
    assert (tmp_path / "again.tgt").read_bytes() == TARGETS.encode()


def test_m2_to_m2_changes_nothing_even_through_a_pipe_in_an_old_locale(corpus):
    assert corpus("convert - --to m2", stdin=M2, env={"PYTHONIOENCODING": "ascii"}).stdout == M2


def test_choosing_an_annotator(corpus):
    lines = corpus("convert gold.m2 --to target --annotator 1").stdout.splitlines()
    assert lines == SOURCES.replace("sell", "sold").splitlines()
    assert "no annotator 5" in corpus("convert gold.m2 --to target --annotator 5", 2).stderr


def test_csv_holds_no_formula_and_reads_back(corpus, tmp_path):
    corpus("convert gold.m2 --to csv -o out.csv.gz")
    with gzip.open(tmp_path / "out.csv.gz", "rt", encoding="utf-8-sig", newline="") as stream:
        assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)
    assert set(corpus("convert out.csv.gz --to source").stdout.split("\n")) == {
        *SOURCES.split("\n")
    }


def test_an_input_is_never_overwritten(corpus, tmp_path):
    (tmp_path / "gold.m2").rename(tmp_path / "gold.tgt")
    assert "overwrite an input" in corpus("convert gold.tgt --to text -o ./gold", 2).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [M2.encode()]


def test_what_m2_cannot_hold_is_refused_and_the_old_output_stays(corpus, tmp_path):
    (tmp_path / "pairs").write_text("He run .\tHe runs .\nI see a .\tI see a || .\n")
    assert (
        "pairs, line 2: M2 has no escaping" in corpus("convert pairs --to m2 -o gold.m2", 2).stderr
    )
    assert (tmp_path / "gold.m2").read_bytes() == M2.encode()
    assert len(list(tmp_path.iterdir())) == 2
    assert "1 kept" in corpus("convert pairs --to m2 --clean").stderr


def test_stats(corpus):
    found = json.loads(corpus("stats gold.m2 --json").stdout)
    assert (found["format"], found["read"], found["kept"], found["edits"]) == ("m2", 5, 4, 2)
    assert found["dropped"] == {"empty": 1}
    assert "sell -> sells" in corpus("stats gold.m2").stdout
    assert "No such file" in corpus("stats missing", 2).stderr


def test_corrupt_is_the_same_under_any_hash_seed(corpus):
    command = "corrupt - --errors-from gold.m2 --rate 5 --seed 3"
    first, second = (
        corpus(
            command, stdin="She sells tea. He sold it.\n" * 20, env={"PYTHONHASHSEED": seed}
        ).stdout
        for seed in "12"
    )
    rows = [json.loads(line) for line in first.splitlines()]
    assert first == second
    assert [row["targets"] for row in rows] == [["She sells tea ."], ["He sold it ."]] * 20
    assert "She sell tea ." in [row["source"] for row in rows]
