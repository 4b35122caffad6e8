"""Pretraining on plain text: name the word that fills a slot, or say that none does."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from decoder.lexicon import Lexicon
from gec.context.network import Network
from gec.context.parts import WordParts
from gec.files import read_lines
from gec.optimizing import optimize

_MAX_TOKENS = 60
_BATCH_TOKENS = 2560
_GAP_SHARE = 0.2
_RATE = 4e-3


def pretrain(
    texts: Sequence[tuple[Path, float]],
    lexicon: Lexicon,
    *,
    vocabulary: int,
    embedding: int,
    hidden: int,
    head: int,
    seed: int,
    checkpoint: Path,
) -> dict[str, np.ndarray]:
    """Train on tokenised `texts`, each given with its number of passes. Return the weights."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    random = np.random.default_rng(seed)
    network = Network(WordParts.rows_for(vocabulary), embedding, hidden, head)
    words, by_length = _number(_sample(texts, random))
    parts = WordParts(lexicon, len(network.table))(words)
    classes, class_of = np.unique(parts, axis=0, return_inverse=True)
    begin, end, nothing = class_of[-3:]
    batches = []
    for sentences in by_length:
        marked = np.pad(class_of[sentences], ((0, 0), (1, 1)), constant_values=(begin, end))
        marked = random.permutation(marked.astype(np.int32))
        batches += np.array_split(marked, -(-marked.size // _BATCH_TOKENS))
    batches = [batches[i] for i in random.permutation(len(batches))]

    expected = np.bincount(np.concatenate([b.ravel() for b in batches]), minlength=len(classes))
    expected[nothing] = expected.sum()
    log_drawn = torch.tensor(np.log(-np.expm1(-(expected + 1e-3) / len(batches)))).float()
    class_parts = torch.from_numpy(classes)

    def loss(batch: np.ndarray) -> Tensor:
        present, inverse = np.unique(np.append(batch.T, nothing), return_inverse=True)
        numbers = torch.from_numpy(inverse[:-1].reshape(batch.T.shape))
        vectors, bias = network.embed(class_parts[present])
        left, right = network.read(torch.nn.functional.embedding(numbers, vectors))
        return cloze_loss(
            network, left, right, vectors, bias - log_drawn[present], numbers, int(inverse[-1])
        )

    optimize(
        network,
        batches,
        loss,
        rate=_RATE,
        step_name="Pretraining the context model",
        checkpoint=checkpoint,
    )
    return {name: weight.numpy() for name, weight in network.state_dict().items()}


def cloze_loss(
    network: Network,
    left: Tensor,
    right: Tensor,
    vectors: Tensor,
    bias: Tensor,
    numbers: Tensor,
    nothing: int,
    trusted: Tensor | None = None,
) -> Tensor:
    """Softmax over the batch's own words, pushed to sum to one so that use needs no softmax.

    With `trusted`, only the gaps that it marks count, and the words that follow them.
    """
    gaps = torch.randperm(len(left))[: max(1, round(len(left) * _GAP_SHARE))]
    slots = torch.cat([left[:-1] + right[1:], left[gaps] + right[gaps]]).flatten(0, 1)
    wanted = torch.full((len(slots),), nothing)
    wanted[: numbers[1:-1].numel()] = numbers[1:-1].flatten()
    if trusted is not None:
        kept = torch.cat([trusted[:-1], trusted[gaps]]).flatten().nonzero()[:, 0]
        slots, wanted = slots.index_select(0, kept), wanted[kept]
    logits = torch.nn.functional.linear(network.filler(slots.relu()), vectors, bias)
    return _SelfNormalisedLoss.apply(logits, wanted)


class _SelfNormalisedLoss(torch.autograd.Function):
    """Cross entropy plus a penalty on the squared log normaliser, in few passes over memory."""

    PENALTY = 0.05

    @staticmethod
    def forward(
        context: torch.autograd.function.FunctionCtx, logits: Tensor, wanted: Tensor
    ) -> Tensor:
        rows = torch.arange(len(wanted))
        gradient = torch.softmax(logits, 1, dtype=logits.dtype)
        log_total = logits.amax(1).float() - gradient.amax(1).float().log()
        gradient *= (1 + 2 * _SelfNormalisedLoss.PENALTY * log_total)[:, None].to(logits.dtype)
        gradient[rows, wanted] -= 1
        context.save_for_backward(gradient)
        penalty = _SelfNormalisedLoss.PENALTY * log_total.square()
        return (log_total - logits[rows, wanted] + penalty).sum() / max(len(wanted), 1)

    @staticmethod
    def backward(
        context: torch.autograd.function.FunctionCtx, scale: Tensor
    ) -> tuple[Tensor, None]:  # type: ignore[override]
        (gradient,) = context.saved_tensors  # type: ignore[attr-defined]
        return gradient.mul_(float(scale) / max(len(gradient), 1)), None


def _sample(texts: Sequence[tuple[Path, float]], random: np.random.Generator) -> Iterator[str]:
    for path, passes in texts:
        for line in read_lines(path):
            for _ in range(int(passes + random.random())):
                yield line


def _number(lines: Iterable[str]) -> tuple[list[str], list[np.ndarray]]:
    """The distinct words, and one matrix of word numbers for each sentence length."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    by_length: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
    for line in lines:
        tokens = line.split()
        if 1 < len(tokens) <= _MAX_TOKENS:
            by_length[len(tokens)].extend(map(numbers.__getitem__, tokens))
    matrices = [np.asarray(by_length[n]).reshape(-1, n) for n in sorted(by_length)]
    return list(numbers), matrices
