"""The rasteriser's one vector operation.

Most rows of a triangle are a few samples long. A loop over them spends its time on mispredicted
ends, and is too short for the compiler to vectorise. LLVM fits this to any processor.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

WIDTH = 8
_EDGES = types.UniTuple(types.float64, 3)


def _raise_run(
    _: Any, samples: Any, start: Any, count: Any, first: Any, step: Any, edges: Any, slopes: Any
) -> Any:
    """`samples.flat[start + i] = max(itself, first + i * step)`, for i below `count` and `WIDTH`.

    A sample is left alone if `edges[k] + i * slopes[k]` is negative for any of the three k.
    It reads and writes `WIDTH` samples whatever the count, so the memory must go on that far.
    """
    return types.void(samples, *[types.int64] * 4, _EDGES, _EDGES), _emit


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    whole, real = (ir.VectorType(kind, WIDTH) for kind in (ir.IntType(64), ir.DoubleType()))
    offsets, distances = whole(list(range(WIDTH))), real(list(map(float, range(WIDTH))))

    def repeated(value: Any) -> Any:
        empty = ir.VectorType(value.type, WIDTH)(None)
        one = builder.insert_element(empty, value, ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))

    samples, start, count, first, step, edges, slopes = arguments
    data = context.make_array(signature.args[0])(context, builder, samples).data
    place = builder.bitcast(builder.gep(data, [start]), whole.as_pointer())
    old = builder.load(place, align=8)
    new = builder.add(repeated(first), builder.mul(repeated(step), offsets))
    wins = builder.icmp_signed("<", offsets, repeated(count))
    for k in range(3):
        edge, slope = (repeated(builder.extract_value(each, k)) for each in (edges, slopes))
        inside = builder.fcmp_ordered(">=", edge, builder.fneg(builder.fmul(slope, distances)))
        wins = builder.and_(wins, inside)
    wins = builder.and_(wins, builder.icmp_signed(">", new, old))
    builder.store(builder.select(wins, new, old), place, align=8)


raise_run: Any = intrinsic(_raise_run)
