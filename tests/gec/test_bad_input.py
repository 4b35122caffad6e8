"""Every command, given a file that it cannot use, ends in a message and leaves nothing behind."""

import gzip
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gec import cli

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = [
    "correct BAD -o out.txt",
    "correct essay.txt --words BAD -o out.txt",
    "correct essay.txt --model BAD -o out.txt",
    "nbest BAD",
    "evaluate BAD --gold gold.m2",
    "evaluate output.txt --gold BAD",
    "evaluate output.txt --source output.txt --ref BAD",
    "analyze BAD --html out.html",
    "analyze gold.m2 --nbest BAD --html out.html",
    "corpus stats BAD",
    "corpus convert BAD --to m2 -o out.m2",
    "corpus corrupt BAD --errors-from gold.m2 -o out.jsonl",
    "corpus corrupt essay.txt --errors-from BAD -o out.jsonl",
    "train BAD -o out",
    "rerank train BAD -o out",
    "rerank apply BAD --source output.txt --model default -o out.txt",
    "lm train BAD -o out.lm",
    "lm train essay.txt --dev BAD -o out.lm",
    "lm perplexity BAD essay.txt",
    "lm convert BAD -o out.arpa",
    "model info BAD",
    "model export BAD -o out",
]
FILES = {
    "missing.txt": None,
    "binary.txt": random.Random(0).randbytes(5000),
    "truncated.txt.gz": gzip.compress((EXAMPLES / "gold.m2").read_bytes())[:-20],
    "not-compressed.xz": b"She have two cat.",
    "empty.txt": b"",
}


@pytest.fixture
def gec(tmp_path, monkeypatch, capfd):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["gec", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code, capfd.readouterr().err

    return run


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("command", COMMANDS)
def test_an_unusable_file(gec, tmp_path, command, name):
    if FILES[name] is not None:
        Path(name).write_bytes(FILES[name])
    before = set(tmp_path.iterdir())
    status, message = gec(command.replace("BAD", name))
    if (name, status) != ("empty.txt", 0):  # Some commands have nothing against no text.
        assert (status, set(tmp_path.iterdir())) == (2, before)
        assert "gec: error: " in message


@pytest.mark.parametrize(
    "command",
    [
        "correct essay.txt -o OUT.txt",
        "analyze gold.m2 --html OUT.html",
        "corpus convert gold.m2 --to m2 -o OUT.m2",
        "lm train essay.txt -o OUT.lm",
        "model export -o OUT",
    ],
)
def test_an_output_that_cannot_be_written(gec, command):
    status, message = gec(command.replace("OUT", "essay.txt/inside"))
    assert status == 2
    assert "essay.txt" in message


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(("name", "jobs"), [("SIGINT", "1"), ("SIGINT", "2"), ("SIGTERM", "2")])
def test_an_interruption_leaves_no_output_and_no_traceback(tmp_path, name, jobs):
    source = tmp_path / "long.txt"
    source.write_text((EXAMPLES / "essay.txt").read_text("utf-8") * 3_000, "utf-8")
    command = [sys.executable, "-m", "gec", "correct", source, "-o", tmp_path / "out", "-j", jobs]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell's background job, as CI may be, inherits a deaf ear for Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*/*")):
            time.sleep(0.05)
        send = os.killpg if name == "SIGINT" else os.kill  # A terminal signals the workers too.
        send(process.pid, signal.Signals[name])
        message = process.communicate(timeout=20)[1]  # This waits for the workers as well.
    assert process.returncode == 128 + signal.Signals[name]
    assert b"Traceback" not in message
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("afterwards", ["while True: time.sleep(0.01)", "raise RuntimeError"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interruption_inside_a_callback_from_c_still_ends_the_command(name, afterwards):
    program = f"""
import ctypes, signal, time, gec.cli
def command(prog_name):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.{name}))()
    {afterwards}
signal.signal(signal.SIGINT, signal.default_int_handler)
gec.cli.create_app = lambda _: command
gec.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (128 + signal.Signals[name], b"")


@pytest.mark.parametrize("command", ["correct", "nbest", "corpus stats", "lm train -o out.lm"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("archive.txt", "archive.txt: not plain text"),
        ("plain.bz2", "plain.bz2: the compressed file is damaged"),
        ("essay.txt --encoding hex", "unknown encoding 'hex'"),
    ],
)
def test_the_message_names_the_file_and_the_cause(gec, caplog, command, arguments, cause):
    Path("archive.txt").write_bytes(gzip.compress(Path("essay.txt").read_bytes(), mtime=0x81))
    shutil.copy("essay.txt", "plain.bz2")
    status, message = gec(f"{command} {arguments}")
    assert (status, caplog.text) == (2, "")
    assert cause in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")
@pytest.mark.parametrize(
    "command",
    [
        "correct essay.txt -o",
        "corpus convert gold.m2 --to m2 -o",
        "lm train essay.txt --smoothing witten-bell -o",
    ],
)
def test_every_command_treats_an_existing_output_alike(gec, monkeypatch, command):
    Path("private").touch(0o600)
    assert gec(f"{command} private")[0] == gec(f"{command} {'n' * 250}")[0] == 0
    assert Path("private").stat().st_mode & 0o777 == 0o600
    Path("loop").symlink_to("loop")
    Path("kept").write_text("kept")
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # Root may write anything.
    for name, cause in {"loop": "links", "kept": "file is read-only", "new": "read-only"}.items():
        status, message = gec(f"{command} {name}")
        assert status == 2
        assert f"error: {name}: " in message
        assert cause in message
    assert Path("kept").read_text() == "kept"


def test_standard_input_is_not_overwritten_or_read_twice(gec, monkeypatch):
    with Path("gold.m2").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert "overwrite an input" in gec("corpus convert - --to source -o gold.m2")[1]
        assert "only once" in gec("correct --words -")[1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_is_not_taken_for_errors_found():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "gec", "corpus", "stats", EXAMPLES / "gold.m2"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize("stream", ["stdin", "stdout", "stderr"])
def test_a_closed_standard_stream(gec, monkeypatch, stream):
    Path("out.txt").touch()
    monkeypatch.setattr(sys, stream, None)
    assert gec("correct essay.txt -o out.txt")[0] == gec("correct essay.txt")[0] == 0
    getattr(sys, stream).close()
