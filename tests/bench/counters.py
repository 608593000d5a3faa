#!/usr/bin/env python3
"""Compares `kpad run --counters` and the simulator's profile with Nsight Compute, on launches of tests/samples/timed.
Both start with a cold L2, the one state that they can share. It needs a GPU whose counters are unlocked, and ncu."""

import csv
import json
import re
import subprocess
from pathlib import Path

from measuring import parser_for, report_of, scratch_folder

SAMPLES = Path(__file__).resolve().parents[1] / "samples/timed"
LAUNCHES = [
    ("axpy", "large"),
    ("gather", "large"),
    ("plainTranspose", "large"),
    ("tiledTranspose", "large"),
    ("product16", "medium"),
    ("product8x8", "medium"),
    ("stagedTensorProduct", "medium"),
    ("doubleMandelbrot", "medium"),
    ("optionPrices", "large"),
    ("conflictingSum", "medium"),
    ("threadSoftmax", "long rows"),
    ("bitonicSort", "many"),
]
PEAK = ".avg.pct_of_peak_sustained_elapsed"
SHARES = {
    "issue": "sm__issue_active" + PEAK,
    "fp32": "sm__pipe_fma_cycles_active" + PEAK,
    "integer": "sm__pipe_alu_cycles_active" + PEAK,
    "fp64": "sm__pipe_fp64_cycles_active" + PEAK,
    "special_functions": "sm__inst_executed_pipe_xu" + PEAK,
    "tensor": "sm__pipe_tensor_cycles_active" + PEAK,
    "l1_shared": "l1tex__throughput" + PEAK,
    "l2": "lts__throughput" + PEAK,
    "memory": "gpu__dram_throughput" + PEAK,
    "l1_hit_rate": "l1tex__t_sector_hit_rate.pct",
    "l2_hit_rate": "lts__t_sector_hit_rate.pct",
    "achieved_occupancy": "sm__warps_active.avg.pct_of_peak_sustained_active",
}
COUNTS = {
    "instructions": "smsp__inst_executed.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_wavefronts": "memory_l1_wavefronts_shared",
}
STALLED = "smsp__pcsamp_warps_issue_stalled_"


def options_of(kernel: str, label: str) -> list[str]:
    """Turns a `//>` line into kpad's arguments."""
    for source in sorted(SAMPLES.glob("*.cu")):
        text = source.read_text()
        if launch := re.search(rf"^//> {label}: {kernel} \|(.*)\|(.*)\|(.*)$", text, re.MULTILINE):
            parameters = text.split(f"void {kernel}(")[1].split(")")[0]
            options = [str(source), "--kernel", kernel, "--grid", launch[1], "--block", launch[2], "--no-history"]
            for value in launch[3].split(";"):
                is_parameter = re.search(rf"\b{value.split('=')[0].strip()}\b", parameters)
                options += ["--arg" if is_parameter else "--var", value.strip()]
            return options
    raise LookupError(f"No sample has the launch '{label}' of {kernel}.")


def nsight_metrics(command: list[str], kernel: str) -> dict[str, float]:
    metrics = ",".join([*SHARES.values(), *COUNTS.values(), "group:smsp__pcsamp_warp_stall_reasons"])
    settings = ["--clock-control", "none", "--cache-control", "all", "--target-processes", "all", "--kernel-name", kernel]
    ncu = ["ncu", *settings, "--metrics", metrics, "--csv", "--print-units", "base", *command]
    lines = subprocess.run(ncu, check=True, capture_output=True, text=True).stdout.splitlines()
    rows = csv.DictReader(line for line in lines if line.startswith('"'))
    return {row["Metric Name"]: float(row["Metric Value"].replace(",", "")) for row in rows}


def largest_gap(ours: dict[str, float], theirs: dict[str, float]) -> str:
    name = max(theirs, key=lambda each: abs(ours.get(each, 0) - theirs[each]))
    return f"{100 * abs(ours.get(name, 0) - theirs[name]):.1f} ({name})"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--keep", type=Path, help="a JSON file for Nsight Compute's values")
    arguments = parser.parse_args()
    print("| Kernel | Bound | Largest gap in a share, points | In a stall, points | In a count of the profile, % |")
    print("|---|---|---|---|---|")
    kept = {}
    with scratch_folder():
        for kernel, label in LAUNCHES:
            run = [arguments.kpad, "run", *options_of(kernel, label), "--timeout", "120", "--l2", "cold"]
            counters = report_of([*run, "--counters"])["counters"]
            profile = report_of([*run, "--profile"])["profile"]
            theirs = kept[f"{kernel}, {label}"] = nsight_metrics([*run, "--no-timing"], kernel)
            samples = {name.removeprefix(STALLED): value for name, value in theirs.items() if name.startswith(STALLED)}
            shares = largest_gap(counters, {name: theirs[metric] / 100 for name, metric in SHARES.items()})
            stalls = largest_gap(counters["stalls"], {name: each / sum(samples.values()) for name, each in samples.items()})
            counted = [name for name, metric in COUNTS.items() if theirs[metric] > 0]
            counts = largest_gap({name: profile[name] / theirs[COUNTS[name]] for name in counted}, dict.fromkeys(counted, 1))
            print(f"| {kernel} | {counters['bound']} | {shares} | {stalls} | {counts} |", flush=True)
    if arguments.keep:
        arguments.keep.write_text(json.dumps(kept, indent=1))


if __name__ == "__main__":
    main()
