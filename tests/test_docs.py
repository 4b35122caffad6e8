"""The manual's examples.

`console` and `python` blocks are run, beside a copy of `examples`, and `...` in the output that
they show matches anything. `sh` blocks need the reader's own data, so they are only parsed.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from gec.cli import create_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "gec/models/README.md"]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@every_page
def test_examples_print_what_they_show(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    prelude = f'gec() {{ {shlex.quote(sys.executable)} -m gec "$@"; }}; '
    sessions = "".join(blocks(page, "console"))
    runs = [
        (["sh", "-c", prelude + command], shown)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions)
    ]
    runs += [([sys.executable, "-c", code], "...") for code in blocks(page, "python")]
    for command, shown in runs:
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, (command, result.stderr)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, result.stdout, flags), result.stdout


@every_page
def test_commands_use_options_that_exist(page):
    for line in re.findall(r"(?m)(?:^|&& |\| )gec ([^|&>\n]*)", "".join(blocks(page, "sh"))):
        command, arguments = typer.main.get_command(create_app()), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        assert command.make_context("gec", arguments).args == []


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
