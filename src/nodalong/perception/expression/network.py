"""The expression network, run by LiteRT from the arrays in a model file."""

from collections.abc import Mapping, Sequence
from typing import Any

import flatbuffers  # type: ignore[import-untyped]
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from nodalong.core.value import Array
from nodalong.files.quiet import quiet_stderr

SIZE = 48
# The channels of each 3×3 convolution, and whether the image is then halved. A layer that keeps
# its number of channels is added to its input.
LAYERS = ((24, True), (48, True), (96, False), (96, True), (128, False), (128, True), (192, False))
CONTRAST_FLOOR = 0.02

_Layers = Sequence[tuple[int, bool]]
_RELU = schema.ActivationFunctionType.RELU


class Convolutions:
    """A stack of `layers`, as in `LAYERS`, for square images. Use it from one thread only.

    Layer N has the arrays `kernelsN` (out, 3, 3, in) and `biasN`, with its norm folded in.
    """

    def __init__(
        self, arrays: Mapping[str, Array], layers: _Layers, side: int, channels: int = 1
    ) -> None:
        content = _compiled(arrays, layers, side, channels)
        with quiet_stderr():  # LiteRT announces its delegate.
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._output = self._interpreter.get_output_details()[0]["index"]

    def __call__(self, image: Array) -> Array:
        """Both are (rows, columns, channels) of float32."""
        self._interpreter.set_tensor(0, image[None])
        self._interpreter.invoke()
        return np.asarray(self._interpreter.get_tensor(self._output)[0])


class ExpressionNetwork:
    """From a grey face to 192 features. Use each instance from one thread only."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._convolutions = Convolutions(arrays, LAYERS, SIZE)

    def features(self, view: Array) -> Array:
        """`view` is (SIZE, SIZE) float32, from 0 to 1."""
        centred = view - view.mean()
        centred /= np.sqrt(np.vdot(centred, centred) / centred.size) + CONTRAST_FLOOR
        return np.asarray(self._convolutions(centred[..., None]).mean((0, 1)))


def _compiled(arrays: Mapping[str, Array], layers: _Layers, side: int, width: int) -> bytes:
    graph = _Graph()
    image = graph.tensor((1, side, side, width))
    for layer, (channels, halved) in enumerate(layers):
        shape = (1, side, side, channels)
        kernels = graph.tensor((channels, 3, 3, width), arrays[f"kernels{layer}"])
        bias = graph.tensor((channels,), arrays[f"bias{layer}"])
        convolution = schema.Conv2DOptionsT(strideW=1, strideH=1, fusedActivationFunction=_RELU)
        result = graph.apply("CONV_2D", convolution, [image, kernels, bias], shape)
        if channels == width:
            result = graph.apply("ADD", schema.AddOptionsT(), [result, image], shape)
        if halved:
            side //= 2
            pooling = schema.Pool2DOptionsT(strideW=2, strideH=2, filterWidth=2, filterHeight=2)
            result = graph.apply("MAX_POOL_2D", pooling, [result], (1, side, side, channels))
        image, width = result, channels
    return graph.packed()


class _Graph:
    """A LiteRT model in the making. Its first tensor is the input, and its last the output."""

    def __init__(self) -> None:
        self._graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self._model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self._graph], buffers=[schema.BufferT()]
        )

    def tensor(self, shape: Sequence[int], values: Array | None = None) -> int:
        buffers, tensors = self._model.buffers, self._graph.tensors
        if values is not None:
            content = values.reshape(shape).astype(np.float32).ravel().view(np.uint8)
            buffers.append(schema.BufferT(data=content))
        tensors.append(
            schema.TensorT(list(shape), buffer=0 if values is None else len(buffers) - 1)
        )
        return len(tensors) - 1

    def apply(self, operator: str, options: Any, inputs: list[int], shape: Sequence[int]) -> int:
        code, codes = getattr(schema.BuiltinOperator, operator), self._model.operatorCodes
        codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        kind = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        outputs = [self.tensor(shape)]
        self._graph.outputs = outputs
        self._graph.operators.append(
            schema.OperatorT(len(codes) - 1, inputs, outputs, kind, options)
        )
        return outputs[0]

    def packed(self) -> bytes:
        builder = flatbuffers.Builder(1 << 22)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
