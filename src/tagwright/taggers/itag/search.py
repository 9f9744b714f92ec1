"""Beam search along the tag path (equation 4), for all documents and beams at once."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

_TINY = 1e-30


class Search(NamedTuple):
    path: Tensor  # [document, slot]: the best path that ends, padded with -1
    summed: Tensor  # [document, tag]: the probability of being anywhere on the path
    first: Tensor  # [document, tag]: that of coming first


def beam_search(
    emit: Callable[[Tensor, Tensor], Tensor],
    advance: Callable[[Tensor, Tensor], Tensor],
    state: Tensor,
    used: Tensor,
    width: int,
    longest: int,
    any_order: bool,
) -> Search:
    """Extend the `width` likeliest paths of each document up to `longest` tags.

    `state` is the decoder's for each document, and `used` flags its given tags. `emit` takes both
    by [document, beam] and gives the next tag's probabilities, END last. `advance` feeds one tag to
    each state.
    """
    n_documents, end = len(used), used.shape[1] - 1
    documents = torch.arange(n_documents, device=used.device)[:, None]
    n_given = used.sum(1, keepdim=True)
    used, state = used[:, None], state[:, None]
    paths = torch.full((n_documents, 1, longest), -1, device=used.device)
    logs, going = state.new_zeros(n_documents, 1), state.new_ones(n_documents, 1)
    following = emit(state, used)
    first, summed = following[:, 0, :end], state.new_zeros(n_documents, end)
    # A path may be empty only if it goes on from given tags.
    best, best_logs = paths[:, 0], (following[..., end] * n_given).log()[:, 0]
    for length in range(1, min(longest, end) + 1):
        # The beams stand for all the paths that have not ended yet, in proportion.
        joint = logs.softmax(1).nan_to_num()[..., None] * following
        mean = joint.sum(1)
        mean *= going / (mean.sum(1, keepdim=True) + _TINY)
        summed, going = summed + mean[:, :end], (going - mean[:, end:]).clamp(min=0)

        joint[..., end] = -1
        picked = joint.flatten(1).topk(min(width, end * joint.shape[1])).indices
        beams, tags = picked // (end + 1), picked % (end + 1)
        logs = logs[documents, beams] + following[documents, beams, tags].log()
        paths, state = paths[documents, beams], state[documents, beams]
        paths[..., length - 1] = tags
        used = used[documents, beams].scatter_(2, tags[..., None], True)
        state = advance(tags.flatten(), state.flatten(0, 1)).view(state.shape)
        following = emit(state, used)

        # Short paths are likelier, so the paper multiplies by the length. Where any order goes, a
        # path also has only its share of the probability of its set.
        correction = (n_given + length).log() + any_order * math.lgamma(length + 1)
        ended, beam = (logs + following[..., end].log() + correction).max(1)
        best = torch.where((ended > best_logs)[:, None], paths[documents[:, 0], beam], best)
        best_logs = torch.maximum(ended, best_logs)
    return Search(best, summed.clamp(max=1), first)
