import random
import shutil
import subprocess
import sys

import pytest

import lm

ARPA = """\
A note before the data.

\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.7\t</s>
-0.4\ttea\t-0.25
-0.6 is -0.125

\\2-grams:
-0.2\t<s> tea\t-0.1
-0.3\tis </s>

\\3-grams:
-5e-2\t<s> tea is

\\end\\
"""
AWKWARD = ["The <s> tag </s> , <unk> <UNK> and \\<s> .", "no\u00a0break \u2028 -1.5 \\end\\ %s"]


def program(name):
    return shutil.which(name) or pytest.skip(f"needs KenLM's {name} on the PATH")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_scores_follow_the_file(ending, encoding, tmp_path):
    (tmp_path / "m").write_text(ARPA, encoding, newline=ending)
    expected = [-0.2 - 0.05 - 0.3, -0.5 - 0.6 - 0.125 - 1 - 0.7, -0.2 - 0.1 - 0.25 - 0.7]
    scores = lm.load(tmp_path / "m").score_sentences(["tea is", "is new", "tea"])
    assert scores == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_any_set_of_ngrams_is_scored_by_backing_off(seed, state_after):
    """Contexts and suffixes may be missing, and any n-gram may have a back-off weight."""
    rng = random.Random(seed)
    words = ["<unk>", "<s>", "</s>", "a", "b", "c"]
    orders = [[(word,) for word in words]]
    for n in (2, 3, 4):
        orders.append(sorted({tuple(rng.choices(words[1:], k=n)) for _ in range(n**3)}))
    table = {g: (-rng.random(), rng.choice([0, rng.uniform(-1, 1)])) for o in orders for g in o}
    lines = ["\\data\\", *(f"ngram {n}={len(grams)}" for n, grams in enumerate(orders, 1))]
    for n, grams in enumerate(orders, 1):
        lines += [f"\\{n}-grams:", *(f"{table[g][0]} {' '.join(g)} {table[g][1]}" for g in grams)]
    model = lm.read_arpa([*lines, "\\end\\"])

    def logprob(gram):
        if gram in table:
            return table[gram][0]
        return table.get(gram[:-1], (0, 0))[1] + logprob(gram[1:])

    for _ in range(50):
        sentence = ("<s>", *rng.choices("abc", k=6), "</s>")
        expected = [logprob(sentence[max(i - 4, 0) : i]) for i in range(2, 9)]
        found = model.score_tokens([" ".join(sentence[1:-1])]).logprobs
        assert found == pytest.approx(expected, abs=1e-4)
        state = state_after(model, sentence[1:-1])
        assert lm.query.score(model.tables, state, model.end_id)[0] == pytest.approx(found[-1])


@pytest.mark.parametrize("options", [{"order": 1}, {"order": 15}, {"max_bytes": 4000, "bits": 8}])
@pytest.mark.parametrize("name", ["mle", "good-turing", "modified-kneser-ney"])
def test_export_and_import_keep_the_model(name, options, make_lines, tmp_path):
    model = lm.train([make_lines(1) + AWKWARD], smoothing=name, **options)
    model.save(tmp_path / "m.arpa")
    again, test = lm.load(tmp_path / "m.arpa"), make_lines(2, 100, 70) + AWKWARD
    assert (again.words(), again.counts) == (model.words(), model.counts)
    assert again.score_tokens(test)[0] == pytest.approx(model.score_tokens(test)[0], abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "not a language model"),
        ("\\end\\", "", "cut short"),
        ("ngram 2=2", "ngram 2=1", r"line 17: expected \\3-grams:"),
        ("ngram 2=2", "ngram 2=3", "line 19: expected a log10"),
        ("ngram 2=2", "ngram 2=99999999999", "over the limit"),
        ("ngram 1=5", "", "ngram 1=COUNT"),
        ("-0.3\t", "nan\t", "line 17"),
        ("-0.3\t", "-0,3\t", "line 17"),
        ("-0.3\t", "0.3\t", "line 17: a log10 probability cannot be positive"),
        ("-0.25", "inf", "line 12: the back-off weight"),
        ("is </s>", "was </s>", "line 17: a word is not among"),
        ("is </s>", "<s> tea", "2-gram is listed twice"),
        ("<unk>", "tea", "1-gram is listed twice"),
        ("</s>", "end", "sentence markers"),
    ],
)
def test_broken_files_are_refused(old, new, message):
    with pytest.raises(lm.LmError, match=f"^my.arpa: .*{message}"):
        lm.read_arpa(ARPA.replace(old, new).splitlines(), name="my.arpa")


@pytest.mark.parametrize("options", [{}, {"order": 5, "max_bytes": 6000}])
@pytest.mark.parametrize("name", [name for name in lm.SMOOTHERS if name != "mle"])
def test_kenlm_agrees_on_our_files(name, options, make_lines, tmp_path):
    pytest.importorskip("kenlm")
    model = lm.train([make_lines(1) + AWKWARD], smoothing=name, **options)
    model.save(tmp_path / "m.arpa")
    theirs, test = lm.KenLM(tmp_path / "m.arpa"), make_lines(2, 100, 70) + AWKWARD
    assert theirs.score_sentences(test) == pytest.approx(model.score_sentences(test), abs=1e-4)
    assert theirs.perplexity(test) == pytest.approx(model.perplexity(test), rel=1e-5)


def test_agrees_with_lmplz(make_lines, tmp_path):
    lines, test = make_lines(4, 1500, 3000), make_lines(5, 300, 3000)
    command = [program("lmplz"), "-o", "4", "-S", "50M", "-T", tmp_path]
    arpa = subprocess.check_output(command, input="\n".join([*lines, ""]), text=True)
    theirs, ours = lm.read_arpa(arpa.splitlines()), lm.train([lines], order=4)
    assert ours.counts == theirs.counts
    assert ours.perplexity(test) == pytest.approx(theirs.perplexity(test), rel=1e-3)


def test_a_kenlm_binary_is_recognised(make_lines, tmp_path):
    pytest.importorskip("kenlm")
    model, test = lm.train([make_lines(1)]), make_lines(2)
    model.save(tmp_path / "m.arpa")
    subprocess.run([program("build_binary"), tmp_path / "m.arpa", tmp_path / "m"], check=True)
    scores = lm.load(tmp_path / "m").score_sentences(test)
    assert scores == pytest.approx(model.score_sentences(test), abs=1e-4)


def test_a_kenlm_binary_without_the_extra_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    (tmp_path / "m").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\0")
    with pytest.raises(lm.LmError, match="pip install kenlm"):
        lm.load(tmp_path / "m")


def test_a_truncated_kenlm_binary_is_refused_in_one_line(tmp_path):
    pytest.importorskip("kenlm")
    (tmp_path / "m").write_bytes(b"mmap lm http://kheafield.com/code")
    with pytest.raises(lm.LmError, match=r"^.*KenLM cannot read it .*build it again$") as caught:
        lm.load(tmp_path / "m")
    assert ".cc:" not in str(caught.value)
