#!/usr/bin/env python3
"""Measures kpad on large caches, beside reading the same files and beside a cuobjdump loop.

It builds a cache of each tool from real entries, in a temporary folder unless --keep names one. At 200,000 entries,
CuPy's takes 1 GB of disk, Kernelpad's 3 GB and Triton's 9 GB. Every figure is the best of several runs, with the files
in memory. cuobjdump comes from the PATH, or from the wheel nvidia-cuda-cuobjdump.
"""

import hashlib
import os
import shutil
import struct
import subprocess
import sys
import time
from base64 import b32encode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import parser_for, process_ms, report_of, scratch_folder, write

TRITON_SAMPLES = Path(__file__).resolve().parents[1] / "samples/caches/triton"
NAME_MARK = "saxpy0000000"
SAXPY = f"""
__global__ void {NAME_MARK}(int n, float a, const float* x, float* y) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}}
"""

Cbor = int | str | list["Cbor"] | dict[str, "Cbor"]


@dataclass
class Original:
    """One real build, which every entry is a renamed copy of."""

    source: str
    cubin: bytes
    payload: bytes


def kernel_name(index: int) -> str:
    return f"saxpy{index:07}"


def renamed(data: bytes, index: int) -> bytes:
    return data.replace(NAME_MARK.encode(), kernel_name(index).encode())


def compile_original(kpad: str, folder: Path) -> Original:
    source = write(folder, "saxpy", SAXPY)
    cubin = folder / "saxpy.cubin"
    report_of([kpad, "compile", source, "--arch", "sm_90", "-o", str(cubin)])
    entry = Path(report_of([kpad, "cache", "list"])["entries"][0]["path"]).read_bytes()
    (payload_bytes,) = struct.unpack_from("<Q", entry, 16)
    return Original(source, cubin.read_bytes(), entry[-payload_bytes:])


def add_cupy_entry(root: Path, original: Original, index: int) -> None:
    cubin = renamed(original.cubin, index)
    checksum = hashlib.sha1(cubin).hexdigest()
    (root / f"{checksum[::-1]}.cubin").write_bytes(checksum.encode() + cubin)


def triton_adder() -> Callable[[Path, Original, int], None]:
    files = {file.name: file.read_bytes() for file in min(TRITON_SAMPLES.iterdir()).iterdir()}

    def add(root: Path, _original: Original, index: int) -> None:
        folder = root / b32encode(hashlib.sha256(str(index).encode()).digest()).decode().rstrip("=")
        folder.mkdir()
        name = f"sum{index:07}"
        for file, data in files.items():
            (folder / file.replace("double_all", name)).write_bytes(data.replace(b"double_all", name.encode()))

    return add


def cbor(value: Cbor) -> bytes:
    def start(major: int, count: int) -> bytes:
        return bytes([major << 5 | count]) if count < 24 else struct.pack(">BQ", major << 5 | 27, count)

    if isinstance(value, int):
        return start(0, value)
    if isinstance(value, str):
        return start(3, len(value.encode())) + value.encode()
    if isinstance(value, list):
        return start(4, len(value)) + b"".join(map(cbor, value))
    return start(5, len(value)) + b"".join(cbor(key) + cbor(member) for key, member in value.items())


def hash_list(texts: list[str]) -> str:
    return hashlib.sha256(b"".join(struct.pack("<Q", len(text.encode())) + text.encode() for text in texts)).hexdigest()


def add_own_entry(root: Path, original: Original, index: int) -> None:
    """Writes the format of docs/internals/formats.md, since 200,000 compiles would take hours."""
    source_hash = hashlib.sha256(SAXPY.encode()).hexdigest()
    key = [("compiler", "NVRTC 13.0"), ("source", source_hash), ("path", original.source), ("define", f"N={index}")]
    key += [("option", option) for option in ("--gpu-architecture=sm_90", "--std=c++17", "--generate-line-info")]
    summary: Cbor = {
        "source": [original.source, source_hash],
        "target": "sm_90",
        "kernels": [kernel_name(index)],
        "registers": 10,
        "codeHash": index + 1,
    }
    head = cbor({"key": [{"label": label, "value": value} for label, value in key], "summary": summary})
    payload = renamed(original.payload, index)
    key_hash = hash_list([text for field in key for text in field])[:32]
    folder = root / "entries" / key_hash[:2] / key_hash[2:]
    folder.mkdir(parents=True)
    preamble = b"KPADCACH" + struct.pack("<IIQ", 1, len(head), len(payload))
    preamble += hashlib.sha256(head).digest() + hashlib.sha256(payload).digest()
    (folder / f"{hash_list([])[:8]}-{hash_list([key_hash])[:32]}.kpe").write_bytes(preamble + head + payload)


