"""Compiles kernels for an H100, which needs no GPU, and prints what the test asserts on as JSON.

python compile_for_h100.py KERNEL:LABELS[:ARGUMENT_THAT_IS_NONE...]...
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from crfkit.kernels.gpu.forward_backward import forward_backward
from crfkit.kernels.gpu.tiles import launch_options
from crfkit.kernels.gpu.viterbi import viterbi

KERNELS = {"forward_backward": forward_backward, "viterbi": viterbi}
TYPES = {"mask": "*u1", "tags": "*i64", "rows": "*i64", "backpointers": "*i16", "values": "*fp64", "faults": "*i32"}
TYPES |= dict.fromkeys(("length", "sequence_step", "row_step"), "i32")


def build(name, labels, *absent):
    kernel = KERNELS[name]
    constants = launch_options(int(labels)) | dict.fromkeys(absent)
    options = {option: constants.pop(option) for option in list(constants) if option not in kernel.arg_names}
    signature = {name: "constexpr" if name in constants else TYPES.get(name, "*fp32") for name in kernel.arg_names}
    return triton.compile(ASTSource(kernel, signature, constants), target=GPUTarget("cuda", 90, 32), options=options)


def describe(compiled):
    with TemporaryDirectory() as folder:
        Path(folder, "kernel.cubin").write_bytes(compiled.asm["cubin"])
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", "kernel.cubin"]
        usage = subprocess.check_output(command, cwd=folder, text=True)
    return {
        "registers": int(re.search(r"REG:(\d+)", usage)[1]),
        "spilled_bytes": int(re.search(r"STACK:(\d+)", usage)[1]),
        "shared_bytes": compiled.metadata.shared,
        "atomics": len(re.findall(r"\b(?:atom|red)\.", compiled.asm["ptx"])),
        "incoherent_loads": len(re.findall(r"ld\.global\S*\.nc\b", compiled.asm["ptx"])),
    }


if __name__ == "__main__":
    for variant in sys.argv[1:]:
        print(json.dumps({"variant": variant, **describe(build(*variant.split(":")))}), flush=True)
