"""numba's type for a vector of LANES float32 numbers, with the four operators of arithmetic."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from crfkit.kernels.jit.target import LANES


class VectorType(types.Type):
    pass


vector = VectorType(f"float32x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.FloatType(), LANES))


def _define_operator(functions: tuple[Any, ...], instruction: Callable[..., Any]) -> None:
    for function in functions:
        infer_global(function)(type("VectorOperator", (ConcreteTemplate,), {"cases": [vector(vector, vector)]}))
        lower_builtin(function, vector, vector)(lambda context, builder, signature, args: instruction(builder, *args))


_define_operator((operator.add, operator.iadd), ir.IRBuilder.fadd)
_define_operator((operator.sub, operator.isub), ir.IRBuilder.fsub)
_define_operator((operator.mul, operator.imul), ir.IRBuilder.fmul)
_define_operator((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv)