def build_cache(kpad: str, folder: Path, tool: str, entries: int, original: Original) -> Path:
    root = folder / f"{tool}-{entries}"
    if not root.exists():
        partial = root.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        if tool == "kernelpad":
            report_of([kpad, "cache", "budget", "--root", str(partial), "--bytes", "0", "--entries", "0"])
        add = {"cupy": add_cupy_entry, "triton": triton_adder(), "kernelpad": add_own_entry}[tool]
        for index in range(entries):
            add(partial, original, index)
        partial.rename(root)
        os.sync()
    return root


def time_and_memory(command: list[str]) -> tuple[float, float]:
    """In seconds and MB. A fresh interpreter starts it, since a child's peak counts what its parent held."""
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", measure, *command]).split()
    return float(seconds), int(kibibytes) * 1024 / 1e6


def cuobjdump_seconds(cuobjdump: str, folder: Path, original: Original) -> float:
    """For one entry. It cannot read a tool's framing, so it gets the bare CUBINs."""
    files = [folder / f"bare{index}.cubin" for index in range(200)]
    for index, file in enumerate(files):
        file.write_bytes(renamed(original.cubin, index))
    start = time.perf_counter()
    for index, file in enumerate(files):
        if kernel_name(index).encode() not in subprocess.check_output([cuobjdump, "--dump-resource-usage", file]):
            raise SystemExit(f"cuobjdump did not name the kernel of {file}")
    return (time.perf_counter() - start) / len(files)


def compare_listing(kpad: str, root: Path, entries: int, runs: int, peer_seconds: float | None) -> None:
    totals = report_of([kpad, "cache", "stats", "--root", str(root), "--name", "s"])
    if totals["count"] < entries or totals["damaged"]:
        raise SystemExit(f"{root} should hold {entries} sound entries with names: {totals}")
    reads: list[float] = []
    lists: list[tuple[float, float]] = []
    for _ in range(runs):
        reads.append(time_and_memory(["find", str(root), "-type", "f", "-exec", "cat", "{}", "+"])[0])
        lists.append(time_and_memory([kpad, "cache", "list", "--root", str(root)]))
    read, (listed, megabytes) = min(reads), min(lists)
    lead = f"{peer_seconds * entries / listed:.0f}" if peer_seconds else "not measured"
    print(f"| {root.name} | {listed:.2f} | {read:.2f} | {listed / read:.2f} | {megabytes:.0f} | {lead} |", flush=True)


def compare_hits(kpad: str, roots: list[Path], source: str) -> None:
    command = [kpad, "compile", source, "--arch", "sm_90"]
    times: dict[Path, list[float]] = {root: [] for root in roots}
    for turn in range(10):
        for root in roots:
            os.environ["KERNELPAD_CACHE_DIR"] = str(root)
            if report_of(command)["builds"][0]["cache"] != "hit" and turn > 0:
                raise SystemExit(f"Expected a hit in {root}")
            times[root] += [process_ms(command) for _ in range(20)]
    print("\n| Cache | kpad compile, a hit, median ms |\n|---|---|")
    for root, samples in times.items():
        print(f"| {root.name} | {sorted(samples)[len(samples) // 2]:.2f} |")


def find_cuobjdump() -> str | None:
    in_wheels = (file for folder in sys.path for file in Path(folder).glob("nvidia/*/bin/cuobjdump"))
    return shutil.which("cuobjdump") or next(map(str, in_wheels), None)


def main() -> None:
    tools = ["cupy", "triton", "kernelpad"]
    parser = parser_for(__doc__)
    parser.add_argument("--entries", type=int, default=200_000)
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools)
    parser.add_argument("--runs", type=int, default=3, help="0 only builds the caches")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keeps each cache as FOLDER/TOOL-ENTRIES, and reuses it")
    parser.add_argument("--cuobjdump", default=find_cuobjdump())
    options = parser.parse_args()
    with scratch_folder() as scratch:
        folder: Path = (options.keep or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        original = compile_original(options.kpad, folder)
        roots = {tool: build_cache(options.kpad, folder, tool, options.entries, original) for tool in options.tools}
        if options.runs == 0:
            return
        peer_seconds = cuobjdump_seconds(options.cuobjdump, scratch, original) if options.cuobjdump else None
        print("| Cache | kpad cache list, s | find and cat, s | Ratio | Peak, MB | Times faster than cuobjdump |")
        print("|---|---|---|---|---|---|")
        for root in roots.values():
            compare_listing(options.kpad, root, options.entries, options.runs, peer_seconds)
        if "kernelpad" in roots:
            small = build_cache(options.kpad, folder, "kernelpad", 10, original)
            compare_hits(options.kpad, [small, roots["kernelpad"]], original.source)


if __name__ == "__main__":
    main()
