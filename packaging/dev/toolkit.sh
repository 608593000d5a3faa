# shellcheck shell=bash
# Decides whether the toolkit that Kernelpad would load suits this machine, and fetches one if not.
# The search follows core/toolkit/toolkit.cpp, and the headers are those that cmake/Dependencies.cmake wants.

# Succeeds when version $1 comes before version $2.
is_older() {
    [[ $1 != "$2" ]] && printf '%s\n' "$1" "$2" | sort --version-sort --check=quiet
}

private_toolkit() {
    local data=${XDG_DATA_HOME:-}
    [[ $data == /* ]] || data=$HOME/.local/share
    echo "$data/kernelpad/cuda"
}

toolkit_candidates() {
    local nvcc
    private_toolkit
    printf '%s\n' ${CUDA_HOME:+"$CUDA_HOME"} ${CUDA_PATH:+"$CUDA_PATH"}
    if nvcc=$(command -v nvcc); then
        dirname "$(dirname "$(realpath "$nvcc")")"
    fi
    printf '%s\n' /usr/local/cuda /opt/cuda /usr
}

# Prints the version of the newest NVRTC in toolkit $1, or nothing.
nvrtc_version() {
    local folder builtins versions
    for folder in "$1"/{lib64,lib,lib/x86_64-linux-gnu,lib/aarch64-linux-gnu}; do
        versions=()
        for builtins in "$folder"/libnvrtc-builtins.so.*; do
            [[ $builtins =~ \.so\.([0-9]+)\.([0-9]+)$ ]] || continue
            if [[ -e $folder/libnvrtc.so.${BASH_REMATCH[1]} || -e $folder/libnvrtc.so ]]; then
                versions+=("${BASH_REMATCH[1]}.${BASH_REMATCH[2]}")
            fi
        done
        if ((${#versions[@]} > 0)); then
            printf '%s\n' "${versions[@]}" | sort --version-sort | tail -n 1
            return
        fi
    done
}

has_recent_nvrtc() {
    local version
    version=$(nvrtc_version "$1")
    [[ -n $version ]] && ! is_older "$version" 12.8
}

# Conda leaves a toolkit's headers in the folder of the target.
header_folder() {
    local folder
    for folder in "$1"/{,targets/x86_64-linux/,targets/sbsa-linux/}include; do
        [[ ! -f $folder/cuda_fp16.h ]] || { echo "$folder" && return; }
    done
    echo "$1/include"
}

# Those that kernels include.
has_kernel_headers() {
    local folder
    folder=$(header_folder "$1")
    [[ -f $folder/cuda_fp16.h && -f $folder/crt/mma.h ]] &&
        [[ -f $folder/cub/block/block_reduce.cuh || -f $folder/cccl/cub/block/block_reduce.cuh ]]
}

# Those that Kernelpad is built with.
has_headers() {
    local folder
    folder=$(header_folder "$1")
    [[ -f $folder/cuda.h && -f $folder/nvrtc.h ]] &&
        [[ -f $folder/cupti_activity.h || -f $1/extras/CUPTI/include/cupti_activity.h ]]
}

# Prints the newest CUDA version that the driver supports, and then each GPU's compute capability, as 86 for 8.6.
# It loads the library that the programs load, since nvidia-smi need not be on the PATH. Without one it prints nothing.
ask_driver() {
    timeout 30 python3 -I -c '
import ctypes
driver = ctypes.CDLL("libcuda.so.1")
def ask(function, *arguments):
    answer = ctypes.c_int()
    assert function(ctypes.byref(answer), *arguments) == 0
    return answer.value
version = ask(driver.cuDriverGetVersion)
print(f"{version // 1000}.{version % 1000 // 10}")
assert driver.cuInit(0) == 0
MAJOR, MINOR = 75, 76
for index in range(ask(driver.cuDeviceGetCount)):
    gpu = ask(driver.cuDeviceGet, index)
    print(10 * ask(driver.cuDeviceGetAttribute, MAJOR, gpu) + ask(driver.cuDeviceGetAttribute, MINOR, gpu))
' 2>/dev/null || true
}

# Succeeds when CUDA version $1 can compile for compute capability $2. This follows core/machine/gpu_support.cpp.
has_target() {
    case $2 in
    5? | 6? | 70 | 72 | 101) is_older "$1" 13 ;;
    75 | 80 | 86 | 87 | 89 | 90 | 100 | 120) true ;;
    103 | 121) ! is_older "$1" 12.9 ;;
    88 | 110) ! is_older "$1" 13 ;;
    107) ! is_older "$1" 13.4 ;;
    *) (($2 < 50)) || ! is_older "$1" "$driver" ;; # No version would help the former.
    esac
}

# Prints why this machine cannot use CUDA version $1, or nothing.
obstacle_to() {
    local capability
    if ! is_older "$1" 13 && [[ -n $driver ]] && is_older "$driver" "${1%.*}"; then
        echo "the driver is for CUDA $driver, and cannot run its code"
        return
    fi
    for capability in $capabilities; do
        if ! has_target "$1" "$capability"; then
            echo "it cannot compile for sm_$capability"
            return
        fi
    done
}

# A driver refuses PTX from a compiler newer than itself, so none goes to an older driver unless it must.
# Where no one version serves all GPUs, the oldest GPU decides: newer ones can run an older target.
version_to_fetch() {
    local version
    if [[ -n ${KERNELPAD_CUDA_VERSION:-} || -z $driver ]]; then
        echo "${KERNELPAD_CUDA_VERSION:-13.0}"
        return
    fi
    for version in 13.0 12.9 "$driver"; do
        if ! is_older "$driver" "$version" && ! is_older "$version" 12.9 && [[ -z $(obstacle_to "$version") ]]; then
            echo "$version"
            return
        fi
    done
    if is_older "$driver" 12.9; then echo 12.8; else echo 12.9; fi
}

# Prints why toolkit $1, which has a recent NVRTC, does not suit; or nothing.
objection_to() {
    local version
    version=$(nvrtc_version "$1")
    if ! has_headers "$1"; then
        echo "it lacks cuda.h, nvrtc.h or cupti_activity.h"
    elif ! has_kernel_headers "$1"; then
        echo "it lacks cuda_fp16.h, crt/mma.h or CUB"
    elif [[ $version == "$(version_to_fetch)" ]]; then
        return
    elif [[ -n ${KERNELPAD_CUDA_VERSION:-} ]]; then
        echo "KERNELPAD_CUDA_VERSION asks for $KERNELPAD_CUDA_VERSION"
    else
        obstacle_to "$version"
    fi
}

# The user's own choice is never replaced, since the programs would go on using it.
check_chosen_toolkit() {
    local objection
    if ! has_recent_nvrtc "$1" || ! has_headers "$1"; then
        fail "KERNELPAD_CUDA names $1, which lacks NVRTC 12.8 or later, cuda.h, nvrtc.h or cupti_activity.h." \
            "Unset it to have a toolkit found or fetched."
    fi
    objection=$(objection_to "$1")
    say "Using CUDA $(nvrtc_version "$1") in $1, as KERNELPAD_CUDA says${objection:+, although $objection}."
}

# Prints the toolkit that the programs would load, or nothing.
loaded_toolkit() {
    local candidate incomplete=
    [[ -z ${KERNELPAD_CUDA:-} ]] || { echo "$KERNELPAD_CUDA" && return; }
    while read -r candidate; do
        has_recent_nvrtc "$candidate" || continue
        ! has_kernel_headers "$candidate" || { echo "$candidate" && return; }
        incomplete=${incomplete:-$candidate}
    done < <(toolkit_candidates)
    echo "$incomplete"
}

has_suitable_toolkit() {
    local toolkit objection
    toolkit=$(loaded_toolkit)
    if [[ -z $toolkit ]]; then
        say "There is no CUDA Toolkit of version 12.8 or later."
        return 1
    fi
    objection=$(objection_to "$toolkit")
    if [[ -n $objection ]]; then
        say "CUDA $(nvrtc_version "$toolkit") in $toolkit does not suit: $objection."
        return 1
    fi
    say "Using CUDA $(nvrtc_version "$toolkit") in $toolkit."
}

# Succeeds when the programs would find nvdisasm: in the toolkit that they load, the private folder or the PATH.
has_nvdisasm() {
    [[ -x $(loaded_toolkit)/bin/nvdisasm || -x $(private_toolkit)/bin/nvdisasm ]] || command -v nvdisasm >/dev/null
}

provide_nvdisasm() {
    has_nvdisasm || install_nvdisasm "$(private_toolkit)"
}

provide_cutlass() {
    local folder
    folder=$(dirname "$(private_toolkit)")/cutlass
    [[ -d $folder || -n ${CUTLASS_PATH:-} ]] || install_cutlass "$folder"
}

has_nvcc() {
    [[ -x $(loaded_toolkit)/bin/nvcc ]] || command -v nvcc >/dev/null
}

# Prints why no toolkit with nvcc is fetched in place of the suitable one that has none, or nothing.
obstacle_to_nvcc() {
    local toolkit absent="NVIDIA's wheels of CUDA 12 have no nvcc"
    toolkit=$(loaded_toolkit)
    if [[ -n ${KERNELPAD_CUDA:-} ]]; then
        echo "KERNELPAD_CUDA names $toolkit, which has none. Unset it to have one fetched, or put nvcc on the PATH."
    elif [[ $(version_to_fetch) == 12.* ]]; then
        echo "$absent. Install CUDA Toolkit $(nvrtc_version "$toolkit"), and put its bin folder on the PATH."
    elif [[ -z ${KERNELPAD_CUDA_VERSION:-} && $toolkit == "$(private_toolkit)" && $(nvrtc_version "$toolkit") == 12.* ]]; then
        # It may have been chosen for GPUs that are elsewhere.
        echo "$absent. Set KERNELPAD_CUDA_VERSION=13.0 to fetch that version instead, or put nvcc on the PATH."
    fi
}

# Only whole programs need nvcc, so a failed download stops nothing.
provide_nvcc() {
    local obstacle
    if ! has_nvcc; then
        obstacle=$(obstacle_to_nvcc)
        if [[ -z $obstacle ]]; then
            say "That toolkit has no nvcc, which whole programs need."
            set +e
            install_wheels "$(version_to_fetch)" "$(private_toolkit)"
            set -e
            has_nvcc || obstacle="It could not be fetched."
        fi
        [[ -z $obstacle ]] || say "Whole programs cannot be built, because there is no nvcc. $obstacle"
    fi
    command -v g++ >/dev/null || say "nvcc needs g++, which is missing. Install the package g++."
}

provide_toolkit() {
    local driver capabilities # The functions above read these.
    command -v python3 >/dev/null || install_packages python3
    read -r driver capabilities <<<"$(ask_driver | tr '\n' ' ')"
    if [[ -n $driver ]] && is_older "$driver" 12; then
        say "The driver is for CUDA $driver. Kernels will compile, but need driver 525 or later to run."
    fi

    if [[ -n ${KERNELPAD_CUDA:-} ]]; then
        check_chosen_toolkit "$KERNELPAD_CUDA"
    elif ! has_suitable_toolkit; then
        wheels_of "$(version_to_fetch)" >/dev/null ||
            fail "CUDA $(version_to_fetch) cannot be fetched. KERNELPAD_CUDA_VERSION may be 12.8, 12.9 or 13.N."
        install_wheels "$(version_to_fetch)" "$(private_toolkit)"
    fi
    provide_nvcc
}
