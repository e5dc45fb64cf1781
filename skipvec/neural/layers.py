"""Pieces that the networks share. Inputs are (position, sentence, feature), padded at the end."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from skipvec.neural.sentences import Indices, Sentences


class Network(nn.Module):
    """Turns word vectors and the sentences' lengths into `dim` numbers for each sentence. Padding has no effect."""

    dim: int


def is_inside(values: Tensor, lengths: Tensor) -> Tensor:
    """Which positions are not padding, shaped to broadcast against `values`."""
    return (torch.arange(len(values), device=values.device)[:, None] < lengths)[..., None]


def mean_over_words(values: Tensor, lengths: Tensor) -> Tensor:
    """Of each sentence."""
    return (values * is_inside(values, lengths)).sum(dim=0) / lengths[:, None]


def backwards(values: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence reversed, with its padding still at the end.

    Two one-way layers on padded batches run on PyTorch's fused kernels, which a packed two-way layer does not.
    """
    positions = (lengths - 1 - torch.arange(len(values), device=values.device)[:, None]).clamp(min=0)
    rows = positions * len(lengths) + torch.arange(len(lengths), device=values.device)
    return values.flatten(0, 1).index_select(0, rows.flatten()).view_as(values)


def dropout(values: Tensor, share: float, generator: np.random.Generator | None) -> Tensor:
    """Nothing is dropped without a generator. Drawing from it, not from PyTorch's, lets a run be resumed exactly."""
    if generator is None or not share:
        return values
    kept = generator.integers(0, 256, values.shape, np.uint8) >= round(256 * share)
    return values * torch.from_numpy(kept).to(values.device) / (1 - share)


def encode_by_length(
    sentences: Sentences, which: Indices, device: torch.device, encode: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """`encode(ids, lengths)` for those sentences, none of them empty, in groups of about one length."""
    groups = list(sentences.batches_by_length(which, most_padding=1.5))
    encoded = torch.cat([encode(*sentences.batch(which[group], device)) for group in groups])
    return encoded[torch.from_numpy(np.argsort(np.concatenate(groups))).to(device)]
