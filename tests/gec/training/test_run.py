import errno
import json
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest

from gec import Corrector, InputError
from gec.model import Model, write_manifest
from gec.parallel import Workers
from gec.training.cache import Cache
from gec.training.recipe import Recipe, read_recipe

WRONG, RIGHT = "The cat sit upon the river today.", "The cat sits near the river today."


def checksums(folder):
    return json.loads((folder / "manifest.json").read_text())["checksums"]


def stages(cache):
    return {path.name for path in cache.iterdir()}


def test_a_trained_model_corrects_the_errors_of_its_corpus(toy_model):
    corrector = Corrector.load(toy_model)
    assert corrector.correct(WRONG).text == RIGHT
    assert corrector.correct(RIGHT).edits == []


def test_awkward_tokens_survive_training_and_decoding(toy_model):
    source = ["A", "farmer", "works", "upon", "the", "bridge", "|", "|||", "[]", "(((", "."]
    (found,) = Corrector.load(toy_model).nbest([source])
    assert " ".join(found.choice.tokens) == "A farmer works near the bridge | ||| [] ((( ."


def test_a_seed_gives_the_same_model_on_any_workers(toy_model, train_toy, tmp_path):
    train_toy(tmp_path / "cache", workers=Workers(2)).save(tmp_path / "model")
    assert checksums(tmp_path / "model") == checksums(toy_model)


def test_a_run_from_the_cache_repeats_nothing_and_credits_the_base(toy_model, train_toy):
    cache = toy_model.with_name("cache")
    before = stages(cache)
    assert train_toy(cache).info["base"]["name"] == "default"
    assert stages(cache) == before


def test_a_changed_setting_redoes_only_what_depends_on_it(toy_model, train_toy, tmp_path):
    cache = shutil.copytree(toy_model.with_name("cache"), tmp_path / "cache")
    before = stages(cache)
    model = train_toy(cache, 'beta = 1.0\n[rerank]\nlearner = "perceptron"')
    assert {name.split("-")[0] for name in stages(cache) - before} == {"decoder"}
    model.save(tmp_path / "model")
    assert Corrector.load(tmp_path / "model").correct(WRONG).text == RIGHT


def test_damaged_stages_are_made_again(toy_model, train_toy, tmp_path, caplog):
    cache = shutil.copytree(toy_model.with_name("cache"), tmp_path / "cache")
    for file in ("text-*/train.txt", "decoder-*/weights.npy", "corpus-*/checksums"):
        path = next(cache.glob(file))
        path.write_bytes(path.read_bytes()[:50])
    next(cache.glob("lexicon-*/known.npy")).unlink()
    train_toy(cache).save(tmp_path / "model")
    assert caplog.text.count("is damaged; making it again") == 4
    assert checksums(tmp_path / "model") == checksums(toy_model)


def test_a_corpus_in_the_cache_folder_stands_for_its_content(tmp_path):
    cache, corpus = Cache(tmp_path), tmp_path / "pairs.tsv"
    corpus.write_text("old")
    old = cache.path("corpus", corpus)
    corpus.write_text("new")
    assert cache.path("corpus", corpus) != old


def test_a_cache_in_the_output_is_refused_before_any_work(toy_data, run_gec, tmp_path):
    places = "--data", toy_data, "-o", tmp_path, "--cache", tmp_path / "cache"
    result = run_gec("train", toy_data / "recipe.toml", *places)
    assert "the cache cannot be in the model's folder" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_killed_run_harms_no_model_and_resumes(toy_model, toy_data, run_gec, tmp_path):
    output, cache = shutil.copytree(toy_model, tmp_path / "model"), tmp_path / "model.cache"
    args = ["train", toy_data / "recipe.toml", "--data", toy_data, "-o", output, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "gec", *map(str, args)]) as process:
        while process.poll() is None and not list(cache.glob("table-*")):
            time.sleep(0.01)
        process.kill()
    assert not list(cache.glob("judge-*"))
    Model.load(output)
    finished = {path: path.stat().st_mtime_ns for path in cache.glob("[a-z]*")}
    result = run_gec(*args)
    assert result.returncode == 0, result.stderr
    assert "700 pairs read" in result.stderr
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert checksums(output) == checksums(toy_model)


