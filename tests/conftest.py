import os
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
