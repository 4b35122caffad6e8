"""The training loop of every PyTorch network."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from gec import progress
from gec.errors import InputError
from gec.saving import replacing

T = TypeVar("T")

_CHECKPOINT_SECONDS = 120


def optimize(
    network: nn.Module,
    batches: Sequence[T],
    loss: Callable[[T], Tensor],
    *,
    rate: float,
    step_name: str,
    checkpoint: Path | None = None,
) -> None:
    """Take one step of AdamW for each batch, resuming from `checkpoint` if it exists."""
    optimizer = torch.optim.AdamW(
        network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )
    first = 0
    if checkpoint and checkpoint.exists():
        try:
            first, weights, moments, random = torch.load(checkpoint, weights_only=True)
        except Exception as error:  # PyTorch's errors share no base.
            raise InputError(f"{checkpoint}: cannot be read; delete it and run again") from error
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        torch.set_rng_state(random)
    bfloat16 = torch.cpu._is_avx512_bf16_supported()
    warm_up = min(200, len(batches) // 10) + 1
    saved = time.monotonic()
    for step in range(first, len(batches)):
        progress.report(step_name, step, len(batches))
        if checkpoint and time.monotonic() > saved + _CHECKPOINT_SECONDS:
            state = step, network.state_dict(), optimizer.state_dict(), torch.get_rng_state()
            with replacing(checkpoint) as spare, spare.open("wb") as stream:
                torch.save(state, stream)
            saved = time.monotonic()
        scale = min((step + 1) / warm_up, 1.0, 1.6 * (1 - step / len(batches)))
        optimizer.param_groups[0]["lr"] = rate * scale
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            value = loss(batches[step])
        optimizer.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
