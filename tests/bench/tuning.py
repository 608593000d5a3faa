#!/usr/bin/env python3
"""Measures sweeps and verdicts on a GPU. docs/internals/benchmarks.md has the method and the figures.

    tuning.py sweep      kpad tune against Kernel Tuner (needs kernel_tuner, cuda-bindings and NumPy)
    tuning.py verdicts   how often a kernel is called different from itself, and how often 3% is found
"""

import importlib
import os
import statistics
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import parser_for, report_of, scratch_folder, write

MATMUL = (Path(__file__).parent / "matmul/tunable.cu").read_text()
SPACE = {
    "THREADS_X": [16, 32],
    "THREADS_Y": [4, 8, 16],
    "ROWS": [1, 2, 4, 8],
    "COLUMNS": [1, 2, 4, 8],
    "DEPTH": [8, 16, 32],
}
RESTRICTION = "ROWS * COLUMNS <= 32"

# Both kernels are the same code, so the true ratio of their times is close to that of their rounds.
CHURN = """
template <int Rounds> __global__ void churn(int n, float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
#pragma unroll 1
    for (int round = 0; round < Rounds; ++round)
#pragma unroll
        for (int k = 0; k < 16; ++k) value = value * 0.5f + 1;
    x[i] = value;
}
template __global__ void churn<100>(int, float*);
template __global__ void churn<103>(int, float*);
"""

SAXPY = """
__global__ void saxpy(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += 2 * x[i];
}
"""


def launch_of(folder: Path, side: int) -> list[str]:
    return [
        write(folder, "tunable", MATMUL),
        *["--grid", "n / (THREADS_X * COLUMNS), n / (THREADS_Y * ROWS)", "--block", "THREADS_X, THREADS_Y"],
        *["--arg", f"n={side}", "--arg", "a=@a.npy", "--arg", "b=@b.npy", "--arg", "c=zeros(n, n)"],
    ]


def tune_with_peer(side: int, arguments: list[Any], answer: Any) -> dict[str, int]:
    results, _ = importlib.import_module("kernel_tuner").tune_kernel(
        "tunable",
        MATMUL,
        (side, side),
        arguments,
        SPACE,
        block_size_names=["THREADS_X", "THREADS_Y"],
        grid_div_x=["THREADS_X", "COLUMNS"],
        grid_div_y=["THREADS_Y", "ROWS"],
        restrictions=[RESTRICTION],
        answer=None if answer is None else [None, None, None, answer],
        atol=1e-2,
        lang="nvcuda",
        strategy="brute_force",
        quiet=True,
    )
    timed = [result for result in results if isinstance(result["time"], float)]
    best = min(timed, key=lambda result: float(result["time"]))
    print(f"Kernel Tuner timed {len(timed)} of {len(results)}.")
    return {name: int(best[name]) for name in SPACE}


def race_winners(kpad: str, launch: list[str], ours: dict[str, int], theirs: dict[str, int]) -> None:
    def run(config: dict[str, int], *options: str) -> Any:
        return report_of([kpad, "run", *launch, *(f"-D{name}={value}" for name, value in config.items()), *options])

    run(theirs, "--pin")
    race = run(ours, "--baseline", "pinned")["baseline"]
    print(f"kpad's winner {ours}: {race['median_us']:.1f} us")
    print(f"Kernel Tuner's {theirs}: {race['baseline_median_us']:.1f} us; kpad's is {race['speedup']:.3f} times as fast")


def compare_sweeps(kpad: str, folder: Path, side: int) -> None:
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    numpy = importlib.import_module("numpy")
    importlib.import_module("kernel_tuner")
    a, b = numpy.random.default_rng(1).random((2, side, side), dtype=numpy.float32)
    product = a @ b
    for name, array in {"a": a, "b": b, "c": product}.items():
        numpy.save(f"{name}.npy", array)
    launch = launch_of(folder, side)
    sweeps = [f"--sweep={name}={','.join(map(str, values))}" for name, values in SPACE.items()]

    seconds: dict[str, float] = {}
    winners: list[dict[str, int]] = []
    for name in ("kpad, cold", "kpad, again"):
        start = time.perf_counter()
        report = report_of([kpad, "tune", *launch, *sweeps, "--where", RESTRICTION, "--expect", "c=c.npy"])
        seconds[name] = time.perf_counter() - start
        winners.append(report["best"]["config"])
        print(f"{name}: {dict(Counter(each['status'] for each in report['results']))}, {report['compiled']} compiled")
    for name, answer in {"Kernel Tuner, verifying": product, "Kernel Tuner, not verifying": None}.items():
        start = time.perf_counter()
        winners.append(tune_with_peer(side, [numpy.int32(side), a, b, numpy.zeros_like(a)], answer))
        seconds[name] = time.perf_counter() - start

    print("| Sweep | s | Times kpad's cold sweep |\n|---|---|---|")
    for name, spent in seconds.items():
        print(f"| {name} | {spent:.1f} | {spent / seconds['kpad, cold']:.1f} |")
    race_winners(kpad, launch, winners[0], winners[2])


def count_verdicts(kpad: str, folder: Path, comparisons: int) -> None:
    churn = [write(folder, "churn", CHURN), "--kernel", "churn<100>"]
    saxpy = [write(folder, "saxpy", SAXPY)]
    report_of([kpad, "run", *saxpy, "--pin"])
    print("| Comparison | Time, us | Median ratio | Verdicts |\n|---|---|---|---|")
    for name, options in {
        "saxpy against its pinned run": [*saxpy, "--baseline", "pinned"],
        "100 rounds against 103": [*churn, "--baseline", "churn<103>"],
    }.items():
        races = [report_of([kpad, "run", *options, "--no-history"])["baseline"] for _ in range(comparisons)]
        time_us, ratio = (statistics.median(race[field] for race in races) for field in ("median_us", "speedup"))
        print(f"| {name} | {time_us:.1f} | {ratio:.4f} | {dict(Counter(race['verdict'] for race in races))} |")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=["sweep", "verdicts"])
    parser.add_argument("--side", type=int, default=2048)
    parser.add_argument("--comparisons", type=int, default=100)
    options = parser.parse_args()
    with scratch_folder() as folder:
        os.chdir(folder)
        if options.what == "sweep":
            compare_sweeps(options.kpad, folder, options.side)
        else:
            count_verdicts(options.kpad, folder, options.comparisons)


if __name__ == "__main__":
    main()
