#!/usr/bin/env python3
"""Measures kpad beside its peers in one run. docs/internals/benchmarks.md has the method and the figures.

    peers.py cache     a cache hit against nvcc -cubin (needs nvcc)
    peers.py timing    kpad's timers against Triton's do_bench and CuPy's benchmark (needs a GPU, CuPy and Triton)
"""

import importlib
import statistics
from collections.abc import Callable
from pathlib import Path

from measuring import parser_for, process_ms, report_of, scratch_folder, write

SAXPY = """
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}
"""

BLOCK_SUM = """
#include <cub/block/block_reduce.cuh>
extern "C" __global__ void blockSum(const float* x, float* sums) {
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    float sum = Reduce(storage).Sum(x[blockIdx.x * 256 + threadIdx.x]);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
"""

SPIN = """
extern "C" __global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}
"""


def compare_cache_hit(kpad: str, folder: Path) -> None:
    print("| Source | kpad hit, ms | nvcc -cubin, ms | Ratio |\n|---|---|---|---|")
    for name, source in {"saxpy": SAXPY, "cub": BLOCK_SUM}.items():
        file = write(folder, name, source)
        ours = [kpad, "compile", file, "--arch", "sm_90"]
        theirs = ["nvcc", "-cubin", "-arch=sm_90", file, "-o", str(folder / "nvcc.cubin")]
        uses = [report_of(ours)["builds"][0]["cache"] for _ in range(2)]
        if uses != ["miss", "hit"]:
            raise SystemExit(f"Expected a miss and then a hit, but got {uses}")
        process_ms(theirs)
        hits: list[float] = []
        compiles: list[float] = []
        for _ in range(7):
            compiles.append(process_ms(theirs))
            hits += [process_ms(ours) for _ in range(15)]
        hit, compile_ = statistics.median(hits), statistics.median(compiles)
        print(f"| {name} | {hit:.1f} | {compile_:.0f} | {compile_ / hit:.0f} |")


def compare_timers(kpad: str, folder: Path) -> None:
    cupy = importlib.import_module("cupy")
    benchmark = importlib.import_module("cupyx.profiler").benchmark
    do_bench = importlib.import_module("triton.testing").do_bench

    def print_row(label: str, command: list[str], launch: Callable[[], object]) -> None:
        times = [report_of([*command, "--timer", timer])["timing"] for timer in ("cupti", "events")]
        if [each["method"] for each in times] != ["cupti", "events"]:
            raise SystemExit("CUPTI did not work")
        figures = [each["median_us"] for each in times]
        figures.append(1000 * do_bench(launch, warmup=100, rep=300, return_mode="median"))
        figures.append(1e6 * statistics.median(benchmark(launch, n_repeat=500).gpu_times[0]))
        print(f"| {label} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |")

    spin = [kpad, "run", write(folder, "spin", SPIN), "--grid", "1", "--block", "1"]
    probe = report_of([*spin, "--arg", "cycles=10000"])
    megahertz = probe["timing"]["clock_mhz"]
    print(f"{probe['device']} at {megahertz:.0f} MHz; medians in microseconds\n")
    print("| Kernel | kpad, CUPTI | kpad, events | Triton do_bench | CuPy benchmark |\n|---|---|---|---|---|")
    spin_kernel = cupy.RawKernel(SPIN, "spin")
    for microseconds in (5, 100):
        cycles = round(microseconds * megahertz)
        print_row(
            f"spins {microseconds} us",
            [*spin, "--arg", f"cycles={cycles}"],
            lambda: spin_kernel((1,), (1,), (cupy.int64(cycles),)),
        )

    n = 1 << 26
    x, y = cupy.random.rand(n, dtype=cupy.float32), cupy.random.rand(n, dtype=cupy.float32)
    saxpy_kernel = cupy.RawKernel(SAXPY, "saxpy")
    saxpy = [kpad, "run", write(folder, "saxpy", SAXPY), "--arg", f"n={n}", "--arg", "y=rand(n)", "--block", "256"]
    for l2 in ("warm", "cold"):
        print_row(
            f"saxpy, 2^26 floats, --l2 {l2}",
            [*saxpy, "--l2", l2],
            lambda: saxpy_kernel((n // 256,), (256,), (cupy.int32(n), cupy.float32(2), x, y)),
        )


def main() -> None:
    benchmarks = {"cache": compare_cache_hit, "timing": compare_timers}
    parser = parser_for(__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    arguments = parser.parse_args()
    with scratch_folder() as folder:
        benchmarks[arguments.benchmark](arguments.kpad, folder)


if __name__ == "__main__":
    main()
