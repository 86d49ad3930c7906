"""Operations on one word, mostly single instructions that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sparkfcil.kernels.buffers import address
from sparkfcil.kernels.jit import step

# Bit sets are held in int64 throughout: Numba turns a mix of signed and unsigned words into floats.


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the highest set bit of a word that has one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(63), builder.ctlz(args[0], cgutils.true_bit))

    return types.int64(types.int64), generate


@intrinsic
def top_bits(typing_context: Any, word: Any, count: Any) -> Any:
    """The highest `count` bits of a word, from 1 to 63 of them, as a number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.lshr(args[0], builder.sub(args[1].type(64), args[1]))

    return types.int64(types.int64, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, buffer: Any, index: Any) -> Any:
    """Start to bring an element into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        element = builder.bitcast(address(context, builder, signature, args), cgutils.voidptr_t)
        builder.call(function, [element, flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.none(buffer, index), generate


@step
def scrambled(word: int) -> int:
    """A word whose top bits depend on all of this one's, for choosing a slot or a random number."""
    return word * -0x61C8864680B583EB
