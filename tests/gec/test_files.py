import errno
import gzip
import os

import pytest

from gec.errors import InputError
from gec.files import read_lines
from gec.saving import refuse_overwriting, writing_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "euc-jp"])
def test_a_legacy_encoding_applies_only_to_a_file_that_is_not_unicode(tmp_path, encoding):
    path = tmp_path / "essay"
    path.write_bytes("「tea」\n".encode(encoding))
    assert list(read_lines(path, legacy="euc-jp")) == ["「tea」"]


@pytest.mark.parametrize(
    "data",
    [
        "It doesn’t matter.".encode("gbk"),
        "It doesn’t matter.".encode("shift-jis"),
        "It doesn’t matter.".encode() + " Café.".encode("cp1252"),
        "It doesn’t".encode()[:-2],
    ],
)
def test_text_that_windows_1252_would_garble_is_refused(tmp_path, data):
    (tmp_path / "essay").write_bytes(data)
    with pytest.raises(InputError, match="name its encoding"):
        list(read_lines(tmp_path / "essay"))


def test_written_text_is_compressed_by_suffix_and_whole_or_absent(tmp_path):
    path = tmp_path / "out.gz"
    with writing_text(path) as stream:
        stream.write("café\n")
    with pytest.raises(OSError, match="full"), writing_text(path) as stream:
        stream.write("half")
        raise OSError("full")
    assert list(tmp_path.iterdir()) == [path]
    assert gzip.decompress(path.read_bytes()) == "café\n".encode()
    assert path.read_bytes()[10:14] == b"out\0"  # The name that an unpacker gives it.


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
