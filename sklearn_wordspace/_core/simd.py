"""Machine instructions that Numba has no words for.

LLVM lowers each to what the processor has, so none of this is tied to one instruction set. Sums
over lanes are taken in a fixed order. A multiplication and an addition are fused where the
processor can, which rounds once rather than twice, so the last bits differ by machine.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

#: How many float32 values `load` and `store` move at once.
LANES = 16
HALF = LANES // 2

intrinsic: Any = extending.intrinsic  # Its stubs take the typing context for an argument.
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    """Sixteen float32 values, in as few registers as hold them. They take +, - and *."""

    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Lanes) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_lanes = Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    """Point at ``array[index]``; under NUMBA_BOUNDSCHECK, check `width` items from there."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if width and context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(width - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


def _shuffle(builder: Any, values: Any, order: Sequence[int]) -> Any:
    """Return the lanes of `values` in `order`. Zeros follow the last one."""
    mask = ir.Constant(ir.VectorType(_INT, len(order)), list(order))
    return builder.shuffle_vector(values, ir.Constant(values.type, None), mask)


def _moves(width: int) -> tuple[Any, Any]:
    """Return the load and the store of the first `width` lanes; the others load as 0.

    They take a C-contiguous float32 array, and an index as if it were flat.
    """
    pointer = ir.VectorType(ir.FloatType(), width).as_pointer()

    def suits(array: Any) -> bool:
        return array.dtype == types.float32 and array.layout == "C"

    @intrinsic
    def load(typing_context: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, width)
            values = builder.load(builder.bitcast(address, pointer), align=4)
            return _shuffle(builder, values, range(LANES))

        return (_lanes(array, index), generate) if suits(array) else None

    @intrinsic
    def store(typing_context: Any, array: Any, index: Any, values: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            address = _address(context, builder, signature, arguments, width)
            kept = _shuffle(builder, arguments[2], range(width))
            builder.store(kept, builder.bitcast(address, pointer), align=4)

        return (types.void(array, index, values), generate) if suits(array) else None

    return load, store


load, store = _moves(LANES)
load_half, store_half = _moves(HALF)


@intrinsic
def spread(typing_context: Any, value: Any) -> Any:
    """Return `value` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], _INT(0))
        return _shuffle(builder, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def total(typing_context: Any, values: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while half := sums.type.count // 2:
            low, high = range(half), range(half, 2 * half)
            sums = builder.fadd(_shuffle(builder, sums, low), _shuffle(builder, sums, high))
        return builder.extract_element(sums, _INT(0))

    return types.float32(values), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(left, right), generate

    @overload(operation)
    def on_lanes(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _fetching(level: int) -> Any:
    """Return a call that starts bringing ``array[index]`` into a cache. Any index is safe."""

    @intrinsic
    def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            address = _address(context, builder, signature, arguments, 0)
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
            function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
            pointer = builder.bitcast(address, cgutils.voidptr_t)
            builder.call(function, [pointer, _INT(0), _INT(4 - level), _INT(1)])

        return types.void(array, index), generate

    return prefetch


#: The second suits what is too much for the first-level cache, or is not needed soon.
prefetch, prefetch_far = _fetching(level=1), _fetching(level=2)


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit of a uint64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.uint64), generate
