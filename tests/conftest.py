import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora: `GEC_CORPORA`, or `../shared/corpora` beside the checkout."""
    default = Path(__file__).parents[2] / "shared" / "corpora"
    path = Path(os.environ.get("GEC_CORPORA", default))
    if not path.is_dir():
        pytest.skip("needs the corpora; set GEC_CORPORA")
    return path


@pytest.fixture(scope="session")
def run_gec():
    """Run the command line in a new process, as a user would. Bytes in give bytes out."""

    def run(*args, stdin="", env=None, cwd=None):
        return subprocess.run(
            [sys.executable, "-m", "gec", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding=None if isinstance(stdin, bytes) else "utf-8",
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )

    return run


@pytest.fixture(scope="session")
def damaged():
    """Make up to three random changes to a text, of the kinds that trip parsers."""
    pieces = [*"9-\n\t\"'[]<>{}\\ =:,/&\r\x00\x1c\x85²٣", "", "", "", "|||", "||", "null", "</"]
    numbers = ["", "0", "-1", "99", "1e999", "-1e999", "nan", "1.5", "9" * 30, "9" * 5000, "[]"]

    def damage(text, draw):
        for _ in range(draw.randint(1, 3)):
            at, other = sorted(draw.choices(range(len(text) + 1), k=2))
            lines, kind = text.splitlines(True), draw.randrange(8)
            if kind == 0:
                text = text[:at] + text[other:]
            elif kind == 1:
                text = text[:other] + text[at:]
            elif kind == 2 and lines:
                lines.insert(draw.randrange(len(lines)), lines.pop(draw.randrange(len(lines))))
                text = "".join(lines)
            elif kind in (3, 4):
                text = text[:at] + re.sub(r"[\d.]+", draw.choice(numbers), text[at:], count=1)
            else:
                text = text[:at] + draw.choice(pieces) + text[at + draw.randrange(4) :]
        return text

    return damage


@pytest.fixture(scope="session")
def fuzz_rounds():
    """Set `GEC_FUZZ_ROUNDS` for a longer search."""
    return int(os.environ.get("GEC_FUZZ_ROUNDS", 200))
