import subprocess
import sys

import pytest


@pytest.mark.parametrize(("cached", "advice"), [(True, "first run"), (False, "NUMBA_CACHE_DIR")])
def test_compiling_is_explained_once(tmp_path, monkeypatch, cached, advice):
    monkeypatch.delenv("NUMBA_DISABLE_JIT", raising=False)
    (tmp_path / "run.py").write_text(f"""
import numba
from gec.cli.loading import explain_compiling
explain_compiling()
double = numba.njit(cache={cached})(lambda x: 2 * x)
double(1), double(1.5)
""")
    said = subprocess.run([sys.executable, tmp_path / "run.py"], capture_output=True, check=True)
    (line,) = said.stderr.decode().splitlines()
    assert advice in line
