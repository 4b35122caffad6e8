"""Training the adapters and heads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder.lexicon import Lexicon
from decoder.strings import pack, unpack
from gec.arrays import Arrays
from gec.encoder.network import Adapted, Head, Network
from gec.encoder.pieces import Pieces, Splitter
from gec.encoder.pretrained import TOKENIZER, Pretrained
from gec.encoder.tags import SITES, Action, Tag, Tagging
from gec.errors import InputError
from gec.optimizing import optimize
from gec.training.examples import Example

_LABELS = (768, 4096)
_RUNS_IN_BATCH = 4
_ROUND_PIECES = 16
_RANGE_BATCHES = 16


class _Sentence(NamedTuple):
    tokens: tuple[str, ...]
    pieces: Pieces
    tags: list[Tag]


_Batch = list[_Sentence]


def train(
    stages: Sequence[Sequence[Example]],
    lexicon: Lexicon,
    *,
    encoder: str,
    rank: int = 32,
    frozen_layers: int = 3,
    rate: float = 7e-4,
    batch_pieces: int = 768,
    seed: int,
    checkpoint: Path,
    start: Arrays | None = None,
) -> dict[str, np.ndarray]:
    """Make one pass over each stage in turn, and return the arrays that `Encoder` takes.

    Training goes on from `start`, the result of an earlier call, and keeps its labels. A run
    resumes from `checkpoint`, which must come from a run with the same arguments.
    """
    source = Pretrained(encoder)
    splitter, tagging, random = Splitter(source.folder / TOKENIZER), Tagging(lexicon), Random(seed)
    batches: list[_Batch] = []
    for stage in stages:
        sentences = [_tagged(example, splitter, tagging) for example in stage if example.source]
        fitting = [s for s in sentences if len(s.pieces.numbers) <= source.window]
        batches += _batches(fitting, batch_pieces, random)
    if not batches:
        raise InputError("the encoder's stages hold no sentences to train on")

    torch.manual_seed(seed)
    device, dtype = _hardware()
    if start:
        labels = [dict.fromkeys(unpack(start[f"{site}.labels"]), 0) for site in SITES]
    else:
        labels = [_labels(batches, kind, lexicon) for kind in range(len(SITES))]
    heads = [
        Head(
            splitter.vectors(counts, lexicon, source.pieces()),
            np.log(np.array(list(counts.values())) + 0.5) * (0.5 if site == "token" else 1),
            dtype,
        )
        for site, counts in zip(SITES, labels, strict=True)
    ]
    network = Network(source, heads, dtype, rank, frozen_layers).to(device)
    if start:
        network.load_state_dict({name: torch.tensor(start[name]) for name in network.state_dict()})
    numbering = [{label: number for number, label in enumerate(counts)} for counts in labels]
    loss = partial(_loss, network, numbering, batch_pieces)
    name = "Training the encoder's adapters"
    optimize(network, batches, loss, rate=rate, step_name=name, checkpoint=checkpoint)
    weights = network.state_dict() | _ranges(network, batches[-_RANGE_BATCHES:])
    return {
        "encoder": pack([encoder, source.fingerprint()]),
        **{f"{site}.labels": pack(counts) for site, counts in zip(SITES, labels, strict=True)},
        **{name: weight.to("cpu", torch.float16).numpy() for name, weight in weights.items()},
    }


def _hardware() -> tuple[str, torch.dtype]:
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    return "cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def _tagged(example: Example, splitter: Splitter, tagging: Tagging) -> _Sentence:
    tags = [
        tag._replace(site=2 * start + tag.site)
        for start, end, new in example.references[0]
        for tag in tagging.tags(example.source[start:end], new)
    ]
    return _Sentence(example.source, splitter.sentence(example.source), tags)


def _length(sentence: _Sentence) -> int:
    return len(sentence.pieces.numbers)


def _batches(sentences: list[_Sentence], pieces: int, random: Random) -> Iterator[_Batch]:
    """Each batch is a few runs of equally long sentences, so that nothing needs padding."""
    random.shuffle(sentences)
    runs = []
    for length, group in groupby(sorted(sentences, key=_length), _length):
        equal, size = list(group), max(1, pieces // _RUNS_IN_BATCH // length)
        runs += [equal[first : first + size] for first in range(0, len(equal), size)]
    random.shuffle(runs)
    batch: _Batch = []
    for run in runs:
        batch += run
        if sum(map(_length, batch)) >= pieces * (1 - 0.5 / _RUNS_IN_BATCH):
            yield batch
            batch = []
    if batch:
        yield batch


def _labels(batches: list[_Batch], kind: int, lexicon: Lexicon) -> dict[str, int]:
    """What is most often written at gaps or at tokens, then common words, with their counts."""
    counts = Counter(
        tag.text
        for batch in batches
        for sentence in batch
        for tag in sentence.tags
        if tag.site % 2 == kind and tag.text and tag.text.count(" ") < 3
    )
    frequent = [label for label, count in counts.most_common() if count > 2]
    labels = list(dict.fromkeys([*frequent, *lexicon.words[: _LABELS[kind]]]))[: _LABELS[kind]]
    return {label: counts[label] for label in labels}


def _encode(network: Network, batch: _Batch) -> Tensor:
    shapes = [(len(list(run)), length) for length, run in groupby(batch, _length)]
    numbers = np.concatenate([sentence.pieces.numbers for sentence in batch])
    if spare := -len(numbers) % _ROUND_PIECES:  # Each new size of matrix compiles a new kernel.
        numbers, shapes = np.pad(numbers, (0, spare), "wrap"), [*shapes, (spare, 1)]
    return network(torch.tensor(numbers, device=network.pieces.device), shapes)


def _sites(batch: _Batch, kind: int, labels: dict[str, int]) -> np.ndarray:
    """For each gap or each token: its two pieces, its action, its new label and its own, or -1."""
    parts, origin = [], 0
    for tokens, pieces, tags in batch:
        edges = origin + pieces.sites()[kind::2]
        rows = np.hstack([edges, np.full((len(edges), 3), (Action.KEEP, -1, -1))])
        for tag in tags:
            if tag.site % 2 == kind:
                own = labels.get(tokens[tag.site // 2].lower(), -1) if kind else -1
                rows[tag.site // 2, 2:] = *tag.numbered(labels), own
        parts.append(rows)
        origin += len(pieces.numbers)
    return np.concatenate(parts)


def _loss(network: Network, labels: list[dict[str, int]], pieces: int, batch: _Batch) -> Tensor:
    """Cross entropy of every action, and of the label wherever one is written."""
    device, dtype = network.pieces.device, network.pieces.dtype
    total = torch.zeros((), device=device)
    with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        x = _encode(network, batch)
        for kind, head in enumerate((network.gap, network.token)):
            sites = torch.tensor(_sites(batch, kind, labels[kind]), device=device)
            left, right, action, label, own = sites.T
            first = x.index_select(0, left)
            state = head(first, x.index_select(0, right))
            total += functional.cross_entropy(head.action(state).float(), action, reduction="sum")
            written = label >= 0
            if written.any():
                cloze = network.expectation(first[written]) if kind else 0.0
                logits = head.labels(state[written], cloze)
                is_own = torch.arange(logits.shape[1], device=device) == own[written, None]
                logits = logits.masked_fill(is_own, -torch.inf)
                total += functional.cross_entropy(logits, label[written], reduction="sum")
    return total / pieces


def _ranges(network: Network, batches: list[_Batch]) -> dict[str, Tensor]:
    """The mean, deviation and reach of each input of each matrix, which quantisation evens out."""
    seen: defaultdict[str, list[Tensor]] = defaultdict(list)

    def record(name: str, module: nn.Module, inputs: tuple[Tensor]) -> None:
        x = inputs[0].float()
        seen[name].append(torch.stack([x.mean(0), x.std(0), (x - x.mean(0)).abs().amax(0)]))

    for name, module in network.layers.named_modules(prefix="layers"):
        if isinstance(module, Adapted):
            module.register_forward_pre_hook(partial(record, name))
    with torch.no_grad():
        for batch in batches:
            _encode(network, batch)
    return {f"{name}.range": torch.stack(rows).mean(0) for name, rows in seen.items()}
