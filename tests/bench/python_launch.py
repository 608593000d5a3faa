"""Times a small launch through the Python package on the simulator, beside the same launch by `kpad run`."""

import statistics
import subprocess
import timeit

import numpy

import kernelpad
from kernelpad import command

SOURCE = "__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }"


def main() -> None:
    kernel = kernelpad.Kernel.from_source(SOURCE)[1, 128]
    x, y = numpy.ones(128, "float32"), numpy.zeros(128, "float32")
    words = [command.kpad(), "run", str(kernel.file), "--grid=1", "--block=128", "--no-history", "--no-timing"]
    for name, launch in (("Kernel.run", lambda: kernel.run(2.0, x, y)),
                         ("kpad run", lambda: subprocess.run(words, capture_output=True, check=True))):
        print(f"{name}: {1000 * statistics.median(timeit.repeat(launch, number=1, repeat=200)):.1f} ms")


main()
