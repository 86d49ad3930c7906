"""A lane is 512 bits that one instruction works on. LLVM splits it on processors with narrower vectors."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from sparkfcil.kernels.buffers import address
from sparkfcil.kernels.jit import step

LANE = 8  # words
LANE_BITS = 64 * LANE

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANE)


class LaneType(types.Type):
    def __init__(self) -> None:
        super().__init__("lane")


_lane = LaneType()


@register_model(LaneType)
class _LaneModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lane_type: LaneType) -> None:
        super().__init__(manager, lane_type, _VECTOR)


def _define(operation: Callable[..., Any], instruction: str, operands: int = 2) -> None:
    """Give lanes an operator that acts on each word. `>>` shifts in zeros."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    def binary(left: Any, right: Any) -> Any:
        return _lane if left == right == _lane else None

    def unary(operand: Any) -> Any:
        return _lane if operand == _lane else None

    type_callable(operation)(lambda context: binary if operands == 2 else unary)
    lower_builtin(operation, *[LaneType] * operands)(generate)


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.add, "add")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
_define(operator.invert, "not_", operands=1)


def _lane_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = LANE_BITS // signature.args[0].dtype.bitwidth
    return builder.bitcast(address(context, builder, signature, args, span), _VECTOR.as_pointer())


def _call(builder: Any, name: str, returned: Any, lane: Any) -> Any:
    kind = ir.FunctionType(returned, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8i64"), [lane])


@intrinsic
def load(typing_context: Any, buffer: Any, index: Any) -> Any:
    """The lane that starts at an element."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_lane_at(context, builder, signature, args), align=1)

    return _lane(buffer, index), generate


@intrinsic
def store(typing_context: Any, buffer: Any, index: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _lane_at(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.none(buffer, index, _lane), generate


@intrinsic
def repeated(typing_context: Any, word: Any) -> Any:
    """A lane with the same value in every word."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANE)(None))

    return _lane(types.int64), generate


@intrinsic
def popcounts(typing_context: Any, lane: Any) -> Any:
    """The number of set bits in each word."""
    return _lane(_lane), lambda context, builder, signature, args: _call(builder, "ctpop", _VECTOR, args[0])


@intrinsic
def total(typing_context: Any, lane: Any) -> Any:
    """The sum of the words."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.add", _WORD, args[0])

    return types.int64(_lane), generate


@intrinsic
def either(typing_context: Any, lane: Any) -> Any:
    """The OR of the words."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.or", _WORD, args[0])

    return types.int64(_lane), generate


@intrinsic
def zero_words(typing_context: Any, lane: Any) -> Any:
    """A bit for each word that is zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        are_zero = builder.icmp_unsigned("==", args[0], _VECTOR(None))
        return builder.zext(builder.bitcast(are_zero, ir.IntType(LANE)), _WORD)

    return types.int64(_lane), generate


@step
def any_bit(lane: Any) -> bool:
    return either(lane) != 0
