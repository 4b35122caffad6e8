import json
import os
import random
import struct
import subprocess
import sys

import numpy as np
import pytest

import lm
from lm import storage
from lm.query import new_queries, score, score_each


@pytest.fixture
def saved(make_lines, tmp_path):
    lm.train([make_lines(1)], order=4).save(tmp_path / "model.lm")
    return tmp_path / "model.lm"


@pytest.mark.parametrize("options", [{}, {"order": 1}, {"order": 6, "max_bytes": 4000, "bits": 7}])
@pytest.mark.parametrize("name", ["mle", "backoff", "modified-kneser-ney"])
def test_batches_score_exactly_as_single_queries(name, options, make_lines):
    model = lm.train([make_lines(1)], smoothing=name, **options)
    lines = make_lines(1, 30) + make_lines(2, 100, 70)
    expected = []
    for line in lines:
        state, logprobs = model.begin_state, []
        for word in (*model.ids(line.split()), model.end_id):
            logprob, state = score(model.tables, state, word)
            logprobs.append(logprob)
        expected.append(logprobs)
    assert model.score_sentences(lines) == pytest.approx(list(map(sum, expected)), abs=1e-9)
    assert model.score_sentences([]).shape == (0,)


@pytest.mark.parametrize("options", [{}, {"order": 1}, {"order": 6, "max_bytes": 4000, "bits": 7}])
@pytest.mark.parametrize("name", ["mle", "modified-kneser-ney"])
def test_queries_in_step_equal_single_ones(name, options, make_lines, state_after):
    model = lm.train([make_lines(1)], smoothing=name, **options)
    lines = [line.split() for line in make_lines(1, 60) + make_lines(2, 60, 70) if line]
    queries = new_queries(len(lines))
    queries.state = [state_after(model, words[:-1]) for words in lines]
    queries.word = model.ids([words[-1] for words in lines])
    expected = [score(model.tables, *query) for query in queries[["state", "word"]].tolist()]
    score_each(model.tables, queries, len(lines))
    assert queries[["score", "state"]].tolist() == expected


def test_states_keep_only_the_history_that_matters(state_after):
    model = lm.train([["a b c", "d b e", "f c"]], order=3)
    assert state_after(model, ["a", "b"]) != state_after(model, ["d", "b"])
    assert state_after(model, ["f", "b"]) == state_after(model, ["b"], begin=False)
    assert state_after(model, ["a", "b", "c"]) == state_after(model, ["e", "b", "c"])
    assert state_after(model, ["a", "new"]) == model.null_state


def test_a_saved_model_is_the_same_model(saved, make_lines):
    trained, opened = lm.train([make_lines(1)], order=4), lm.Model.open(saved)
    opened.verify()
    assert (opened.words(), opened.info, opened.order) == (trained.words(), trained.info, 4)
    assert np.array_equal(*(model.score_sentences(make_lines(2)) for model in (trained, opened)))
    assert saved.stat().st_size == trained.file_bytes == opened.file_bytes
    assert not opened.tables.flags.writeable and not trained.tables.flags.writeable


def test_quantising_costs_little(make_lines):
    exact, small = (lm.train([make_lines(1)], bits=bits) for bits in (32, 8))
    errors = [model.score_tokens(make_lines(2)).logprobs for model in (exact, small)]
    assert np.abs(errors[0] - errors[1]).max() < 0.02
    assert small.file_bytes < 0.6 * exact.file_bytes


def test_the_jit_changes_nothing(make_lines):
    program = (
        "import json, sys, lm; from lm.query import score; lines = json.load(sys.stdin);"
        "m = lm.train([lines[:99], lines[99:]], dev=lines[:9], parameters=[.5, 1, 1], bits=9, "
        "max_bytes=3500); print(json.dumps([*m.score_sentences(lines).tolist(), "
        "*score(m.tables, m.begin_state, m.ids(['w1'])[0]), len(''.join(m.arpa()))]))"
    )
    compiled, plain = (
        json.loads(
            subprocess.check_output(
                [sys.executable, "-W", "error::RuntimeWarning", "-c", program],
                input=json.dumps(make_lines(1, 200)),
                text=True,
                env={**os.environ, "NUMBA_DISABLE_JIT": off},
            )
        )
        for off in "01"
    )
    assert plain == pytest.approx(compiled, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not a language model"),
        (lambda data: b"Some text.", "not a language model"),
        (lambda data: data[:12], "damaged"),
        (lambda data: data[:100], "damaged"),
        (lambda data: data[:-1], "damaged"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data.replace(b"\r\n", b"\n"), "damaged"),
        (lambda data: data.replace(b'"bits": 32', b'"bits": 31'), "damaged"),
        (lambda data: data[:8] + struct.pack("<I", storage.VERSION + 1) + data[12:], "upgrade"),
    ],
)
def test_bad_files_are_refused(saved, change, message):
    saved.write_bytes(change(saved.read_bytes()))
    with pytest.raises(lm.LmError, match=message):
        lm.Model.open(saved)


def test_damage_inside_is_found_by_verify_and_never_crashes_a_query(saved, make_lines):
    data, rng, lines = saved.read_bytes(), random.Random(1), make_lines(1, 50)
    for attempt in range(40):
        changed = bytearray(data)
        start = rng.randrange(data.index(b"]}", data.index(b"lengths")) + 64, len(data) - 364)
        changed[start : start + 300] = rng.randbytes(300)
        path = saved.with_name(f"{attempt}.lm")
        path.write_bytes(changed)
        with pytest.raises(lm.LmError, match="damaged"):
            model = lm.Model.open(path)
            assert len(model.score_sentences(lines)) == len(lines)
            model.verify()


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def fail(stream, *_):
        stream.write(b"half")
        raise OSError("disk full")

    before = saved.read_bytes()
    monkeypatch.setattr(storage, "write", fail)
    with pytest.raises(OSError, match="disk full"):
        lm.train([["a"]]).save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]
