"""The tagger as PyTorch trains it. `gec.encoder.graph` states the same sums for ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gec.encoder.pretrained import MATRICES, Affine, Pretrained
from gec.encoder.tags import Action

Shapes = Sequence[tuple[int, int]]
"""Sentences laid end to end without padding: for each run, how many there are and how long."""

_HIDDEN = 256
_FREE_LABELS = 256
_KEEP_LOGIT = 5.5


class Frozen(nn.Module):
    """Pretrained weights, which are neither trained nor saved."""

    weight: Tensor
    bias: Tensor

    def __init__(self, affine: Affine, dtype: torch.dtype) -> None:
        super().__init__()
        for name, array in zip(("weight", "bias"), affine, strict=True):
            self.register_buffer(name, torch.tensor(array, dtype=dtype), persistent=False)


class Norm(Frozen):
    """Layer normalisation."""

    def __init__(self, affine: Affine, dtype: torch.dtype, epsilon: float) -> None:
        super().__init__(affine, dtype)
        self.epsilon = epsilon

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


class Adapted(Frozen):
    """A pretrained matrix plus the product `up @ down`, unless `rank` is 0."""

    def __init__(self, affine: Affine, dtype: torch.dtype, rank: int) -> None:
        super().__init__(affine, dtype)
        self.rank = rank
        if rank:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        y = functional.linear(x, self.weight, self.bias)
        return y.addmm_(x @ self.down.to(x.dtype).T, self.up.to(x.dtype).T) if self.rank else y


class Layer(nn.Module):
    """One transformer layer."""

    def __init__(self, source: Pretrained, number: int, dtype: torch.dtype, rank: int) -> None:
        super().__init__()
        self.heads = source.heads
        self.attend, self.mix, self.expand, self.shrink = (
            Adapted(source.matrix(number, name), dtype, rank) for name in MATRICES
        )
        self.mixed = Norm(source.norm(number, "mix"), dtype, source.epsilon)
        self.shrunk = Norm(source.norm(number, "shrink"), dtype, source.epsilon)

    def forward(self, x: Tensor, shapes: Shapes) -> Tensor:
        runs = self.attend(x).split([count * length for count, length in shapes])
        attended = [self._attention(run, *shape) for run, shape in zip(runs, shapes, strict=True)]
        x = self.mixed(x + self.mix(torch.cat(attended)))
        return self.shrunk(x + self.shrink(functional.gelu(self.expand(x))))

    def _attention(self, run: Tensor, count: int, length: int) -> Tensor:
        # On short sentences in bfloat16, PyTorch's fused attention takes five times as long.
        parts = run.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        query, key, value = parts.contiguous()
        attended = (query @ key.transpose(2, 3)).softmax(3) @ value
        return attended.transpose(1, 2).reshape(count * length, -1)


class Head(nn.Module):
    """Chooses an action for a site from its two pieces, and a label by its pretrained vector.

    The commonest labels also have weights of their own.
    """

    vectors: Tensor

    def __init__(self, vectors: np.ndarray, prior: np.ndarray, dtype: torch.dtype) -> None:
        super().__init__()
        labels, width = vectors.shape
        self.register_buffer("vectors", torch.tensor(vectors, dtype=dtype), persistent=False)
        self.hidden = nn.Linear(2 * width, min(_HIDDEN, width))
        self.action = nn.Linear(self.hidden.out_features, len(Action))
        self.query = nn.Linear(self.hidden.out_features, width, bias=False)
        self.free = nn.Linear(self.hidden.out_features, min(_FREE_LABELS, labels), bias=False)
        self.prior = nn.Parameter(torch.tensor(prior, dtype=torch.float32))
        self.action.bias.data[Action.KEEP] = _KEEP_LOGIT

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """The state of each site."""
        return functional.gelu(self.hidden(torch.cat([left, right], 1)))

    def labels(self, state: Tensor, cloze: Tensor | float) -> Tensor:
        """The logit of each label."""
        free = functional.pad(self.free(state), (0, len(self.prior) - self.free.out_features))
        return ((self.query(state) + cloze) @ self.vectors.T).float() + free + self.prior


class Network(nn.Module):
    """The encoder with adapters above its `frozen` lowest layers, and heads for gaps and tokens."""

    pieces: Tensor
    positions: Tensor

    def __init__(
        self, source: Pretrained, heads: Sequence[Head], dtype: torch.dtype, rank: int, frozen: int
    ) -> None:
        super().__init__()
        for name, table in (("pieces", source.pieces()), ("positions", source.positions())):
            self.register_buffer(name, torch.tensor(table, dtype=dtype), persistent=False)
        self.first_norm = Norm(source.first_norm(), dtype, source.epsilon)
        self.layers = nn.ModuleList(
            Layer(source, number, dtype, rank * (number >= frozen))
            for number in range(source.layers)
        )
        self.gap, self.token = heads
        matrix, norm = source.cloze()
        self.cloze = Adapted(matrix, dtype, rank)
        self.cloze_norm = Norm(norm, dtype, source.epsilon)
        self.cloze_gain = nn.Parameter(torch.full((source.width,), 0.6))

    def forward(self, numbers: Tensor, shapes: Shapes) -> Tensor:
        """The vector of each piece in its context."""
        places = torch.cat([self.positions[:length].repeat(count, 1) for count, length in shapes])
        x = self.first_norm(self.pieces[numbers] + places)
        for layer in self.layers:
            x = layer(x, shapes)
        return x

    def expectation(self, x: Tensor) -> Tensor:
        """The vector of the word that the pretrained head expects at each of these pieces."""
        return self.cloze_norm(functional.gelu(self.cloze(x))) * self.cloze_gain
