import numpy as np
import pytest

from decoder.batch import Batch
from decoder.strings import unpack
from gec import progress
from gec.corpora.distant import DistantErrors
from gec.encoder import Encoder
from gec.encoder.curriculum import stages_of
from gec.encoder.recipe import Round
from gec.errors import InputError
from gec.model import load_part
from gec.syntax import Parser

_CORRECT = "The birds in the old house are here ."


def test_an_interrupted_run_resumes_to_the_same_weights(train_tiny, tmp_path, monkeypatch):
    whole = train_tiny(tmp_path / "whole", 3)
    steps = []

    def report(name, step, total):
        steps.append(step)
        if len(steps) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("gec.optimizing._CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(progress, "report", report)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(tmp_path / "halves", 3)
    resumed = train_tiny(tmp_path / "halves", 3)
    assert steps.count(0) == 1
    np.testing.assert_equal(resumed, whole)


def test_a_damaged_checkpoint_is_named(train_tiny, tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"PK\3\4cut short")
    with pytest.raises(InputError, match="checkpoint: cannot be read; delete it"):
        train_tiny(tmp_path / "checkpoint", 1)


def test_a_round_goes_on_from_the_weights_and_labels_before_it(train_tiny, arrays, tmp_path):
    barely_moved = train_tiny(tmp_path / "checkpoint", 1, start=arrays, rate=1e-7)
    assert barely_moved.keys() == arrays.keys()
    for name, array in arrays.items():
        if not name.endswith(".range"):
            np.testing.assert_allclose(barely_moved[name], array, atol=1e-3, rtol=2e-3)


def test_quantised_inference_agrees_with_the_trained_network(arrays, folder, lexicon, cache):
    import torch

    from gec.encoder.network import Head, Network
    from gec.encoder.pieces import Splitter
    from gec.encoder.pretrained import TOKENIZER, Pretrained

    source, splitter = Pretrained(str(folder)), Splitter(folder / TOKENIZER)
    labels = [unpack(arrays[f"{site}.labels"]) for site in ("gap", "token")]
    vectors = [splitter.vectors(texts, lexicon, source.pieces()) for texts in labels]
    heads = [Head(rows, np.zeros(len(rows)), torch.float32) for rows in vectors]
    network = Network(source, heads, torch.float32, rank=8, frozen=1).requires_grad_(False)
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    tokens = ["The", "dog", "sing", "in", "house", ",", "we", "go", "."]
    pieces = splitter.sentence(tokens)
    x = network(torch.tensor(pieces.numbers), [(1, len(pieces.numbers))])

    reading = Encoder(arrays, lexicon).read(Batch([tokens]))
    for kind, head in enumerate(heads):
        left, right = x[pieces.sites()[kind::2].T.copy()]
        sites = 2 * reading.batch.starts[0] + kind + 2 * np.arange(len(left))
        state = head(left, right)
        expected = head.action(state).log_softmax(1).numpy()
        np.testing.assert_allclose(reading.scores.actions[sites], expected.clip(-30), atol=0.5)
        logits = head.labels(state, network.expectation(left) if kind else 0.0)
        row, label = (5, labels[1].index(".")) if kind else (4, labels[0].index("the"))
        found = reading.scores.label(sites[[row]], np.array([label]))
        assert found == pytest.approx(float(logits[row].log_softmax(0)[label]), abs=0.1)


@pytest.fixture
def stages(examples, lexicon, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text(f"{_CORRECT}\nA heading\n" * 20, "utf-8")

    distant = DistantErrors(Parser(load_part("default", "syntax")), lexicon)

    def make(*tables, texts=(text,)):
        return stages_of(Round(stages=tables), 1.0, {"essays": examples}, texts, distant, 1)

    return make


def test_partial_passes_do_not_overlap(stages, examples):
    first, second = stages(*({"pairs": {"essays": share}, "unchanged": 1} for share in (0.4, 0.6)))
    assert sorted(first + second) == sorted(examples)


def test_varied_pairs_keep_their_corrections(stages, examples):
    (stage,) = stages({"pairs": {"essays": 5}, "unchanged": 1, "varied": 1})
    assert sorted(e.targets() for e in stage) == sorted(e.targets() for e in examples * 5)
    assert {e.source for e in stage} - {e.source for e in examples}


def test_unchanged_sentences_can_be_left_out(stages, examples):
    (stage,) = stages({"pairs": {"essays": 1}, "unchanged": 0})
    assert sorted(stage) == sorted(example for example in examples if example.references[0])


@pytest.mark.parametrize("kind", ["synthetic", "distant", "correct"])
def test_plain_sentences_are_their_own_corrections(stages, kind):
    (stage,) = stages({f"{kind}_sentences": 30})
    assert [example.targets() for example in stage] == [[tuple(_CORRECT.split())]] * 30
    assert any(example.references[0] for example in stage) == (kind != "correct")
    assert stages({f"{kind}_sentences": 30}) == [stage]


def test_stages_without_their_data_are_refused(stages):
    with pytest.raises(InputError, match="names letters"):
        stages({"pairs": {"letters": 1}})
    with pytest.raises(InputError, match=r"\[\[text\]\]"):
        stages({"correct_sentences": 1}, texts=[])