def test_the_context_model_trains_and_scores_options(train_toy, tmp_path):
    pytest.importorskip("torch", reason="needs the extra `train`")
    more = "correct_sentences = 5\nsynthetic_sentences = 9\n"
    more += "[context]\nembedding = 8\nhidden = 8\nhead = 8"
    train_toy(tmp_path / "cache", more).save(tmp_path / "model")
    (found,) = Corrector.load(tmp_path / "model").nbest([[*WRONG[:-1].split(), "."]])
    assert " ".join(found.choice.tokens) == RIGHT.replace(".", " .")
    assert found.choice.features["cloze"] != 0


def test_a_full_disk_leaves_the_old_model_whole(toy_model, tmp_path, monkeypatch):
    output = shutil.copytree(toy_model, tmp_path / "model")

    def full(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    with pytest.raises(OSError, match="No space"):
        Model.load(toy_model).save(output)
    assert list(tmp_path.iterdir()) == [output]
    Model.load(output)


def test_a_read_only_model_is_not_replaced(toy_model, tmp_path, monkeypatch):
    output = shutil.copytree(toy_model, tmp_path / "model")
    monkeypatch.setattr("os.access", lambda path, _: path != output)  # Root may write anywhere.
    with pytest.raises(PermissionError, match="the folder is read-only"):
        Model.load(toy_model).save(output)


def test_only_a_model_is_ever_replaced(toy_model, tmp_path):
    (tmp_path / "essay.txt").write_text("mine")
    with pytest.raises(InputError, match="not a model"):
        Model.load(toy_model).save(tmp_path)
    output = shutil.copytree(toy_model, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt"):
        Model.load(toy_model).save(output)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("table/counts.npy", lambda data: data[:-1] + b"\xff", "counts.npy is altered"),
        ("lm/main.lm", lambda data: data[:100], "main.lm is altered"),
        ("manifest.json", lambda data: data[:50], "damaged"),
        ("manifest.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade gec"),
        ("manifest.json", lambda data: data.replace(b'"reranker/', b'"other/'), "damaged"),
    ],
)
def test_a_corrupt_or_newer_model_is_refused(toy_model, tmp_path, file, change, message):
    path = shutil.copytree(toy_model, tmp_path / "model") / file
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        Corrector.load(tmp_path / "model")


@pytest.mark.parametrize("lost", ["table/counts.npy", "lm/main.lm", "judge/", ""])
def test_a_manifest_that_has_lost_entries_is_refused(toy_model, tmp_path, lost):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / "table" / "._counts.npy").touch()  # As macOS leaves on a memory stick.
    Model.load(folder)
    kept = {file: sum for file, sum in checksums(folder).items() if not file.startswith(lost)}
    write_manifest(folder, {"format": 1, "info": {}, "checksums": kept})
    with pytest.raises(InputError, match=f"damaged .*does not list {lost}"):
        Model.load(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds = 2", "fold = 2", "decoder.fold: unknown key"),
        ("crowd = false", "crwd = false", "cleaning.crwd: unknown key"),
        ("folds = 2", "folds = 1", "decoder.folds"),
        ("order = 3", 'smoothing = "best"', "best"),
        ("hold_out = 0.2", "", "nothing to tune on"),
        ("text.txt", "absent.txt", "not found under --data .*absent.txt"),
        ('[[text]]\npath = "text.txt"', "", "lm.order has no effect without"),
        ("[lm]", '[rerank]\nkenlm = "text.txt"\n[lm]', "text.txt"),
        ("[lm]", "[lm", "not valid TOML"),
    ],
)
def test_a_recipe_is_checked_before_any_work(toy_data, tmp_path, old, new, message):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text((toy_data / "recipe.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_recipe(recipe, toy_data)


@pytest.mark.parametrize("name", ["default", "large", "lang8", "paper"])
def test_the_shipped_recipes_are_valid(name):
    text = (Path(__file__).parents[3] / "configs" / f"{name}.toml").read_text("utf-8")
    assert Recipe.model_validate(tomllib.loads(text)).name == name
