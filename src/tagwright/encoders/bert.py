"""An 8-bit ONNX graph for a BERT encoder that is published without one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tagwright.compute.arrays import Array, Floats

_LARGEST_WEIGHT = 64  # beyond this, sums of byte products overflow on processors without VNNI
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, Array]) -> bytes:
    """A graph from the `input_ids` of one unpadded text to a vector for each token."""
    graph = _Graph({name.removeprefix("bert."): array for name, array in weights.items()}, config)
    state = graph.embeddings("input_ids")
    for depth in range(config["num_hidden_layers"]):
        state = graph.layer(state, f"encoder.layer.{depth}")
    body = helper.make_graph(
        graph.nodes,
        "bert",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(state, TensorProto.FLOAT, None)],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(body, opset_imports=operators, ir_version=9).SerializeToString())


class _Graph:
    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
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
        table = self.floats("embeddings.word_embeddings.weight").astype(np.float16)
        words = self.add("Cast", self.add("Gather", table, ids), to=TensorProto.FLOAT)
        places = self.floats("embeddings.position_embeddings.weight")
        places = places + self.floats("embeddings.token_type_embeddings.weight")[0]
        used = self.add("Slice", places[None], np.zeros(2, np.int64), self.add("Shape", ids))
        return self.normalised_sum(words, used, "embeddings")

    def layer(self, state: str, name: str) -> str:
        views = [
            self.dense(state, f"{name}.attention.self.{view}") for view in ("query", "key", "value")
        ]
        heads = self.config["num_attention_heads"]
        seen = self.add("MultiHeadAttention", *views, num_heads=heads, domain=_RUNTIME)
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
        return self.add("DynamicQuantizeMatMul", state, small, steps, "", bias, domain=_RUNTIME)

    def normalised_sum(self, first: str, second: str, name: str) -> str:
        scale, bias = (self.floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total, epsilon = self.add("Add", first, second), self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", total, scale, bias, epsilon=epsilon)
