#!/usr/bin/env bash
# On a machine with an sm_90 GPU and nvcc: writes each program's output to the folder that is named, or else here.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here}
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT

names=(algorithms blas clusters device_runtime faults graphs launches memory runtime_errors sparse_products streams
    tensor_copies textures warpgroup_products)
for name in "${names[@]}"; do
    options=(-gencode "arch=compute_90a,code=sm_90a" -lineinfo -lcublas -lcuda)
    [[ $name != device_runtime ]] || options+=(-rdc=true)
    nvcc "${options[@]}" "$here/$name.cu" -o "$built/$name" &
done
wait
for name in "${names[@]}"; do
    if [[ $name == faults ]]; then
        for fault in null far misaligned trap grid; do "$built/faults" "$fault"; done
    else
        "$built/$name" || echo "exit status $?"
    fi >"$out/$name.txt"
done
