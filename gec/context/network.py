"""The network as PyTorch trains it. `gec.context.model` runs the same sums in NumPy."""

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """Two LSTMs read a sentence from either end. A slot is a left state and a right state."""

    def __init__(self, rows: int, embedding: int, hidden: int, head: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(rows, embedding) * 0.1)
        self.bias = nn.Parameter(torch.zeros(rows))
        self.lstm = nn.LSTM(embedding, hidden, bidirectional=True)
        self.left = nn.Linear(hidden, head)
        self.right = nn.Linear(hidden, head, bias=False)
        self.filler = nn.Linear(head, embedding, bias=False)

    def embed(self, parts: Tensor) -> tuple[Tensor, Tensor]:
        """The vector and the bias of each word, given its parts."""
        return nn.functional.embedding(parts, self.table).sum(1), self.bias[parts].sum(1)

    def read(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """The left and right halves of the slot at each gap.

        `vectors` is (time, batch, embedding), for sentences of one length between their marks.
        """
        forward, backward = self.lstm(vectors)[0].chunk(2, dim=2)
        return self.left(forward[:-1]), self.right(backward[1:])
