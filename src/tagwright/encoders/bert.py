"""An 8-bit ONNX graph for a BERT or an MPNet, built from its weights."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tagwright.compute.arrays import Array, Floats
from tagwright.encoders.weights import DISTANCES, WORDS, distance_buckets, position_vectors

_LARGEST_WEIGHT = 64  # beyond this, sums of byte products overflow on processors without VNNI
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_STEP, _ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)
_TOKEN_AXES, _WIDTH_AXIS = np.array([2, 3], np.int64), np.array([2], np.int64)


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, Array], by_token: bool) -> bytes:
    """A graph from the `input_ids` of unpadded texts to a vector for each token.

    After the last layer's vectors, it gives those of the `inner_layers`.

    With `by_token`, each token's values are rounded on a scale of their own. Otherwise all share
    one, so that a text must run alone or its vector would depend on its neighbours.
    """
    graph = _Graph(weights, config, by_token)
    state = graph.embeddings("input_ids")
    bias = graph.distance_bias("input_ids") if DISTANCES in weights else ""
    states = [state]
    for depth in range(config["num_hidden_layers"]):
        states.append(graph.layer(states[-1], bias, f"encoder.layer.{depth}"))
    outputs = [states[depth] for depth in (-1, *inner_layers(len(states) - 1))]
    body = helper.make_graph(
        graph.nodes,
        "bert",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(body, opset_imports=operators, ir_version=9).SerializeToString())


def inner_layers(n_layers: int) -> list[int]:
    """The layers that are half and five sixths of the way up."""
    return sorted({n_layers // 2, 5 * n_layers // 6})


class _Graph:
    def __init__(
        self, weights: Mapping[str, Array], config: Mapping[str, Any], by_token: bool
    ) -> None:
        self.weights, self.config, self.by_token = weights, config, by_token
        self.rounded = cache(self._rounded)  # query, key and value read the same state
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Append an operation on earlier results and constants, and name its result."""
        result = f"value{len(self.nodes)}"
        names = [
            value if isinstance(value, str) else f"{result}.{n}" for n, value in enumerate(inputs)
        ]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, name))
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def floats(self, name: str) -> Floats:
        return self.weights[name].astype(np.float32, copy=False)

    def embeddings(self, ids: str) -> str:
        table = self.floats(WORDS).astype(np.float16)
        words = self.add("Cast", self.add("Gather", table, ids), to=TensorProto.FLOAT)
        places = position_vectors(self.weights)
        used = self.add("Slice", places[None], np.zeros(2, np.int64), self.add("Shape", ids))
        return self.normalised_sum(words, used, "embeddings")

    def distance_bias(self, ids: str) -> str:
        """What MPNet adds to each head's attention, in every layer."""
        buckets = distance_buckets(len(position_vectors(self.weights)))
        table, length = self.floats(DISTANCES).T[None, :, buckets], self.add("Shape", ids, start=1)
        ends = self.add("Concat", length, length, axis=0)
        return self.add("Slice", table, np.zeros(2, np.int64), ends, _TOKEN_AXES)

    def layer(self, state: str, bias: str, name: str) -> str:
        views = [
            self.dense(state, f"{name}.attention.self.{view}") for view in ("query", "key", "value")
        ]
        heads = self.config["num_attention_heads"]
        seen = self.add(
            "MultiHeadAttention", *views, "", "", bias, num_heads=heads, domain=_RUNTIME
        )
        seen = self.dense(seen, f"{name}.attention.output.dense")
        state = self.normalised_sum(seen, state, f"{name}.attention.output")
        wide = self.add("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.normalised_sum(
            self.dense(wide, f"{name}.output.dense"), state, f"{name}.output"
        )

    def dense(self, state: str, name: str) -> str:
        matrix, bias = self.floats(f"{name}.weight").T, self.floats(f"{name}.bias")
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        small = np.rint(matrix / steps).astype(np.int8)
        if not self.by_token:
            return self.add("DynamicQuantizeMatMul", state, small, steps, "", bias, domain=_RUNTIME)
        values, scales = self.rounded(state)
        sums = self.add("MatMulIntegerToFloat", values, small, _STEP, steps, _ZERO, domain=_RUNTIME)
        return self.add("Add", self.add("Mul", sums, scales), bias)

    def _rounded(self, state: str) -> tuple[str, str]:
        """Bytes that stand for -1 to 1, and each token's scale."""
        largest = self.add("ReduceMax", self.add("Abs", state), _WIDTH_AXIS)
        scales = self.add("Max", largest, np.array(1e-12, np.float32))
        scaled = self.add("Mul", state, self.add("Reciprocal", scales))
        return self.add("QuantizeLinear", scaled, _STEP, _ZERO), scales

    def normalised_sum(self, first: str, second: str, name: str) -> str:
        scale, bias = (self.floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total, epsilon = self.add("Add", first, second), self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", total, scale, bias, epsilon=epsilon)
