"""The rasteriser's one vector instruction.

Most rows of a triangle are a few samples long. A loop over them spends its time on mispredicted
ends, and is too short for the compiler to vectorise. LLVM fits this to any processor.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

WIDTH = 8
_VECTOR = ir.VectorType(ir.IntType(64), WIDTH)


def _raise_run(_: Any, samples: Any, start: Any, count: Any, first: Any, step: Any) -> Any:
    """`samples.flat[start + i] = max(itself, first + i * step)`, for i below `count` and `WIDTH`.

    It reads and writes `WIDTH` samples whatever the count, so the memory must go on that far.
    """
    return types.void(samples, *[types.int64] * 4), _emit


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    def repeated(value: Any) -> Any:
        one = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))

    samples, start, count, first, step = arguments
    data = context.make_array(signature.args[0])(context, builder, samples).data
    place = builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())
    offsets = _VECTOR(list(range(WIDTH)))
    old = builder.load(place, align=8)
    new = builder.add(repeated(first), builder.mul(repeated(step), offsets))
    inside = builder.icmp_signed("<", offsets, repeated(count))
    wins = builder.and_(inside, builder.icmp_signed(">", new, old))
    builder.store(builder.select(wins, new, old), place, align=8)


raise_run: Any = intrinsic(_raise_run)
