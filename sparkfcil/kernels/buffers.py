"""Arrays as bare pointers. Numba's arrays test every index for a sign, which a hot loop cannot afford."""

import operator
from typing import Any

from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model


class Buffer(types.CPointer):
    """The start of a contiguous array of numbers or records."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype)
        self.name = f"buffer({dtype})"


register_model(Buffer)(models.PointerModel)


@lower_builtin(operator.getitem, Buffer, types.Integer)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.unpack_value(builder, signature.return_type, address(context, builder, signature, args))


@lower_builtin(operator.setitem, Buffer, types.Integer, types.Any)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, args[2], signature.args[2], dtype)
    context.pack_value(builder, dtype, value, address(context, builder, signature, args))
    return context.get_dummy_value()


def address(context: Any, builder: Any, signature: Any, args: Any, span: int = 1) -> Any:
    """For an intrinsic that takes a buffer or an array, then an index: that element's address."""
    start, index = args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    if isinstance(signature.args[0], types.Array):
        array = context.make_array(signature.args[0])(context, builder, start)
        start = array.data
        if config.BOUNDSCHECK:
            for edge in (index, builder.add(index, index.type(span - 1))):
                cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.gep(start, [index], inbounds=True)


def _bare_type(given: Any) -> Any:
    if isinstance(given, types.Array) and given.ndim == 1 and given.layout == "C" and not config.BOUNDSCHECK:
        return Buffer(given.dtype)
    if isinstance(given, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_bare_type(member) for member in given], given.instance_class)
    return given


@intrinsic
def bare(typing_context: Any, given: Any) -> Any:
    """An array as a buffer, or a named tuple with all its arrays as buffers.

    Buffers have no length and no slices. With NUMBA_BOUNDSCHECK=1 arrays stay arrays, and are checked.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def convert(value: Any, kind: Any) -> Any:
            if _bare_type(kind) == kind:
                return value
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            members = zip(cgutils.unpack_tuple(builder, value), kind, strict=True)
            return context.make_tuple(builder, _bare_type(kind), [convert(*member) for member in members])

        return convert(args[0], given)

    return _bare_type(given)(given), generate
