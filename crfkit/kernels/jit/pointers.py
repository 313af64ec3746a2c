"""Raw pointers for kernels. They compile several times sooner than slices, and a null one means "absent"."""

from typing import Annotated, Any

import numpy as np
from llvmlite import ir

from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.compile import intrinsic
from crfkit.kernels.jit.deferred import cgutils, types

# p[i] reads and writes, unchecked.
Floats = Annotated[Any, np.float32]
Doubles = Annotated[Any, np.float64]
Ints = Annotated[Any, np.int32]
Longs = Annotated[Any, np.int64]
UnsignedShorts = Annotated[Any, np.uint16]
UnsignedInts = Annotated[Any, np.uint32]
UnsignedLongs = Annotated[Any, np.uint64]

_ALIGNMENT = 64
_BYTES = ir.IntType(8).as_pointer()
_INTEGER = ir.IntType(64)


def data_of(context: Any, builder: Any, memory_type: Any, value: Any) -> Any:
    """The address of a pointer's or a contiguous array's first element."""
    return (
        value
        if isinstance(memory_type, types.CPointer)
        else context.make_array(memory_type)(context, builder, value).data
    )


def is_memory(memory_type: Any, element: Any = None) -> bool:
    contiguous = isinstance(memory_type, types.CPointer) or (
        isinstance(memory_type, types.Array) and memory_type.layout == "C"
    )
    return contiguous and element in (None, memory_type.dtype)


@intrinsic
def at(_: Any, memory: Any, offset: Any) -> Any:
    """The address of element `offset` of an array or a pointer. That of an empty array is null."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(data_of(context, builder, memory, args[0]), [args[1]])
        if isinstance(memory, types.CPointer):
            return address
        size = context.make_array(memory)(context, builder, args[0]).nitems
        return builder.select(cgutils.is_null(builder, size), address.type(None), address)

    return (types.CPointer(memory.dtype)(memory, types.intp), emit) if is_memory(memory) else None


@intrinsic
def present(_: Any, pointer: Any) -> Any:
    """Whether the pointer is not null."""
    return types.boolean(pointer), lambda context, builder, signature, args: cgutils.is_not_null(builder, args[0])


@intrinsic
def null(_: Any, element: Any) -> Any:
    """The absent pointer to a type such as np.float32."""
    pointer_type = types.CPointer(element.instance_type)
    return pointer_type(element), lambda context, builder, signature, args: context.get_constant_null(pointer_type)


@intrinsic
def pointer_to(_: Any, element: Any, address: Any) -> Any:
    """An address, given as an int, as a pointer to a type such as np.float32."""
    pointer_type = types.CPointer(element.instance_type)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], context.get_value_type(pointer_type))

    return pointer_type(element, types.intp), emit


@intrinsic
def allocate(_: Any, element: Any, count: Any) -> Any:
    """Uninitialised memory that starts on a cache line. Give it back with `release`."""
    pointer_type = types.CPointer(element.instance_type)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = builder.add(builder.mul(args[1], _INTEGER(pointer_type.dtype.bitwidth // 8)), _INTEGER(_ALIGNMENT))
        block = call(builder, "malloc", _BYTES, [size])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, block)):
            context.call_conv.return_user_exc(builder, MemoryError, ("too little memory for this sentence",))
        # malloc aligns to 8 bytes at least, so the gap before the next cache line holds the block's own address.
        gap = builder.sub(_INTEGER(_ALIGNMENT), builder.and_(builder.ptrtoint(block, _INTEGER), _INTEGER(63)))
        aligned = builder.gep(block, [gap])
        builder.store(block, _header(builder, aligned))
        return builder.bitcast(aligned, context.get_value_type(pointer_type))

    return pointer_type(element, types.intp), emit


@intrinsic
def release(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call(builder, "free", ir.VoidType(), [builder.load(_header(builder, args[0]))])

    return types.void(pointer), emit


@intrinsic
def prefetch(_: Any, memory: Any, index: Any) -> Any:
    """Start to load an element into the cache. It need not exist."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.gep(args[0], [args[1]])
        read, keep, data = map(ir.IntType(32), (0, 3, 1))
        call(builder, "llvm.prefetch.p0", ir.VoidType(), [builder.bitcast(address, _BYTES), read, keep, data])

    return types.void(memory, types.intp), emit


def _header(builder: Any, aligned: Any) -> Any:
    return builder.gep(builder.bitcast(aligned, _BYTES.as_pointer()), [_INTEGER(-1)])
