import pytest

from decoder.edits import apply_edits
from gec.corpora.reading import Report, read_pairs


@pytest.fixture
def save(tmp_path):
    """Write text, or bytes, to a file whose name says nothing about its format."""

    def write(content, name="corpus"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(save):
    """Read one file or parallel ones. Return the pairs as text, and the report."""

    def run(*contents, **options):
        first, *rest = (save(content, f"file{n}") for n, content in enumerate(contents))
        report = Report()
        pairs = list(read_pairs(first, rest, report=report, **options))
        assert report.kept == len(pairs)
        assert all(apply_edits(pair.source, pair.edits) == pair.target for pair in pairs)
        return [(" ".join(pair.source), " ".join(pair.target)) for pair in pairs], report

    return run
