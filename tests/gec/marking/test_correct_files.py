"""What `gec correct` reads and where it writes."""

import gzip
import io
import os
import stat
import subprocess
import sys
from pathlib import Path

import docx
import pytest

from gec import progress

WRONG, RIGHT = b"We goed home.", b"We went home."


def make(**files):
    """Write files. In a name, `__` is a slash and `_` a dot."""
    for name, data in files.items():
        path = Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def listing(folder="."):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_text_goes_back_as_it_came(correct, bom, encoding):
    text = f"{bom}“Café”\r\n\r\nWe goed  home.\t\rIt’s late.\n "
    expected = text.replace("goed", "went").encode(encoding)
    assert correct(stdin=text.encode(encoding)).out == expected
    make(a_txt=text.encode(encoding))
    correct("a.txt", "-o", "b.txt")
    assert Path("b.txt").read_bytes() == expected


def test_a_file_that_is_saved_during_the_run_is_not_replaced(correct, chooser, monkeypatch):
    make(a_txt=WRONG)
    choose = type(chooser).choose

    def save_and_choose(*arguments):
        make(a_txt=WRONG + b" More.")
        return choose(*arguments)

    monkeypatch.setattr(type(chooser), "choose", save_and_choose)
    result = correct("a.txt", "--in-place")
    assert result.status == 2 and "it changed" in result.err
    assert Path("a.txt").read_bytes() == WRONG + b" More."


def test_a_report_is_not_saved_as_a_word_file(correct):
    assert correct("--format", "html", "-o", "a.docx", stdin=WRONG).status == 2
    assert listing() == []


def test_a_named_encoding_is_used(correct):
    text = "We goed to see the old city of 京都 with them."
    result = correct("--encoding", "shift_jis", stdin=text.encode("shift_jis"))
    assert result.out.decode("shift_jis") == text.replace("goed", "went")
    for name in ("ascii", "utf-16", "base64", "nonsense"):
        assert correct("--encoding", name, stdin=text.encode("shift_jis") + b".").status == 2


def test_an_empty_file_stays_empty(correct):
    result = correct(stdin=b"")
    assert (result.status, result.out) == (0, b"")


def test_several_files_on_standard_output_are_named(correct):
    make(a_txt=WRONG, b_txt="Café\n".encode("utf-16"), c_txt=b"")
    expected = "==> a.txt <==\nWe went home.\n\n==> b.txt <==\nCafé\n\n==> c.txt <==\n"
    assert correct("a.txt", "b.txt", "c.txt").out.decode() == expected


def test_a_folder_is_mirrored_and_bad_files_do_not_stop_it(correct, word_file):
    make(
        set__a_txt=WRONG,
        set__b_pdf=b"%PDF-1.4",
        set__c_doc=b"\xd0\xcf\x11\xe0",
        set__d__e_md=b"`teh` teh",
        set__f_docx=word_file("We goed home."),
        set__g_txt_gz=gzip.compress(WRONG),
        set__photo_jpg=b"\xff\xd8",
    )
    Path("set/~$f.docx").write_bytes(b"lock")
    result = correct("set", "-o", "out")
    assert result.status == 2
    assert "b.pdf: a PDF" in result.err
    assert "c.doc: an old Word .doc" in result.err
    assert "photo.jpg" in result.err
    assert listing("out") == ["a.txt", "d/e.md", "f.docx", "g.txt.gz"]
    assert Path("out/d/e.md").read_bytes() == b"`teh` the"
    assert gzip.decompress(Path("out/g.txt.gz").read_bytes()) == RIGHT
    assert "went" in next(iter(docx.Document("out/f.docx").comments)).text


def test_many_essays_share_batches(correct, chooser):
    make(**{f"set__{number}_txt": WRONG for number in range(300)})
    assert correct("set", "-o", "out").status == 0
    assert (len(listing("out")), chooser.batches) == (300, 1)


