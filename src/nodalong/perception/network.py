"""Google's MediaPipe networks, run by LiteRT on one thread."""

import hashlib
from collections.abc import Sequence

import numpy as np

from nodalong.core.errors import NodalongError
from nodalong.core.value import Array
from nodalong.files.assets import CURE, MEDIAPIPE, unpacked
from nodalong.files.quiet import quiet_stderr

# How each SHA-256 begins. A network with damaged weights still runs, and gives wrong answers.
_HASHES = {
    "face_detection_full_range_sparse": "2c3728e6da56f21e21a320433396fb06",
    "face_detection_short_range": "bbff11cebd1eb27a1e004cae0b0e63ec",
    "face_landmark": "1055cb9d4a9ca8b8c688902a3a519431",
    "pose_detection": "9ba9dd3d42efaaba86b4ff0122b06f29",
    "pose_landmark_full": "e9a5c5cb17f736fafd4c2ec1da3b3d33",
}


class Network:
    """A network that takes one square RGB image. Use each instance from one thread only.

    `name` is a path under MediaPipe's `modules` folder, such as `face_landmark/face_landmark`.
    Pixels from 0 to 255 are mapped onto `low` to `high`. If only some `outputs` are wanted, the
    layers that serve the others are not run.
    """

    def __init__(
        self, name: str, low: float = 0.0, high: float = 1.0, outputs: Sequence[int] = ()
    ) -> None:
        from ai_edge_litert.interpreter import Interpreter

        path = unpacked(MEDIAPIPE) / "mediapipe" / "modules" / f"{name}.tflite"
        content = path.read_bytes() if path.is_file() else b""
        self.name = path.stem
        self.sha256 = hashlib.sha256(content).hexdigest()
        if not self.sha256.startswith(_HASHES[self.name]):
            raise NodalongError(f"{path} is missing or damaged. {CURE}")
        if outputs:
            content = _pruned(content, outputs)
        with quiet_stderr():  # LiteRT announces its delegate.
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        (image,) = self._interpreter.get_input_details()
        self.size = int(image["shape"][1])
        self._input = self._interpreter.tensor(image["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._gain, self._low = np.float32((high - low) / 255), np.float32(low)

    def __call__(self, image: Array) -> list[Array]:
        """The outputs, each without its batch axis, for a uint8 image (size, size, 3)."""
        self._fill(image)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]

    def _fill(self, image: Array) -> None:
        # LiteRT refuses to run while a view of its memory is alive, so the view stays in here.
        tensor = self._input()[0]
        tensor[...] = image
        tensor *= self._gain
        if self._low:
            tensor += self._low


def _pruned(content: bytes, outputs: Sequence[int]) -> bytes:
    import flatbuffers  # type: ignore[import-untyped]
    from ai_edge_litert import schema_py_generated as schema

    model = schema.ModelT.InitFromPackedBuf(content)
    graph = model.subgraphs[0]
    graph.outputs = [graph.outputs[index] for index in outputs]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
