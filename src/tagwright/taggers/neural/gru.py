"""A GRU layer with PyTorch's weights and results, and a quicker way to get them on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from tagwright.compute.arrays import Array
from tagwright.taggers.neural.gru_steps import step_backward, step_forward


class Gru(nn.Module):
    """Maps inputs [time, document, feature] to the outputs and each document's last state.

    `size` is that of the output: two directions have half each. Padding gives zeros.
    """

    def __init__(self, inputs: int, size: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.directions = 1 + bidirectional
        self.cell = nn.GRU(inputs, size // self.directions, bidirectional=bidirectional)

    def forward(
        self, inputs: Tensor, lengths: Tensor, start: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        shape = len(lengths), self.directions, self.cell.hidden_size
        start = torch.zeros(shape, device=inputs.device) if start is None else start.view(shape)
        run = self.fused if inputs.is_cpu else self.packed
        outputs, last = run(inputs, lengths, start.transpose(0, 1).contiguous())
        return outputs, last.transpose(0, 1).flatten(1)

    def packed(self, inputs: Tensor, lengths: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
        """PyTorch's own way, which on a GPU is cuDNN's."""
        packed = pack_padded_sequence(inputs, lengths.cpu(), enforce_sorted=False)
        outputs, last = self.cell(packed, start)
        return pad_packed_sequence(outputs, total_length=len(inputs))[0], last

    def fused(self, inputs: Tensor, lengths: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
        by_kind: Any = zip(*self.cell.all_weights, strict=True)
        reading, recalling, reading_bias, recalling_bias = map(torch.stack, by_kind)
        shares = nn.functional.linear(inputs, reading.flatten(0, 1), reading_bias.flatten())
        shares = torch.unflatten(shares, 2, (self.directions, -1))
        outputs, last = _Steps.apply(  # type: ignore[no-untyped-call]
            shares, recalling.to(shares.dtype), recalling_bias, start, lengths
        )
        return outputs.flatten(2), last


class _Steps(torch.autograd.Function):
    """Each step is one product and one kernel. The weights' gradient is one product in all."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weights: Tensor, bias: Tensor, start: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        n_steps, (n_directions, n_documents, size) = len(inputs), start.shape
        state = start.clone()
        states = inputs.new_empty(n_directions, n_steps + 1, n_documents, size)
        product = inputs.new_empty(n_directions, n_documents, 3 * size)
        gates = inputs.new_empty(n_steps, n_directions, n_documents, 4 * size)
        outputs = inputs.new_empty(n_steps, n_documents, n_directions, size)
        states[:, 0], transposed = start, weights.mT.contiguous()
        arrays = _views(lengths, inputs, product, bias, state, states, gates, outputs)
        for step, before in enumerate(states.unbind(1)[:-1]):
            torch.bmm(before, transposed, out=product)
            step_forward(step, *arrays)
        context.save_for_backward(lengths, states, gates, weights)
        return outputs, state

    @staticmethod
    def backward(context: Any, d_outputs: Tensor, d_last: Tensor) -> tuple[Tensor | None, ...]:
        lengths, states, gates, weights = context.saved_tensors
        n_steps, n_documents, n_directions, size = d_outputs.shape
        d_state = d_last.clone(memory_format=torch.contiguous_format)
        d_recalled = states.new_zeros(d_state.shape)
        d_inputs = states.new_empty(n_steps, n_documents, n_directions, 3 * size)
        d_products = states.new_empty(n_directions, n_steps, n_documents, 3 * size)
        arrays = _views(
            lengths, states, gates, d_outputs, d_recalled, d_state, d_inputs, d_products
        )
        for step, d_product in reversed(list(enumerate(d_products.unbind(1)))):
            step_backward(step, *arrays)
            torch.bmm(d_product, weights, out=d_recalled)
        d_products, before = d_products.flatten(1, 2), states[:, :-1].flatten(1, 2)
        d_weights = torch.stack([d.T @ h for d, h in zip(d_products, before, strict=True)])
        return d_inputs, d_weights, d_products.sum(1).float(), d_state + d_recalled, None


def _views(*tensors: Tensor) -> list[Array]:
    plain = (tensor.detach().contiguous() for tensor in tensors)
    return [(t.view(torch.uint16) if t.dtype == torch.bfloat16 else t).numpy() for t in plain]
