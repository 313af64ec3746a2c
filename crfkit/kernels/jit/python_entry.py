"""The compiled function through which Python calls a kernel: it checks and unpacks the arguments, and packs the result.

numba's own wrapper needs numba at run time. This one uses CPython's stable ABI and the public fields of NumPy's arrays.
"""

import sys
from itertools import count
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from crfkit.kernels.jit.arguments import FIRST_TYPE, KERNEL, NONE, NOT_IMPLEMENTED, RAISE_ERROR
from crfkit.kernels.jit.calls import call

_CHAR = ir.IntType(8)
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_DOUBLE = ir.DoubleType()
_OBJECT = _CHAR.as_pointer()

# Byte offsets in PyObject, PyArrayObject and PyArray_Descr. They are the same in NumPy 1 and 2.
_HEAD = object.__basicsize__
_OBJECT_TYPE = _HEAD - 8
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_HEAD, _HEAD + 56, 8)
_SCALAR_TYPE = _HEAD
_BYTE_ORDER = _HEAD + 10
_C_CONTIGUOUS = 1
_SWAPPED = ord(">" if sys.byteorder == "little" else "<")


class EntryWriter:
    """Writes `PyObject *entry(PyObject *table, PyObject *arguments)` into a module; `arguments` describes the table."""

    def __init__(self, context: Any, module: ir.Module, name: str) -> None:
        self._context = context
        self._function = ir.Function(module, ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT]), name)
        self._builder = ir.IRBuilder(self._function.append_basic_block())
        self._table = self._call("PyBytes_AsString", _OBJECT, self._function.args[0])
        self._type_slots = count(FIRST_TYPE)
        self._mismatch = self._function.append_basic_block()
        with self._builder.goto_block(self._mismatch):
            self._builder.ret(self._new_reference(NOT_IMPLEMENTED))

    def write(self, signature: Any, release_gil: bool) -> None:
        builder = self._builder
        convention = self._context.call_conv
        arguments = self._unpack_items(self._function.args[1], signature.args)
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, self._call("PyErr_Occurred", _OBJECT))):
            builder.ret(_OBJECT(None))  # an int that does not fit
        kernel_type = convention.get_function_type(signature.return_type, signature.args)
        kernel = builder.bitcast(self._slot(KERNEL), kernel_type.as_pointer())
        thread = self._call("PyEval_SaveThread", _OBJECT) if release_gil else None
        status, result = convention.call_function(builder, kernel, signature.return_type, signature.args, arguments)
        if release_gil:
            self._call("PyEval_RestoreThread", ir.VoidType(), thread)
        with cgutils.if_unlikely(builder, status.is_error):
            with builder.if_then(status.is_user_exc):
                self._raise(builder.load(status.excinfoptr))
            builder.ret(_OBJECT(None))
        builder.ret(self._pack(result, signature.return_type))

    def _unpack(self, value: Any, numba_type: Any) -> Any:
        if isinstance(numba_type, types.BaseTuple):
            return self._context.make_tuple(self._builder, numba_type, self._unpack_items(value, numba_type.types))
        self._require_type(self._field(value, _OBJECT_TYPE))
        if isinstance(numba_type, types.Array):
            return self._unpack_array(value, numba_type)
        if isinstance(numba_type, types.Boolean):
            return cgutils.is_not_null(self._builder, self._call("PyObject_IsTrue", _INT, value))
        if isinstance(numba_type, types.Float):
            number, number_type = self._call("PyFloat_AsDouble", _DOUBLE, value), types.float64
        else:
            reader = "PyLong_AsLongLong" if numba_type.signed else "PyLong_AsUnsignedLongLongMask"
            number, number_type = self._call(reader, _WORD, value), types.int64
        return self._context.cast(self._builder, number, number_type, numba_type)

    def _unpack_items(self, items: Any, item_types: Any) -> list[Any]:
        self._require_type(self._field(items, _OBJECT_TYPE))
        self._require("==", self._call("PyTuple_Size", _WORD, items), _WORD(len(item_types)))
        return [
            self._unpack(self._call("PyTuple_GetItem", _OBJECT, items, _WORD(index)), item_type)
            for index, item_type in enumerate(item_types)
        ]

    def _unpack_array(self, value: Any, array_type: Any) -> Any:
        context = self._context
        builder = self._builder
        dtype = self._field(value, _DTYPE)
        self._require_type(self._field(dtype, _SCALAR_TYPE))
        self._require("!=", self._field(dtype, _BYTE_ORDER, _CHAR), _CHAR(_SWAPPED))
        self._require("==", self._field(value, _NDIM, _INT), _INT(array_type.ndim))
        contiguous = builder.and_(self._field(value, _FLAGS, _INT), _INT(_C_CONTIGUOUS))
        self._require("==", contiguous, _INT(int(array_type.layout == "C")))
        shape, strides = (
            [self._field(self._field(value, offset), 8 * axis, _WORD) for axis in range(array_type.ndim)]
            for offset in (_SHAPE, _STRIDES)
        )
        array = context.make_array(array_type)(context, builder)
        data = builder.bitcast(self._field(value, _DATA), array.data.type)
        item_size = context.get_abi_sizeof(context.get_data_type(array_type.dtype))
        context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None)
        return array._getvalue()

    def _pack(self, value: Any, numba_type: Any) -> Any:
        builder = self._builder
        numba_type = types.unliteral(numba_type)
        if numba_type == types.none:
            return self._new_reference(NONE)
        if isinstance(numba_type, types.BaseTuple):
            items = self._call("PyTuple_New", _OBJECT, _WORD(len(numba_type)))
            for index, item_type in enumerate(numba_type):
                item = self._pack(builder.extract_value(value, index), item_type)
                self._call("PyTuple_SetItem", _INT, items, _WORD(index), item)
            return items
        if isinstance(numba_type, types.Float):
            maker, number_type = "PyFloat_FromDouble", types.float64
        elif isinstance(numba_type, types.Boolean):
            maker, number_type = "PyBool_FromLong", types.long_
        elif isinstance(numba_type, types.Integer):
            maker, number_type = "PyLong_FromLongLong", types.int64
        else:
            raise TypeError(f"a kernel returns None, a number or a tuple of numbers, but this returns {numba_type}")
        return self._call(maker, _OBJECT, self._context.cast(builder, value, numba_type, number_type))

    def _raise(self, exception: Any) -> None:
        builder = self._builder
        size = builder.sext(builder.extract_value(exception, 1), _WORD)
        pickled = self._call("PyBytes_FromStringAndSize", _OBJECT, builder.extract_value(exception, 0), size)
        self._context.get_python_api(builder).call_function_objargs(self._slot(RAISE_ERROR), [pickled])
        self._call("Py_DecRef", ir.VoidType(), pickled)

    def _require_type(self, actual: Any) -> None:
        self._require("==", actual, self._slot(next(self._type_slots)))

    def _require(self, comparison: str, actual: Any, expected: Any) -> None:
        matched = self._function.append_basic_block()
        self._builder.cbranch(self._builder.icmp_unsigned(comparison, actual, expected), matched, self._mismatch)
        self._builder.position_at_end(matched)

    def _new_reference(self, slot: int) -> Any:
        value = self._slot(slot)
        self._call("Py_IncRef", ir.VoidType(), value)
        return value

    def _slot(self, index: int) -> Any:
        return self._field(self._table, 8 * index)

    def _field(self, address: Any, offset: int, field_type: Any = _OBJECT) -> Any:
        field = self._builder.gep(address, [_WORD(offset)])
        return self._builder.load(self._builder.bitcast(field, field_type.as_pointer()))

    def _call(self, name: str, result_type: Any, *args: Any) -> Any:
        return call(self._builder, name, result_type, list(args))
