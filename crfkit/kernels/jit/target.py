"""The processor that kernels are compiled for. numba's environment variables can name another than this one."""

import os

import llvmlite.binding as llvm


def _host_features() -> str:
    try:
        return llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        return ""


CPU_NAME = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
CPU_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", "" if CPU_NAME == "generic" else _host_features())
# Without AVX-512, eight accumulators of 16 lanes would not fit in the registers.
LANES = 16 if "+avx512f" in CPU_FEATURES else 8
