"""The vector instructions of a matrix product.

They work on 32-bit words, held in float32 memory. A word is one float32 or two bfloat16 numbers that are neighbours
along the summed axis. So one layout and one set of kernels serve both precisions.
"""

from typing import Any

from llvmlite import binding, ir

from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.compile import intrinsic
from crfkit.kernels.jit.deferred import cgutils, types, vector_type
from crfkit.kernels.jit.target import CPU_FEATURES
from crfkit.kernels.jit.vector import FLOATS, LANES, emit_address, emit_fma, emit_splat

IS_AMD_ZEN = binding.get_host_cpu_name().startswith("znver")
HAS_BFLOAT16 = LANES == 16 and "+avx512bf16" in CPU_FEATURES
# A tile's sums stay in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
TILE_ROWS = 6 if LANES == 16 else 3
TILE_VECTORS = 4
PANEL = TILE_VECTORS * LANES

_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_WORDS = ir.VectorType(_INT32, LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(lanes))(lanes))


def _alternating(start: int, count: int) -> list[int]:
    return [start + lane // 2 + lane % 2 * LANES for lane in range(count)]


def _rounding(order: list[int]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not HAS_BFLOAT16:
            return args[0]  # never reached, but it has to compile
        halves = call(builder, "llvm.x86.avx512bf16.cvtne2ps2bf16.512", _HALVES, [args[1], args[0]])
        return builder.bitcast(_shuffle(builder, halves, halves, order), FLOATS)

    vector = vector_type.vector
    return vector(vector, vector), emit


@intrinsic
def pair_along(_: Any, first: Any, second: Any) -> Any:
    """Round to bfloat16, and pair neighbouring lanes: those of `first`, then those of `second`."""
    return _rounding(list(range(2 * LANES)))


@intrinsic
def pair_across(_: Any, first: Any, second: Any) -> Any:
    """Round to bfloat16, and pair each lane of `first` with the same lane of `second`."""
    return _rounding(_alternating(0, 2 * LANES))


@intrinsic
def transpose_square(_: Any, words: Any) -> Any:
    """Transpose LANES rows of LANES words of a panel, in place."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = [emit_address(builder, args[0], _INT64(row * PANEL)) for row in range(LANES)]
        rows = [builder.load(address, align=4) for address in addresses]
        half = LANES // 2
        for _ in range(LANES.bit_length() - 1):  # each perfect shuffle moves one bit from the row to the column
            pairs = zip(rows[:half], rows[half:], strict=True)
            rows = [_shuffle(builder, *pair, _alternating(start, LANES)) for pair in pairs for start in (0, half)]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=4)

    return types.void(types.CPointer(types.float32)), emit


@intrinsic
def multiply_tile(
    _: Any, rows: Any, left: Any, row_step: Any, word_step: Any, panel: Any, depth: Any, bfloat16: Any, out: Any
) -> Any:
    """out[r, :PANEL] = sum over k < depth of left[r * row_step + k * word_step] * panel[k], for r < rows."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows, *operands, bfloat16, out = args
        for count in range(1, TILE_ROWS + 1):
            for narrow in (False, True) if HAS_BFLOAT16 else (False,):
                chosen = builder.icmp_signed("==", rows, _INT64(count))
                with builder.if_then(
                    builder.and_(chosen, builder.icmp_unsigned("==", bfloat16, bfloat16.type(narrow)))
                ):
                    _emit_tile(builder, count, _emit_bfloat16_fma if narrow else emit_fma, out, *operands)

    number = types.intp
    pointer = types.CPointer(types.float32)
    return types.void(number, pointer, number, number, pointer, number, types.boolean, pointer), emit


def _emit_tile(
    builder: Any, rows: int, fma: Any, out: Any, left: Any, row_step: Any, word_step: Any, panel: Any, depth: Any
) -> None:
    sums = [cgutils.alloca_once_value(builder, FLOATS(None)) for _ in range(rows * TILE_VECTORS)]
    with cgutils.for_range(builder, depth) as loop:
        column = builder.gep(left, [builder.mul(loop.index, word_step)])
        line = builder.gep(panel, [builder.mul(loop.index, _INT64(PANEL))])
        right = [builder.load(emit_address(builder, line, _INT64(at)), align=4) for at in range(0, PANEL, LANES)]
        for row in range(rows):
            word = emit_splat(builder, builder.load(builder.gep(column, [builder.mul(row_step, _INT64(row))])))
            for total, words in zip(sums[row * TILE_VECTORS :], right, strict=False):
                builder.store(fma(builder, word, words, builder.load(total)), total)
    for place, total in enumerate(sums):
        builder.store(builder.load(total), emit_address(builder, out, _INT64(place * LANES)), align=4)


def _emit_bfloat16_fma(builder: Any, a: Any, b: Any, total: Any) -> Any:
    # The signature of LLVM 15, which later versions still read.
    words = [builder.bitcast(operand, _WORDS) for operand in (a, b)]
    return call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", FLOATS, [total, *words])
