"""Converts tensors to a saved state and back."""

from collections.abc import Mapping

import torch
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.storage.state import State


def tensors_to_state(tensors: Mapping[str, Tensor]) -> State:
    """Copy the tensors. NumPy has no bfloat16, so such a tensor is kept as its bits, and its name is listed."""
    narrow = [name for name, tensor in tensors.items() if tensor.dtype == torch.bfloat16]
    plain = {name: tensor.detach() for name, tensor in tensors.items()}
    plain |= {name: plain[name].view(torch.int16) for name in narrow}
    return State({"bfloat16": narrow}, {name: tensor.to("cpu", copy=True).numpy() for name, tensor in plain.items()})


def tensors_of(state: State) -> dict[str, Tensor]:
    arrays = {name: array if array.flags.writeable else array.copy() for name, array in state.arrays.items()}
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return tensors | {name: tensors[name].view(torch.bfloat16) for name in state.values["bfloat16"]}


@torch.no_grad()
def fill(targets: Mapping[str, Tensor], sources: Mapping[str, Tensor]) -> None:
    """Copy each source into the target of its name. The names and shapes must match."""
    for name in sorted(targets.keys() | sources.keys()):
        wanted, saved = (tuple(side[name].shape) if name in side else "absent" for side in (targets, sources))
        if wanted != saved:
            raise CrfkitError(
                f"the weights {name} are {saved} in the model but {wanted} in the task's network; "
                "use the code and settings that the model was trained with"
            )
        targets[name].copy_(sources[name])
