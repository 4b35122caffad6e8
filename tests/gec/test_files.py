import errno
import gzip
import os

import pytest

from gec.errors import InputError
from gec.files import read_lines, refuse_overwriting, writing_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "euc-jp"])
def test_a_legacy_encoding_applies_only_to_a_file_that_is_not_unicode(tmp_path, encoding):
    path = tmp_path / "essay"
    path.write_bytes("「tea」\n".encode(encoding))
    assert list(read_lines(path, legacy="euc-jp")) == ["「tea」"]


def test_written_text_is_compressed_by_suffix_and_whole_or_absent(tmp_path):
    path = tmp_path / "out.gz"
    with writing_text(path) as stream:
        stream.write("café\n")
    with pytest.raises(OSError, match="full"), writing_text(path) as stream:
        stream.write("half")
        raise OSError("full")
    assert list(tmp_path.iterdir()) == [path]
    assert gzip.decompress(path.read_bytes()) == "café\n".encode()


def test_an_input_is_recognised_under_another_name_and_inside_a_folder(tmp_path):
    path = tmp_path / "essay"
    path.touch()
    os.link(path, tmp_path / "link")
    refuse_overwriting(tmp_path / "new", [path, tmp_path])
    for output, inputs in ((tmp_path / "link", [path]), (path, [tmp_path])):
        with pytest.raises(InputError, match="overwrite an input"):
            refuse_overwriting(output, inputs)


def test_a_carriage_return_ends_lines_only_where_nothing_else_does(tmp_path):
    path = tmp_path / "lines"
    path.write_bytes(b"one\rtwo\r")
    assert list(read_lines(path)) == ["one", "two"]
    path.write_bytes(b"one\rtwo\n")
    assert list(read_lines(path)) == ["one\rtwo"]


def test_a_full_disk_names_the_output(tmp_path):
    with pytest.raises(OSError, match="No space") as raised, writing_text(tmp_path / "out"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(tmp_path / "out")