def test_a_word_file_gives_text_unless_saved_as_word(correct, word_file):
    data = word_file("We goed home.")
    make(a_docx=data)
    assert correct("a.docx").out == correct(stdin=data).out == RIGHT + b"\n"
    correct("a.docx", "-o", "b.txt")
    assert Path("b.txt").read_bytes() == RIGHT + b"\n"
    correct("a.docx", "-o", "b.docx", "--hints")
    assert [comment.text for comment in docx.Document("b.docx").comments] == ["Irregular verb"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"%PDF-1.7 words", "a PDF"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "an old Word .doc"),
        ("a.txt", b"{\\rtf1 We goed}", "an RTF file"),
        ("a.docx", b"", "empty or not a Word file"),
        ("a.docx", b"PK\x03\x04cut short", "damaged"),
        ("a.txt", bytes(range(256)), "not "),
        ("a.txt.gz", gzip.compress(WRONG)[:-9], "the compressed file is damaged"),
        ("a.txt", "We goed".encode("utf-16")[:-1], "not "),
    ],
)
def test_bad_files_are_refused_by_name_and_leave_no_output(correct, name, data, cause):
    Path(name).write_bytes(data)
    result = correct(name, "-o", "report.html")
    assert result.status == 2
    assert f"{name}: {cause}" in result.err
    assert listing() == [name]


def test_a_file_past_the_limit_is_refused(correct, monkeypatch):
    monkeypatch.setattr("gec.documents.opening.MAX_FILE_MB", 1)
    make(a_txt=b" " * (2 << 20), b_txt_gz=gzip.compress(b" " * (2 << 20)))
    assert correct("a.txt", "b.txt.gz").err.count("larger than the limit of 1 MB") == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("set/a.txt -o set/../set/a.txt", "overwrite an input"),
        ("set -o set", "overwrite an input"),
        ("set/a.txt -o set", "overwrite an input"),
        ("set/a.txt --words other/a.txt -o other/a.txt", "overwrite an input"),
        ("set/a.txt other/a.txt -o out", "would both be written"),
        ("set -o all.txt", "need a folder"),
        ("set/a.txt -o a.docx", "only the marked copy of a Word file"),
        ("set/a.txt -o a.pdf", "cannot be written"),
        ("set/a.txt -o other/a.txt/b.txt", "cannot be written"),
        ("set/a.txt --hints", "--hints needs"),
        ("set/a.txt --hints -o b.txt", "--hints needs"),
        ("set --in-place --format json", "--in-place"),
        ("--interactive", "needs files"),
        ("missing.txt", "missing.txt: No such file"),
        ("set --only VERBS", "unknown error type"),
    ],
)
def test_bad_requests_change_nothing(correct, arguments, cause):
    make(set__a_txt=WRONG, other__a_txt=WRONG)
    result = correct(*arguments.split())
    assert result.status == 2
    assert cause in result.err
    assert [Path(name).read_bytes() for name in listing()] == [WRONG, WRONG]


def test_in_place_keeps_permissions_and_leaves_clean_files_alone(correct):
    make(a_txt=WRONG, b_txt=RIGHT)
    Path("a.txt").chmod(0o600)
    os.utime("b.txt", (1000, 1000))
    mode = stat.S_IMODE(Path("a.txt").stat().st_mode)
    assert correct(".", "--in-place").status == 0
    assert Path("a.txt").read_bytes() == RIGHT
    assert stat.S_IMODE(Path("a.txt").stat().st_mode) == mode
    assert Path("b.txt").stat().st_mtime == 1000
    assert listing() == ["a.txt", "b.txt"]


def test_a_read_only_folder_is_reported(correct, monkeypatch):
    def denied(path, **_):
        raise PermissionError(13, "Permission denied", str(path))

    make(a_txt=WRONG)
    monkeypatch.setattr(Path, "mkdir", denied)  # Real permissions do not bind an administrator.
    result = correct("a.txt", "-o", "b.txt")
    assert result.status == 2
    assert "b.txt: cannot be written (Permission denied)" in result.err


def test_one_long_file_shows_progress_and_can_be_interrupted(correct, monkeypatch):
    reported = []

    def interrupt_halfway(step, done, total):
        reported.append(done)
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "report", interrupt_halfway)
    monkeypatch.setattr("gec.documents.text.SECTION_CHARS", 100)
    make(a_txt=(WRONG + b"\n\n") * 100, b_txt=b"old")
    assert correct("a.txt", "-o", "b.txt").status == 130
    assert len(set(reported)) > 5
    assert (listing(), Path("b.txt").read_bytes()) == (["a.txt", "b.txt"], b"old")


def test_a_closed_pipe_is_quiet_and_plain_text_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "gec", "correct"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"She have two cat.")
        process.stdin.close()
        lines = io.TextIOWrapper(process.stderr).readlines()
    assert [line for line in lines if not line.startswith(("import time", "gec: compiling"))] == []
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "numba" in imported
    assert imported.isdisjoint(("docx", "markdown_it", "jinja2", "fastapi", "rich"))
