import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from decoder.batch import Batch
from decoder.strings import pack, unpack
from gec.encoder import Encoder
from gec.errors import InputError


@pytest.fixture
def from_hub(arrays):
    """The tiny tagger, as if its encoder had come from the hub."""
    return arrays | {"encoder": pack(["someone/tiny", unpack(arrays["encoder"])[1]])}


@pytest.fixture
def hub(monkeypatch):
    """Make the hub's client serve a folder, or fail for None. Return the files asked for."""
    client = pytest.importorskip("huggingface_hub")

    def serve(folder):
        asked = []

        def download(name, file):
            asked.append(file)
            if folder is None:
                raise ConnectionError
            return str(folder / file)

        monkeypatch.setattr(client, "try_to_load_from_cache", lambda name, file: None)
        monkeypatch.setattr(client, "hf_hub_download", download)
        return asked

    return serve


def test_first_use_downloads_and_later_use_does_not(from_hub, lexicon, folder, hub, cache, caplog):
    hub(folder)
    batch = Batch([["The", "dog", "sing", "here", "."]])
    first = Encoder(from_hub, lexicon).read(batch).errors()
    assert "Downloading the encoder someone/tiny" in caplog.text
    asked = hub(None)
    assert Encoder(from_hub, lexicon).read(batch).errors() == first
    assert not asked


def test_without_the_network_it_says_what_to_do(from_hub, lexicon, hub, cache):
    hub(None)
    with pytest.raises(InputError, match=r"could not download someone/tiny.*GEC_ENCODER"):
        Encoder(from_hub, lexicon)


def test_a_named_folder_replaces_the_hub(from_hub, lexicon, folder, hub, cache, monkeypatch):
    asked = hub(None)
    monkeypatch.setenv("GEC_ENCODER", str(folder))
    Encoder(from_hub, lexicon)
    assert not asked


def test_another_encoder_is_refused(arrays, lexicon, make_encoder, cache, monkeypatch):
    monkeypatch.setenv("GEC_ENCODER", str(make_encoder(2)))
    with pytest.raises(InputError, match="not the encoder that this model was trained on"):
        Encoder(arrays, lexicon)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_broken_folder_is_refused(arrays, lexicon, folder, cache, tmp_path, monkeypatch, file):
    copy = shutil.copytree(folder, tmp_path / "copy")
    monkeypatch.setenv("GEC_ENCODER", str(copy))
    (copy / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match="download it again"):
        Encoder(arrays, lexicon)
    (copy / file).unlink()
    with pytest.raises(InputError, match=f"lacks {file}"):
        Encoder(arrays, lexicon)


def test_simultaneous_first_uses_prepare_once(arrays, lexicon, cache, caplog):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: Encoder(arrays, lexicon), range(3)))
    assert caplog.text.count("Preparing the encoder") == 1


def test_a_damaged_cache_is_named(arrays, lexicon, cache):
    Encoder(arrays, lexicon)
    next(cache.glob("*/graph.onnx")).write_bytes(b"cut short")
    with pytest.raises(InputError, match="delete that folder"):
        Encoder(arrays, lexicon)


def test_a_cache_that_cannot_be_written_is_named(arrays, lexicon, cache):
    cache.write_bytes(b"")
    with pytest.raises(InputError, match="set GEC_CACHE"):
        Encoder(arrays, lexicon)


def test_without_the_extra_it_says_what_to_install(arrays, lexicon, cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'install ".\[large\]"'):
        Encoder(arrays, lexicon)


def test_importing_the_package_loads_no_extra():
    code = "import sys, gec.encoder.curriculum; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "onnx", "onnxruntime", "tokenizers", "huggingface_hub"} & set(modules)
