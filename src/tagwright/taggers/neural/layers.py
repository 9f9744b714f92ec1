"""Layers that several networks use."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """As PyTorch's, but each random number serves eight values, and the share is in 256ths."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.dropped = min(round(256 * share), 255)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        bits = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        draws = bits.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
        kept = draws.to(values.dtype).sub_(self.dropped - 1).clamp_(0, 1)
        return values * kept.mul_(256 / (256 - self.dropped))


class Attention(nn.Module):
    """Additive attention: a softmax over the words j of v · tanh(W1 h[j] + W2 s)."""

    def __init__(self, states: int, queries: int, size: int) -> None:
        super().__init__()
        self.keys = nn.Linear(states, size, bias=False)  # W1, which callers apply once per text
        self.asks = nn.Linear(queries, size, bias=False)  # W2
        self.weighs = nn.Parameter(torch.empty(size).uniform_(-(size**-0.5), size**-0.5))  # v

    def forward(self, keys: Tensor, queries: Tensor, mask: Tensor) -> Tensor:
        """From [document, place, ...] and [document, query, ...] to [document, query, place]."""
        # tanh x = 2 sigmoid 2x - 1. A sigmoid is far quicker, and the softmax cancels the 1.
        sums = torch.add(2 * self.asks(queries)[:, :, None], keys[:, None], alpha=2).sigmoid_()
        scores = (sums * (2 * self.weighs).to(sums.dtype)).sum(3).float()
        return scores.masked_fill(~mask[:, None], -torch.inf).softmax(2)


class AttentionPooling(nn.Module):
    """The weighted mean of a text's states, and the weights. The query is learned, or given."""

    def __init__(self, states: int, size: int, queries: int = 1) -> None:
        super().__init__()
        self.attention = Attention(states, queries, size)

    def forward(
        self, states: Tensor, mask: Tensor, query: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        query = states.new_ones(len(states), 1) if query is None else query
        weights = self.attention(self.attention.keys(states), query[:, None], mask)
        return (weights @ states)[:, 0], weights[:, 0]
