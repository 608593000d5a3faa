"""Takes arrays to kpad and back. They travel as .npy in memory, which both sides can read and write."""

import os
import sys
from typing import Any, BinaryIO

import numpy
from numpy.typing import NDArray

from .results import Error


def is_array(value: object) -> bool:
    return isinstance(value, numpy.ndarray) or hasattr(value, "__dlpack__")


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def on_host(value: Any) -> NDArray[Any]:
    """A view where that is possible. Floats that NumPy lacks widen to float32, which loses nothing."""
    if _is_tensor(value):
        tensor = value.detach().cpu()
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
        value = (tensor.float() if is_narrow else tensor).numpy()
    elif not isinstance(value, numpy.ndarray):
        from_dlpack: Any = numpy.from_dlpack
        is_on_host = value.__dlpack_device__()[0] == 1
        value = from_dlpack(value) if is_on_host else from_dlpack(value, device="cpu")
    array: NDArray[Any] = value.astype(numpy.float32) if "float" in value.dtype.name and value.dtype.kind == "V" else value
    return array


def share(array: NDArray[Any]) -> tuple[BinaryIO, str]:
    """Gives a file in memory, and the name by which kpad reads it for as long as it is open."""
    file = open(os.memfd_create("kernelpad-array"), "wb")
    numpy.save(file, array, allow_pickle=False)
    file.flush()
    return file, f"/proc/{os.getpid()}/fd/{file.fileno()}"


def write_back(name: str, target: Any, result: NDArray[Any]) -> None:
    host = on_host(target)
    if result.size != host.size or (host.dtype.kind in "iub" and not numpy.can_cast(result.dtype, host.dtype)):
        raise Error(f"The kernel wrote {result.dtype} to {name}, which an array of {host.dtype} cannot hold.")
    result = result.reshape(host.shape)
    if _is_tensor(target):
        target.detach().copy_(sys.modules["torch"].from_numpy(result))
    elif hasattr(target, "set") and hasattr(target, "__cuda_array_interface__"):
        target[...] = sys.modules[type(target).__module__.partition(".")[0]].asarray(result)
    elif isinstance(target, numpy.ndarray) and target.flags.writeable:
        target[...] = result
    elif host.flags.writeable and not isinstance(target, numpy.ndarray) and target.__dlpack_device__()[0] == 1:
        host[...] = result
    else:
        raise Error(f"The kernel wrote to {name}, which cannot be changed. Pass a copy of it in NumPy.")
