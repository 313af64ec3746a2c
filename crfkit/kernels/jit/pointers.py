"""Raw pointers for kernels. They compile several times sooner than slices, and a null one means "absent"."""

from typing import Annotated, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Pointer = Any  # numba's CPointer: p[i] reads and writes, unchecked
Floats = Annotated[Any, types.CPointer(types.float32)]
Doubles = Annotated[Any, types.CPointer(types.float64)]
Ints = Annotated[Any, types.CPointer(types.int32)]
Longs = Annotated[Any, types.CPointer(types.int64)]

_ALIGNMENT = 64
_BYTES, _INTEGER = ir.IntType(8).as_pointer(), ir.IntType(64)


def data_of(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The address of a pointer's or a contiguous array's first element."""
    return value if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, value).data


def is_memory(kind: Any, element: Any = None) -> bool:
    contiguous = isinstance(kind, types.CPointer) or (isinstance(kind, types.Array) and kind.layout == "C")
    return contiguous and element in (None, kind.dtype)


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
    return types.boolean(pointer), lambda context, builder, signature, args: cgutils.is_not_null(builder, args[0])


@intrinsic
def null(_: Any, element: Any) -> Any:
    """The absent pointer to a type such as np.float32."""
    kind = types.CPointer(element.instance_type)
    return kind(element), lambda context, builder, signature, args: context.get_constant_null(kind)


@intrinsic
def allocate(_: Any, element: Any, count: Any) -> Any:
    """Uninitialised memory that starts on a cache line. Give it back with `release`."""
    kind = types.CPointer(element.instance_type)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = builder.add(builder.mul(args[1], _INTEGER(kind.dtype.bitwidth // 8)), _INTEGER(_ALIGNMENT))
        block = call(builder, "malloc", _BYTES, [size])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, block)):
            context.call_conv.return_user_exc(builder, MemoryError, ("too little memory for this sentence",))
        # malloc aligns to 8 bytes at least, so the gap before the next cache line holds the block's own address.
        gap = builder.sub(_INTEGER(_ALIGNMENT), builder.and_(builder.ptrtoint(block, _INTEGER), _INTEGER(63)))
        aligned = builder.gep(block, [gap])
        builder.store(block, _header(builder, aligned))
        return builder.bitcast(aligned, context.get_value_type(kind))

    return kind(element, types.intp), emit


@intrinsic
def release(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call(builder, "free", ir.VoidType(), [builder.load(_header(builder, args[0]))])

    return types.void(pointer), emit


@intrinsic
def prefetch(_: Any, memory: Any, index: Any) -> Any:
    """Start to load an element into the cache. It need not exist."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, (read, keep, data) = builder.gep(args[0], [args[1]]), map(ir.IntType(32), (0, 3, 1))
        call(builder, "llvm.prefetch.p0", ir.VoidType(), [builder.bitcast(address, _BYTES), read, keep, data])

    return types.void(memory, types.intp), emit


def call(builder: Any, name: str, result: Any, args: list[Any]) -> Any:
    """Emit a call to a function of LLVM or of the C library."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _header(builder: Any, aligned: Any) -> Any:
    return builder.gep(builder.bitcast(aligned, _BYTES.as_pointer()), [_INTEGER(-1)])
