"""The network of `gec.encoder.network` as an ONNX graph, with adapters merged, in 8 bits.

Activations are quantised by fixed steps or by each row's own, so no sentence affects another.
"""

from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from gec import progress
from gec.arrays import Arrays
from gec.encoder.pretrained import Affine, Pretrained
from gec.encoder.tags import SITES

_GELU_FLOOR = 0.17
_GELU_ZERO = 12
_HEADROOM = 1.25
"""How far past its usual reach an input can go before it is clipped."""

_ZERO = 128


class _Graph:
    """Adds nodes to a model. A value is the name of a node's output."""

    def __init__(self) -> None:
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self.model = helper.make_model(
            helper.make_graph([], "tagger", [], []), opset_imports=operators, ir_version=9
        )
        self._names = map("v{}".format, count())

    def input(self, name: str, kind: int) -> str:
        self.model.graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self.model.graph.node.append(helper.make_node("Identity", [value], [name]))
        self.model.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        name = next(self._names)
        values = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.model.graph.node.append(helper.make_node(operator, values, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), next(self._names)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def linear(self, x: str, affine: Affine, ranges: np.ndarray | None = None) -> str:
        """Multiply rows, each with a step of its own. `ranges` evens out the few huge inputs."""
        weight, bias = affine
        if ranges is not None:
            mean, deviation, _ = ranges
            spread = np.sqrt((deviation + 1e-3) / (np.linalg.norm(weight, axis=0) + 1e-6))
            x = self("Mul", self("Sub", x, mean), 1 / spread)
            weight, bias = weight * spread, bias + (weight * mean).sum(1)
        reach = self("ReduceMax", self("Abs", x), [1])
        return self._product(x, self("Mul", self("Max", reach, 1e-6), 1 / 127), _ZERO, weight, bias)

    def steady(self, x: str, affine: Affine, ranges: np.ndarray) -> str:
        """Multiply rows whose inputs stay within known ranges, with a fixed step for each input."""
        weight, bias = affine
        mean, _, reach = ranges
        step = np.maximum(reach, np.median(reach)) * _HEADROOM / 127 + 1e-6
        centre, zero = np.rint(mean / step), np.uint8(_ZERO)
        rows = self("QuantizeLinear", self("Sub", self("Mul", x, 1 / step), centre), 1.0, zero)
        whole, steps = _quantised(weight * step)
        bias = bias + (weight * step * centre).sum(1)
        inputs = rows, whole, 1.0, steps, zero, np.int8(0), bias
        return self("MatMulIntegerToFloat", *inputs, domain="com.microsoft")

    def after_gelu(self, x: str, affine: Affine) -> str:
        """Multiply rows that are hardly ever negative, which leaves them almost one more bit."""
        step = self("Mul", self("ReduceMax", x, [1]), 1 / (255 - _GELU_ZERO))
        return self._product(x, self("Max", step, _GELU_FLOOR / _GELU_ZERO), _GELU_ZERO, *affine)

    def _product(self, x: str, step: str, zero: int, weight: np.ndarray, bias: np.ndarray) -> str:
        whole, steps = _quantised(weight)
        rows = self("QuantizeLinear", self("Mul", x, self("Reciprocal", step)), 1.0, np.uint8(zero))
        y = self(
            "MatMulIntegerToFloat", rows, whole, 1.0, steps, np.uint8(zero), domain="com.microsoft"
        )
        return self("Add", self("Mul", y, step), bias)


def _quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The transposed matrix in whole numbers, and the size of a step for each output."""
    steps = np.maximum(np.abs(weight).max(1), 1e-9) / 127
    return np.rint(weight.T / steps).astype(np.int8), steps


def probe() -> ModelProto:
    """A graph that gives its `rows` of 64 bytes times the largest weights, as `sums`."""
    graph = _Graph()
    rows, weight = graph.input("rows", TensorProto.UINT8), np.full((64, 16), 127, np.int8)
    graph.output(
        "sums", graph("MatMulIntegerToFloat", rows, weight, 1.0, 1.0, domain="com.microsoft")
    )
    return graph.model


def build(source: Pretrained, arrays: Arrays, vectors: Arrays) -> ModelProto:
    """`vectors` holds the labels' vectors for each kind of site.

    The graph takes `pieces`, the embedded pieces of equally long sentences, and for each kind of
    site the rows of its `left` and `right` pieces. It gives logits of `actions` and `labels`.
    """
    graph = _Graph()
    own = {name: a.astype(np.float32) for name, a in arrays.items() if a.dtype.kind == "f"}
    pieces = graph.input("pieces", TensorProto.FLOAT)
    by_head = graph("Concat", graph("Shape", pieces, end=2), [3, source.heads, -1], axis=0)
    x = _norm(graph, source, graph("Flatten", pieces, axis=2), source.first_norm())
    for layer in progress.track(range(source.layers), "Preparing the encoder"):
        x = _layer(graph, source, own, layer, x, by_head)
    for site in SITES:
        _head(graph, source, own, site, x, vectors[site])
    return graph.model


def _layer(graph: _Graph, source: Pretrained, own: Arrays, layer: int, x: str, by_head: str) -> str:
    def matrix(name: str) -> Affine:
        return _merged(source.matrix(layer, name), own, f"layers.{layer}.{name}")

    def linear(name: str, value: str) -> str:
        return graph.steady(value, matrix(name), own[f"layers.{layer}.{name}.range"])

    parts = graph("Transpose", graph("Reshape", linear("attend", x), by_head), perm=[2, 0, 3, 1, 4])
    query, key, value = (graph("Gather", parts, part) for part in range(3))
    scores = graph("FusedMatMul", query, key, transB=1, domain="com.microsoft")
    attended = graph(
        "Transpose", graph("MatMul", graph("Softmax", scores), value), perm=[0, 2, 1, 3]
    )
    mixed = linear("mix", graph("Reshape", attended, [-1, source.width]))
    x = _norm(graph, source, graph("Add", x, mixed), source.norm(layer, "mix"))
    shrunk = graph.after_gelu(graph("Gelu", linear("expand", x)), matrix("shrink"))
    return _norm(graph, source, graph("Add", x, shrunk), source.norm(layer, "shrink"))


def _head(
    graph: _Graph, source: Pretrained, own: Arrays, site: str, x: str, vectors: np.ndarray
) -> None:
    left, right = (
        graph("Gather", x, graph.input(f"{site}.{side}", TensorProto.INT64))
        for side in ("left", "right")
    )
    # The last layer's outputs have the same few huge dimensions as its inputs.
    ranges = own[f"layers.{source.layers - 1}.attend.range"]
    hidden = own[f"{site}.hidden.weight"], own[f"{site}.hidden.bias"]
    both = graph("Concat", left, right, axis=1)
    state = graph("Gelu", graph.linear(both, hidden, np.tile(ranges, 2)))
    actions = own[f"{site}.action.weight"], own[f"{site}.action.bias"]
    graph.output(f"{site}.actions", graph.after_gelu(state, actions))
    weight, free = vectors @ own[f"{site}.query.weight"], own[f"{site}.free.weight"]
    weight[: len(free)] += free
    labels = graph.after_gelu(state, (weight, own[f"{site}.prior"]))
    if site == "token":
        matrix, norm = source.cloze()
        expected = graph("Gelu", graph.linear(left, _merged(matrix, own, "cloze"), ranges))
        cloze = vectors * own["cloze_gain"], np.zeros(len(vectors))
        labels = graph("Add", labels, graph.linear(_norm(graph, source, expected, norm), cloze))
    graph.output(f"{site}.labels", labels)


def _norm(graph: _Graph, source: Pretrained, x: str, affine: Affine) -> str:
    return graph("LayerNormalization", x, *affine, epsilon=source.epsilon)


def _merged(affine: Affine, own: Arrays, name: str) -> Affine:
    weight, bias = affine
    if f"{name}.up" in own:
        weight = weight + own[f"{name}.up"] @ own[f"{name}.down"]
    return weight, bias
